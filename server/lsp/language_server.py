"""The language server's state, and the running of jobs on its files."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Generator
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcRequestCancelled
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from assistant.advice.advice import Advice
from assistant.advice.adviser import Adviser, Glance, Job
from lean_bridge.errors import ClosedError, MathesisError
from server.jobs import perform
from server.lsp import wire
from server.lsp.buffer import Buffer
from server.lsp.progress import progress

T = TypeVar("T")


def stale() -> JsonRpcException:
    return JsonRpcException("the file has changed", types.LSPErrorCodes.ContentModified)


def failed(message: str) -> JsonRpcException:
    return JsonRpcException(message, types.LSPErrorCodes.RequestFailed)


class _Protocol(LanguageServerProtocol):
    def get_message_type(self, method: str) -> type[Any] | None:
        is_ours = method in (wire.SUGGEST, wire.GRAPH)
        return wire.CursorRequest if is_ours else super().get_message_type(method)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        if params.capabilities.general:  # Every client can count in UTF-16, as `Source` does.
            params.capabilities.general.position_encodings = None
        return (yield from super().lsp_initialize(params))


class _Scan(NamedTuple):
    buffer: Buffer
    stop: threading.Event
    task: asyncio.Task[None]


class Server(LanguageServer):
    def __init__(self, adviser: Adviser) -> None:
        # pygls splits lines where the protocol does not, so it is never asked to apply a change.
        sync = types.TextDocumentSyncKind.Full
        super().__init__("mathesis", version("mathesis"), sync, protocol_cls=_Protocol)
        self.adviser = adviser
        self.timeout = adviser.settings.timeout
        self.buffers: dict[str, Buffer] = {}
        self._unscanned: set[Buffer] = set()
        self._scan: _Scan | None = None
        self._requests = 0
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """No pop-up for what an answer says, nor for a failure to send: that would fail too."""
        if not isinstance(error, JsonRpcException) and source is not JsonRpcInternalError:
            super().report_server_error(error, source)

    def buffer(self, uri: str, version: int | None = None) -> Buffer:
        if (buffer := self.buffers.get(uri)) is None:
            raise failed(f"{uri} is not open")
        if version is not None and version != buffer.version:
            raise stale()
        return buffer

    async def run(self, buffer: Buffer, work: Callable[[Job], T], job: Job) -> T:
        """Goes ahead of any scan. Raises the protocol's errors."""
        self._requests += 1
        if job.stop is not buffer.cursor_job and not job.stop.is_set():
            buffer.cursor_job.set()  # So the file's warm worker is free.
        if self._scan:
            self._unscanned.add(self._scan.buffer)
            self._scan.stop.set()
        try:
            return await self._run(buffer, work, job)
        finally:
            self._requests -= 1
            self._resume_scans()

    async def advise(self, buffer: Buffer, cursor: int, job: Job) -> Advice:
        place = buffer.place(cursor)

        def remember(advice: Advice) -> None:
            buffer.advice = place, advice
            job.emit(advice)

        watched = Job(job.source, job.timeout, job.stop, emit=remember)
        advice = await self.run(buffer, partial(self.adviser.advise, cursor=cursor), watched)
        buffer.advice = place, advice
        if advice.hole and advice.status in ("proved", "refuted"):
            self.record(buffer, Glance(advice.hole, advice.counterexample))
        return advice

    def scan(self, buffer: Buffer) -> None:
        """Looks for false goals whenever there is nothing else to do, until the file is edited."""
        buffer.glanced.clear()
        self._unscanned.add(buffer)
        self._resume_scans()

    def publish(self, buffer: Buffer) -> None:
        self.text_document_publish_diagnostics(wire.diagnostics(buffer))

    async def _run(self, buffer: Buffer, work: Callable[[Job], T], job: Job) -> T:
        buffer.jobs.add(job.stop)
        try:
            if buffer.is_stale:
                raise stale()
            result = await perform(work, job)
        except ClosedError as error:
            raise stale() if buffer.is_stale else JsonRpcRequestCancelled() from error
        except MathesisError as error:
            raise failed(str(error)) from error
        finally:
            buffer.jobs.discard(job.stop)
        if buffer.is_stale:
            raise stale()
        return result

    def record(self, buffer: Buffer, glance: Glance) -> None:
        buffer.glanced.add(glance.hole)
        known = buffer.counterexamples.pop(glance.hole, None)
        if glance.counterexample is not None:
            buffer.counterexamples[glance.hole] = glance.counterexample
        if glance.counterexample != known:
            self.publish(buffer)

    def _resume_scans(self) -> None:
        self._unscanned = {b for b in self._unscanned if not b.is_stale and b.holes}
        if self._unscanned and not self._requests and not self._scan:
            buffer, stop = self._unscanned.pop(), threading.Event()
            self._scan = _Scan(buffer, stop, asyncio.create_task(self._glance(buffer, stop)))

    async def _glance(self, buffer: Buffer, stop: threading.Event) -> None:
        holes = [hole for hole in buffer.holes if hole not in buffer.glanced]
        holes = holes or buffer.holes[-1:]  # The warm-up needs a goal.
        try:
            with contextlib.suppress(JsonRpcException):  # The next request will say what is wrong.
                async with progress(self, "Mathesis: checking statements", stop) as report:
                    job = Job(
                        buffer.source, self.timeout, stop, report, partial(self.record, buffer)
                    )
                    await self._run(buffer, partial(self.adviser.glance, holes=holes), job)
        finally:
            self._scan = None
            self._resume_scans()


def _is_unexpected(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for each request that an edit has ended."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
