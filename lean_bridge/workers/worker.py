"""A worker for one import header. Its process may die; `start` gives it a new one."""

import contextlib
import functools
import json
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from lean_bridge.errors import (
    CancelledError,
    ClosedError,
    MathesisError,
    RequestError,
    WorkerLostError,
)
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.process import Process, WorkerProcess

WARM_UP_SECONDS = 1800.0
_GRACE = 2.0  # seconds from an interrupt to a kill
_WARM_UPS = ("load", "modules", "premises")  # Cancelling cuts any other request short.

_adapter = functools.cache(TypeAdapter)


class Worker:
    is_fallback = False

    def __init__(self, setup: Setup, executable: Path, memory_cap: int, notify: Notify) -> None:
        self.setup = setup
        self.executable = executable
        self.notify = notify
        self.generation = 0  # Grows with each start. State ids belong to one generation.
        self.has_library_search = False
        self.tactic_seconds = 0.0
        self.is_cancelled: Callable[[], bool] | None = None  # If so, no more requests are sent.
        self.is_warming_up = False
        self.start_seconds = 0.0  # what its last start took
        self._request = ""
        self._memory_cap = memory_cap
        self._process: Process | None = None
        self._closed = False
        self._lifecycle = threading.Lock()
        self._warm_up_seconds = 0.0

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.alive

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def clock(self) -> float:
        """Seconds on a clock that stands still during warm-up, which no budget pays for."""
        return time.monotonic() - self._warm_up_seconds

    @contextlib.contextmanager
    def warming_up(self) -> Iterator[None]:
        started, tactic_seconds = self.clock(), self.tactic_seconds
        was_warming_up, self.is_warming_up = self.is_warming_up, True
        try:
            yield
        finally:
            self.is_warming_up = was_warming_up
            self._warm_up_seconds += self.clock() - started
            self.tactic_seconds = tactic_seconds

    def check_cancelled(self) -> None:
        if self.is_cancelled and self.is_cancelled():
            raise CancelledError

    def start(self) -> None:
        self.check_cancelled()
        started = time.monotonic()
        with self._lifecycle:
            if self._closed:
                raise ClosedError("the prover was closed")
            self._process = self._spawn()
        self.generation += 1
        self.has_library_search = False
        if self.setup.project is not None:
            self.notify("Importing")
        load = {"header": self.setup.header, "setup": json.loads(self.setup.lake_json)}
        try:
            with self.warming_up():
                self.ask("load", load, None, WARM_UP_SECONDS)
        except (RequestError, WorkerLostError) as error:
            self._process.kill()
            raise MathesisError(f"cannot import: {error}") from error
        self.start_seconds = time.monotonic() - started

    def send(self, request: str, fields: dict[str, Any]) -> None:
        if request != "load":  # A process that lives has its imports.
            self.check_cancelled()
        self._request = request
        self._post(request, fields)

    def receive(
        self, reply_type: object, seconds: float, is_unwanted: Callable[[], bool] | None = None
    ) -> Any:
        if self._request not in _WARM_UPS:
            is_unwanted = is_unwanted or self.is_cancelled
        return _adapter(reply_type).validate_python(self._reply(seconds, is_unwanted))

    def ask(self, request: str, fields: dict[str, Any], reply_type: Any, seconds: float) -> Any:
        self.send(request, fields)
        return self.receive(reply_type, seconds)

    def close(self) -> None:
        """Safe from any thread. Work under way ends with `ClosedError`."""
        with self._lifecycle:
            self._closed = True
        if self._process is not None:
            self._process.kill()

    def _spawn(self) -> Process:
        setup = self.setup
        command = [self.executable, setup.toolchain.prefix]
        return WorkerProcess(command, setup.project, setup.environment(), self._memory_cap)

    def _post(self, request: str, fields: dict[str, Any]) -> None:
        message = {request: fields} if fields else request
        self._write(json.dumps(message, ensure_ascii=False).encode())

    def _reply(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> Any:
        reply = json.loads(self._read(seconds, is_unwanted))
        if "error" in reply:
            raise RequestError(reply["error"])
        return reply["ok"]

    def _write(self, line: bytes) -> None:
        assert self._process is not None
        self._process.send(line)

    def _read(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> bytes:
        assert isinstance(self._process, WorkerProcess)
        try:
            return self._process.receive(seconds, is_unwanted, _GRACE)
        except KeyboardInterrupt:
            self._process.kill()  # Its reply would be taken for the next request's.
            raise
