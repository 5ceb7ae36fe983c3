"""Posts JSON to a server that the user has named, within a time limit."""

import os
import time
import weakref
from urllib.parse import urlsplit

import httpx2

from lean_bridge.errors import MathesisError

_MAX_REPLY_BYTES = 8 * 2**20
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_LIMITS = httpx2.Limits(keepalive_expiry=2.0)  # Servers often drop an idle connection after 5 s.


class Client:
    """The key and the user's text go to `url` alone: no redirect is followed."""

    def __init__(self, url: str, key_variable: str, proxied: bool) -> None:
        """If `proxied`, another machine is reached through the environment's proxy."""
        self.key = os.environ.get(key_variable, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise MathesisError(f"{key_variable} is not one line of ASCII")
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        proxied = proxied and urlsplit(url).hostname not in _THIS_MACHINE
        try:
            self._url = httpx2.URL(url)
            self._client = httpx2.Client(headers=headers, limits=_LIMITS, trust_env=proxied)
        except (httpx2.InvalidURL, ValueError) as error:
            raise MathesisError(f"{url} cannot be reached: {error}") from error
        weakref.finalize(self, self._client.close)

    def post(self, body: str, seconds: float) -> httpx2.Response:
        """A reply of any status, or `httpx2.RequestError`."""
        deadline, content = time.monotonic() + seconds, bytearray()
        with self._client.stream("POST", self._url, content=body, timeout=seconds) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:  # The library's limit is on each read.
                    raise httpx2.ReadTimeout("timed out")
                if len(content) > _MAX_REPLY_BYTES:
                    raise httpx2.DecodingError(f"its reply is over {_MAX_REPLY_BYTES >> 20} MiB")
        response.headers.pop("Content-Encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(content)
        )
