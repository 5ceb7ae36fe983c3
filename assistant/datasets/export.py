"""The export job: which modules to trace, and the dataset around their shards."""

import hashlib
from collections.abc import Generator, Sequence
from pathlib import Path

from assistant.actions.operators import OPERATORS
from assistant.datasets.card import write_card
from assistant.datasets.folder import DatasetFolder, Manifest, Record
from assistant.datasets.splits import HELD_OUT, is_under, split_of
from assistant.datasets.tasks import Exporter, Task
from assistant.jobs.processes import Lost
from assistant.jobs.progress import Progress
from assistant.jobs.workers import Workers
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Module, Modules
from lean_bridge.projects.repository import checkout_of
from lean_bridge.projects.toolchain import Notify, find_toolchain
from lean_bridge.workers.build import TRACER, worker_executable

NOT_BUILT = "it is not built"


class Export:
    """Making one checks the names and changes nothing."""

    def __init__(self, project: Path | None, prefixes: Sequence[str], notify: Notify) -> None:
        self.modules = Modules(find_toolchain(project, notify), project)
        self.selected = {m.name: m for prefix in prefixes for m in self.modules.under(prefix)}
        self._prefixes, self._notify = prefixes, notify

    def begin(self, folder: DatasetFolder, hold_out: list[str] | None, memory_cap: int) -> None:
        """Finds the `tasks`. With no `hold_out`, the folder keeps the list that it has."""
        toolchain, project = self.modules.toolchain, self.modules.project
        earlier, records = folder.manifest(), folder.records()
        held = self._find_held(folder, [*records, *(earlier.pending if earlier else ())])
        executable = worker_executable(toolchain, self._notify, TRACER)
        self._exporter = Exporter(folder, toolchain, project, executable, memory_cap)
        self.manifest = Manifest(
            toolchain={"version": toolchain.version(), "githash": toolchain.githash},
            project=project and {"name": project.name, **checkout_of(project)._asdict()},
            hold_out=earlier.hold_out if earlier and hold_out is None else hold_out or [],
        )
        placed = {n: r for n, r in records.items() if n in held and r.split == self._split(n)}
        self.manifest.pending = sorted(held.keys() - placed.keys())
        folder.write_manifest(self.manifest)
        for name in records.keys() - placed.keys():  # Never leave one on the wrong side.
            folder.remove(name)
        folder.sweep()
        self.tasks = self._plan(self.selected | held, placed)

    def run(
        self, workers: Workers, progress: Progress
    ) -> Generator[tuple[str, str | None], None, None]:
        """Each module as it ends, with the cause if it failed."""
        folder = self._exporter.folder
        try:
            with workers.map(self._exporter, self.tasks, "Exporting", progress) as ended:
                for task, outcome in ended:
                    failure = outcome.cause if isinstance(outcome, Lost) else outcome
                    if failure is not None:
                        self.manifest.failed[task.module.name] = failure
                    yield task.module.name, failure
        finally:
            self.manifest.pending = sorted(set(self.manifest.pending) - folder.records().keys())
            self.manifest = folder.write_manifest(self.manifest)
            write_card(folder, self.manifest)

    def _find_held(self, folder: DatasetFolder, names: list[str]) -> dict[str, Module]:
        """The folder's own modules, which stay up to date whichever modules are asked for."""
        found = {name: self.modules.find(name) for name in names}
        for name, module in found.items():
            if module is None and not is_under(name, self._prefixes):
                raise MathesisError(
                    f"{folder.path} holds {name}, which is no module here. Give the --project that "
                    "it came from, or another --out; to drop it, export a prefix of its name"
                )
        return {name: module for name, module in found.items() if module}

    def _plan(self, modules: dict[str, Module], records: dict[str, Record]) -> list[Task]:
        tasks = []
        for name, module in modules.items():
            try:
                task = Task(module, self._fingerprint(module), self._split(name))
            except (MathesisError, OSError) as error:
                self.manifest.failed[name] = str(error)
                continue
            if name not in records or records[name].fingerprint != task.fingerprint:
                tasks.append(task)
        return tasks

    def _split(self, module: str) -> str:
        return HELD_OUT if is_under(module, self.manifest.hold_out) else split_of(module)

    def _fingerprint(self, module: Module) -> str:
        """A new tracer or operator table makes other rows from the same text."""
        if not module.is_built:
            raise MathesisError(NOT_BUILT)
        parts = (self.modules.fingerprint(module), self._exporter.executable.parent.name)
        table = (f"{operator.name} {operator.probe}" for operator in OPERATORS.values())
        return hashlib.sha256("\0".join([*parts, *table]).encode()).hexdigest()
