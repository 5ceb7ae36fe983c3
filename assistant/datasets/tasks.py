"""Exports modules in processes of their own, since labelling keeps Python busy too."""

import multiprocessing
import os
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

from assistant.datasets.folder import DatasetFolder
from assistant.datasets.rows import ModuleRows, ReplayCrashError
from assistant.datasets.splits import HELD_OUT
from lean_bridge import system
from lean_bridge.document import Document
from lean_bridge.errors import MathesisError
from lean_bridge.modules import Module
from lean_bridge.project import set_up
from lean_bridge.protocol import Span
from lean_bridge.source import Source
from lean_bridge.toolchain import Toolchain
from lean_bridge.worker import Worker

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

    def run_all(
        self, tasks: Sequence[Task], workers: int
    ) -> Generator[tuple[Task, str | None], None, None]:
        """Each task as it ends, with the cause if it failed."""
        context = multiprocessing.get_context("spawn")
        others = set(multiprocessing.active_children())
        with ProcessPoolExecutor(workers, context, _follow_parent) as executor:
            try:
                futures = {executor.submit(self._run, task): task for task in tasks}
                for future in as_completed(futures):
                    yield futures[future], future.result()
            except BrokenProcessPool as error:
                raise MathesisError(
                    "a worker was killed; run the export again to resume"
                ) from error
            finally:
                executor.shutdown(wait=False, cancel_futures=True)
                for child in set(multiprocessing.active_children()) - others:
                    child.kill()  # Its Lean process ends when its input closes.

    def _run(self, task: Task) -> str | None:
        shunned: set[Span] = set()
        while True:
            try:
                tables = self._trace(task, shunned).tables
                self.folder.write(task.module.name, task.fingerprint, task.split, tables)
                return None
            except ReplayCrashError as error:
                shunned.add(error.span)
                if len(shunned) > _MAX_CRASHES:
                    return str(error)
            except MathesisError as error:
                return str(error)
            except Exception as error:  # A fault of ours in one module must not end the job.
                return f"internal error: {error!r}"

    def _trace(self, task: Task, shunned: set[Span]) -> ModuleRows:
        module = task.module
        source = Source.read(module.source)
        project = None if module.is_leans_own else self.project
        setup, _ = set_up(self.toolchain, project, source.header.text, module.source)
        worker = Worker(setup, self.executable, self.memory_cap, lambda _: None)
        try:
            document = Document(worker, source, module.name)
            return ModuleRows(document, module.name, task.split == HELD_OUT, shunned)
        finally:
            worker.close()


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and exits with it, however it ends."""
    system.ignore_interrupts()

    def wait() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
