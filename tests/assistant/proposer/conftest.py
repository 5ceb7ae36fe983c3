import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Scripted(BaseHTTPRequestHandler):
    """A text is a completion, an integer a status, a float a delay, and bytes are the body.

    A tuple has a status, a JSON body and perhaps headers. A function makes a reply from a request.
    """

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(body) if callable(reply) else reply
        if isinstance(reply, float):
            return time.sleep(reply)
        status, headers = reply if isinstance(reply, int) else 200, []
        if isinstance(reply, tuple):
            status, content, *headers = reply
            reply = json.dumps(content).encode()
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        if isinstance(reply, str):
            reply = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        with suppress(OSError):
            self.wfile.write(reply if isinstance(reply, bytes) else b"")
        return None

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def listener():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(listener):
    listener.replies, listener.requests = [""], []
    return listener
