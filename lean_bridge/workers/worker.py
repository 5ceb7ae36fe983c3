"""A worker for one import header. Its process may die; `start` gives it a new one.

Several threads may have it run tactics and answer questions at once.
"""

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
    BystanderError,
    CancelledError,
    ClosedError,
    MathesisError,
    RequestError,
    WorkerLostError,
)
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.calls import LeanProcess
from lean_bridge.workers.process import Process
from lean_bridge.workers.timekeeper import Timekeeper

WARM_UP_SECONDS = 1800.0
_WARM_UPS = ("load", "modules", "premises")  # Cancelling cuts any other request short.
# For a Lean that is built on glibc's allocator, as conda-forge's is. It keeps only 7 by default.
_ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=1000"}
_QUIET = {"LEAN_BACKTRACE": "0"}  # A program under test may panic thousands of times.

_adapter = functools.cache(TypeAdapter)


class Worker(Timekeeper):
    is_fallback = False
    is_ahead = False  # See `lookahead.py`.
    has_threads = True

    def __init__(self, setup: Setup, executable: Path, memory_cap: int, notify: Notify) -> None:
        super().__init__()
        self.setup = setup
        self.executable = executable
        self.notify = notify
        self.native: Path | None = None  # a library of compiled tactics, to load at each start
        self.unloadable: Path | None = None  # one that it has failed to start with
        self.generation = 0  # Grows with each start. State ids belong to one generation.
        self.library_search = threading.Event()  # set once `exact?` has its index
        self.is_cancelled: Callable[[], bool] | None = None  # If so, no more requests are sent.
        self.start_seconds = 0.0  # what its last start took
        self.reviving = threading.RLock()  # held from the look-up of a state's id to its use
        self.retrying = threading.Lock()  # so that a second crash has one suspect
        self._latest = threading.local()  # each thread's request
        self._memory_cap = memory_cap
        self._process: Process | None = None
        self._closed = False
        self._lifecycle = threading.Lock()

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.alive

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    @property
    def is_congested(self) -> bool:
        process = self._process
        return isinstance(process, LeanProcess) and time.monotonic() < process.congested_until

    def expect_congestion(self, seconds: float) -> None:
        """The index of `exact?` fills Lean's task pool, and holds up any tactic that needs it."""
        if isinstance(self._process, LeanProcess):
            self._process.congested_until = time.monotonic() + seconds

    def check_cancelled(self) -> None:
        if self.is_cancelled and self.is_cancelled():
            raise CancelledError

    @contextlib.contextmanager
    def cancelled_by(self, is_over: Callable[[], bool]) -> Iterator[None]:
        """Within the block, it is cancelled for this reason too."""
        outer = self.is_cancelled
        self.is_cancelled = lambda: is_over() or bool(outer and outer())
        try:
            yield
        finally:
            self.is_cancelled = outer
        self.check_cancelled()

    def start(self) -> None:
        self.check_cancelled()
        started = time.monotonic()
        if self.setup.project is not None:
            self.notify("Importing")
        while True:
            native = self.native
            try:
                with self.warming_up():
                    self._load(native)
                break
            except (RequestError, WorkerLostError) as error:
                self.drop_native()
                if native is None:
                    raise MathesisError(f"cannot import: {error}") from error
                self.unloadable = native
        self.start_seconds = time.monotonic() - started

    def drop_native(self) -> None:
        """Stops the process. The next one interprets the tactics, as the user's own Lean does."""
        self.native = None
        if self._process is not None:
            self._process.kill()

    def send(self, request: str, fields: dict[str, Any]) -> None:
        if request != "load":  # A process that lives has its imports.
            self.check_cancelled()
        self._latest.request = request
        self._post(request, fields)

    def receive(
        self, reply_type: object, seconds: float, is_unwanted: Callable[[], bool] | None = None
    ) -> Any:
        """The next reply to this thread's last request."""
        if self._latest.request not in _WARM_UPS:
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

    def _load(self, native: Path | None) -> None:
        with self._lifecycle:
            if self._closed:
                raise ClosedError("the prover was closed")
            self._process = self._spawn()
        self.generation += 1
        self.library_search = threading.Event()
        setup = json.loads(self.setup.lake_json)
        if native is not None:
            setup["dynlibs"].append(str(native))
        self.ask("load", {"header": self.setup.header, "setup": setup}, None, WARM_UP_SECONDS)

    def _spawn(self) -> Process:
        setup = self.setup
        command = [self.executable, setup.toolchain.prefix]
        environment = _ALLOCATOR | _QUIET | setup.environment()
        return LeanProcess(command, setup.project, environment, self._memory_cap)

    def _post(self, request: str, fields: dict[str, Any]) -> None:
        process = self._process
        assert isinstance(process, LeanProcess)
        tactics = len(fields["attempts"]) if request == "run" else None
        message = {request: fields} if fields else request
        self._latest.call = process, process.call(message, self.is_ahead, tactics)

    def _reply(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> Any:
        reply = json.loads(self._read(seconds, is_unwanted))
        if "error" in reply:
            raise RequestError(reply["error"])
        return reply["ok"]

    def _read(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> bytes:
        process, call = self._latest.call
        try:
            line: bytes = process.reply(call, seconds, is_unwanted)
        except KeyboardInterrupt:
            process.kill()  # The request would go on beside the next one.
            raise
        except WorkerLostError as error:
            if self.native is None or not self._suspects_native(error):
                raise
            self.native = None
            raise BystanderError(str(error)) from error
        return line

    def _suspects_native(self, error: WorkerLostError) -> bool:
        """A crash in a tactic is most likely its own, but the library can crash a `module`."""
        is_tactic = self._latest.request == "run" or isinstance(error, BystanderError)
        return self.setup.is_module or not is_tactic
