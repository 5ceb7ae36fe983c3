"""What every request passes first. Lean source can run code, so nothing else is read before it."""

import asyncio
import contextlib
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 8 * 2**20
HEALTH_PATH, PAGE_PATH, RANK_PATH = "/health", "/docs", "/rank"
RANK_CAPACITY = 256
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str], capacity: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {*_LOOPBACK, *(host.lower() for host in hosts)}
        self._capacity = capacity
        self.in_hand: dict[object, bool] = {}  # the requests at work or waiting, and if each ranks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope, Headers(scope=scope)):
            await refusal(scope, receive, send)
        elif scope["method"] != "POST":
            await self._app(scope, receive, send)
        else:
            await self._in_a_slot(scope, receive, send)

    def _refusal(self, scope: Scope, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "")
        if _hostname(host) not in self._hosts:
            return _refuse(403, "this Host is not allowed; see --allow-host")
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return _refuse(403, "requests from other sites are not allowed")
        if not _is_public(scope) and not self._has_token(headers):
            return _refuse(
                401, "give `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"}
            )
        if int(headers.get("content-length", "0")) > MAX_BODY_BYTES:
            return _too_large()
        if scope["method"] == "POST" and self._is_full(scope["path"] == RANK_PATH):
            return _refuse(429, "the queue is full", {"Retry-After": "1"})
        return None

    def _is_full(self, ranks: bool) -> bool:
        """Ranking has a queue of its own, so that long proofs never keep it waiting."""
        capacity = RANK_CAPACITY if ranks else self._capacity
        return list(self.in_hand.values()).count(ranks) >= capacity

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self._token)

    async def _in_a_slot(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The slot is free before the client has its answer, and so for its next request."""

        async def freeing(message: Message) -> None:
            if message["type"] == "http.response.body" and not message.get("more_body"):
                self.in_hand.pop(slot, None)
            await send(message)

        self.in_hand[slot := object()] = scope["path"] == RANK_PATH
        try:
            await self._while_connected(scope, receive, freeing)
        finally:
            self.in_hand.pop(slot, None)

    async def _while_connected(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A client cancels its request by hanging up."""
        body, has_more = bytearray(), True
        while has_more:
            if (part := await receive())["type"] == "http.disconnect":
                return
            body += part.get("body", b"")
            has_more = part.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                await _too_large()(scope, receive, send)
                return
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": bytes(body)})
        answering = asyncio.ensure_future(self._app(scope, unread.get, send))
        hanging_up = asyncio.ensure_future(receive())
        try:
            await asyncio.wait((answering, hanging_up), return_when=asyncio.FIRST_COMPLETED)
        finally:
            hanging_up.cancel()
            answering.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await answering


def _is_public(scope: Scope) -> bool:
    """The API's page is static files, the same on every server. It asks for the token itself."""
    is_page = f"{scope['path']}/".startswith(f"{PAGE_PATH}/")
    return scope["method"] == "GET" and (is_page or scope["path"] == HEALTH_PATH)


def _hostname(host: str) -> str | None:
    with contextlib.suppress(ValueError):
        return None if "@" in host else urlsplit(f"//{host}").hostname
    return None


def _refuse(status: int, cause: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": cause}, status, headers)


def _too_large() -> JSONResponse:
    return _refuse(413, f"the request is larger than {MAX_BODY_BYTES >> 20} MiB")
