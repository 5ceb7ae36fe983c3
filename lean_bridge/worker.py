"""A worker for one import header. Its process may die; `start` gives it a new one."""

import contextlib
import functools
import json
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from lean_bridge.errors import ClosedError, MathesisError, RequestError, WorkerLostError
from lean_bridge.process import WorkerProcess
from lean_bridge.project import Setup
from lean_bridge.toolchain import Notify

WARM_UP_SECONDS = 1800.0

_adapter = functools.cache(TypeAdapter)


class Worker:
    def __init__(self, setup: Setup, executable: Path, memory_cap: int, notify: Notify) -> None:
        self.setup = setup
        self.executable = executable
        self.notify = notify
        self.generation = 0  # Grows with each start. State ids belong to one generation.
        self.has_library_search = False
        self.tactic_seconds = 0.0
        self._memory_cap = memory_cap
        self._process: WorkerProcess | None = None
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
        try:
            yield
        finally:
            self._warm_up_seconds += self.clock() - started
            self.tactic_seconds = tactic_seconds

    def start(self) -> None:
        toolchain = self.setup.toolchain
        with self._lifecycle:
            if self._closed:
                raise ClosedError("the prover was closed")
            self._process = WorkerProcess(
                [self.executable, toolchain.prefix],
                self.setup.project,
                toolchain.environment(),
                self._memory_cap,
            )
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

    def send(self, request: str, fields: dict[str, Any]) -> None:
        assert self._process is not None
        message = {request: fields} if fields else request
        self._process.send(json.dumps(message, ensure_ascii=False).encode())

    def receive(self, reply_type: object, seconds: float) -> Any:
        assert self._process is not None
        try:
            reply = json.loads(self._process.receive(seconds))
        except KeyboardInterrupt:
            self._process.kill()  # Its reply would be taken for the next request's.
            raise
        if "error" in reply:
            raise RequestError(reply["error"])
        return _adapter(reply_type).validate_python(reply["ok"])

    def ask(self, request: str, fields: dict[str, Any], reply_type: Any, seconds: float) -> Any:
        self.send(request, fields)
        return self.receive(reply_type, seconds)

    def close(self) -> None:
        """Safe from any thread. Work under way ends with `ClosedError`."""
        with self._lifecycle:
            self._closed = True
        if self._process is not None:
            self._process.kill()
