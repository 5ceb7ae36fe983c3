"""A process that runs its parent's calls, and ends when its input closes."""

import base64
import os
import pickle
import queue
import sys
import threading
from typing import Any, BinaryIO

from lean_bridge import system
from lean_bridge.errors import MathesisError


def encode(message: object) -> bytes:
    return base64.b64encode(pickle.dumps(message))


def decode(line: bytes) -> Any:
    return pickle.loads(base64.b64decode(line))


def _listen(stream: BinaryIO, calls: queue.SimpleQueue[bytes]) -> None:
    for line in stream:
        calls.put(line)
    system.kill_children()
    os._exit(0)


def _serve() -> None:
    given = system.take_standard_input()
    secret = given.readline().rstrip()
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(given, calls), daemon=True).start()

    def reply(kind: str, content: object) -> None:
        sys.stdout.buffer.write(b"\n" + secret + encode((kind, content)) + b"\n")
        sys.stdout.buffer.flush()

    while True:
        function, item = decode(calls.get())
        try:
            reply("result", function(item, lambda message: reply("notice", message)))
        except MathesisError as error:
            reply("error", str(error))
        except Exception as error:  # A fault of ours must cost only this item.
            reply("fault", f"internal error: {error!r}")


if __name__ == "__main__":
    _serve()
