"""Keeps workers warm between files. A worker never changes its header."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from lean_bridge.drivers import new_worker, worker_if_any
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Notify, Toolchain
from lean_bridge.setups import Setups
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Document
from lean_bridge.workers.worker import Worker

DEFAULT_MEMORY_CAP = 6 * 2**30


class Pool:
    """At most `size` processes, each stopped if it outgrows `memory_cap` bytes."""

    def __init__(
        self,
        project: Path | None = None,
        size: int = 1,
        memory_cap: int = DEFAULT_MEMORY_CAP,
        notify: Notify = lambda _: None,
    ) -> None:
        self._setups = Setups(project)
        self._size = size
        self._memory_cap = memory_cap
        self._notify = notify
        self._idle: list[Worker] = []  # Least recently used first.
        self._busy: set[Worker] = set()
        self._closed = False
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def open(self, source: Source) -> Iterator[Document]:
        if self._closed:
            raise ClosedError("the prover was closed")
        try:
            setup, module = self._setups.of(source, self._notify)
            executable = worker_if_any(setup.toolchain, self._notify)
        except MathesisError as error:
            raise MathesisError(f"{source.name}: {error}") from error
        worker = self._take(setup, executable)
        try:
            yield Document(worker, source, module)
        finally:
            with self._changed:
                self._busy.remove(worker)
                self._idle.append(worker)
                self._changed.notify()

    def prepare(self, file: Path | None = None) -> Path | None:
        """Finds or installs Lean and builds the worker for `file`'s project, which it gives."""
        worker_if_any(self._setups.toolchain(file, self._notify), self._notify)
        return self._setups.project(file)

    def toolchain(self) -> Toolchain:
        """For texts that come from no file."""
        self.prepare()
        return self._setups.toolchain(None, self._notify)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in [*self._idle, *self._busy]:
                worker.close()
            self._changed.notify_all()

    def _take(self, setup: Setup, executable: Path | None) -> Worker:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._busy) < self._size)
            if self._closed:
                raise ClosedError("the prover was closed")
            for outdated in [idle for idle in self._idle if setup.replaces(idle.setup)]:
                self._idle.remove(outdated)
                outdated.close()
            alike = (w for w in self._idle[::-1] if w.is_fallback == (executable is None))
            worker = next((idle for idle in alike if idle.setup == setup), None)
            if worker is not None:
                self._idle.remove(worker)
            else:
                if len(self._idle) + len(self._busy) >= self._size:
                    self._idle.pop(0).close()
                worker = new_worker(setup, executable, self._memory_cap, self._notify)
            self._busy.add(worker)
            return worker
