"""One module's export, on a worker of this machine or of a cluster."""

import contextlib
from dataclasses import dataclass, replace
from pathlib import Path

from assistant.datasets.folder import DatasetFolder
from assistant.datasets.rows import ModuleRows, ReplayCrashError
from assistant.datasets.splits import HELD_OUT
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Module
from lean_bridge.projects.project import set_up
from lean_bridge.projects.toolchain import Notify, Toolchain
from lean_bridge.protocol import Span
from lean_bridge.text.source import Source
from lean_bridge.workers.build import TRACER, worker_executable
from lean_bridge.workers.document import Document
from lean_bridge.workers.worker import Worker

_MAX_CRASHES = 3


@dataclass(frozen=True)
class Task:
    module: Module
    fingerprint: str
    split: str


@dataclass(frozen=True)
class Exporter:
    folder: DatasetFolder
    toolchain: Toolchain
    project: Path | None
    executable: Path
    memory_cap: int

    def __call__(self, task: Task, notify: Notify) -> str | None:
        """The cause, if the module failed."""
        for path in (self.folder.path, self.toolchain.prefix, task.module.source):
            if not path.exists():
                raise MathesisError(f"a worker cannot see {path}; every node needs the same paths")
        if not self.executable.exists():  # Nodes may have caches of their own.
            executable = worker_executable(self.toolchain, notify, TRACER)
            return replace(self, executable=executable)(task, notify)
        skipped: set[Span] = set()
        while True:
            try:
                tables = self._trace(task, skipped).tables
                self.folder.write(task.module.name, task.fingerprint, task.split, tables)
                return None
            except ReplayCrashError as error:
                skipped.add(error.span)
                if len(skipped) > _MAX_CRASHES:
                    return str(error)
            except MathesisError as error:
                return str(error)

    def _trace(self, task: Task, skipped: set[Span]) -> ModuleRows:
        module = task.module
        source = Source.read(module.source)
        project = None if module.is_leans_own else self.project
        setup, _ = set_up(self.toolchain, project, source.header.text, module.source)
        worker = Worker(setup, self.executable, self.memory_cap, lambda _: None)
        with contextlib.closing(worker):
            document = Document(worker, source, module.name)
            return ModuleRows(document, module.name, task.split == HELD_OUT, skipped)
