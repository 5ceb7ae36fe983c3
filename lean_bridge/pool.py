"""Keeps workers warm between files. A worker never changes its header."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from lean_bridge.document import Document
from lean_bridge.errors import ClosedError, MathesisError
from lean_bridge.project import Setup, find_project, set_up
from lean_bridge.source import Source
from lean_bridge.toolchain import Notify, Toolchain, find_toolchain
from lean_bridge.worker import Worker
from lean_bridge.worker_build import worker_executable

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
        self._project = project
        self._size = size
        self._memory_cap = memory_cap
        self._notify = notify
        self._idle: list[Worker] = []  # Least recently used first.
        self._busy: set[Worker] = set()
        self._closed = False
        self._changed = threading.Condition()
        self._setting_up = threading.Lock()
        self._toolchains: dict[Path | None, tuple[Toolchain, Path]] = {}
        self._header_setups: dict[str, tuple[Setup, str]] = {}

    @contextlib.contextmanager
    def open(self, source: Source) -> Iterator[Document]:
        try:
            setup, module = self._set_up(source)
        except MathesisError as error:
            raise MathesisError(f"{source.name}: {error}") from error
        worker = self._take(setup)
        try:
            yield Document(worker, source, module)
        finally:
            with self._changed:
                self._busy.remove(worker)
                self._idle.append(worker)
                self._changed.notify()

    def prepare(self, file: Path | None = None) -> Path | None:
        """Finds or installs Lean and builds the worker for `file`'s project, which it gives."""
        project = self._project
        if file is not None or project is not None:
            project = find_project(file or Path(), project)
        if project not in self._toolchains:
            toolchain = find_toolchain(project, self._notify)
            self._toolchains[project] = toolchain, worker_executable(toolchain, self._notify)
        return project

    def toolchain(self) -> Toolchain:
        """For texts that come from no file."""
        return self._toolchains[self.prepare()][0]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in [*self._idle, *self._busy]:
                worker.close()
            self._changed.notify_all()

    def _set_up(self, source: Source) -> tuple[Setup, str]:
        header = source.header.text
        with self._setting_up:
            if self._closed:
                raise ClosedError("the prover was closed")
            if source.path is None and header in self._header_setups:
                return self._header_setups[header]
            project = self.prepare(source.path)
            found = set_up(self._toolchains[project][0], project, header, source.path)
            if source.path is None:
                self._header_setups[header] = found
            return found

    def _take(self, setup: Setup) -> Worker:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._busy) < self._size)
            if self._closed:
                raise ClosedError("the prover was closed")
            worker = next((idle for idle in reversed(self._idle) if idle.setup == setup), None)
            if worker is not None:
                self._idle.remove(worker)
            else:
                if len(self._idle) + len(self._busy) >= self._size:
                    self._idle.pop(0).close()
                executable = self._toolchains[setup.project][1]
                worker = Worker(setup, executable, self._memory_cap, self._notify)
            self._busy.add(worker)
            return worker
