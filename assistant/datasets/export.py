"""The export job: which modules to trace, and the dataset around their shards."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from assistant.actions.operators import OPERATORS
from assistant.datasets.card import CARD, is_card, write_card
from assistant.datasets.folder import (
    MANIFEST,
    SHARDS,
    DatasetFolder,
    Manifest,
    is_manifest,
    is_shard,
)
from assistant.datasets.splits import HELD_OUT, is_under, split_of
from assistant.datasets.tasks import Exporter, Task
from assistant.jobs.folder import Layout, starts_with
from assistant.jobs.processes import Lost
from assistant.jobs.progress import Progress
from assistant.jobs.workers import Workers
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Module, Modules
from lean_bridge.projects.repository import checkout_of
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.workers.build import TRACER, worker_executable

_FILES = {MANIFEST: is_manifest, SHARDS: is_shard, CARD: is_card}
LAYOUT = Layout("export", MANIFEST, _FILES | {"modules/*.json": starts_with(rb'{"module":"')})
_NAMED_UNBUILT = 5


class Export:
    """Making one checks the names and changes nothing."""

    def __init__(self, project: Path | None, prefixes: Sequence[str], progress: Progress) -> None:
        self.modules = Modules(find_toolchain(project, progress.say), project)
        self._selected = {m.name: m for prefix in prefixes for m in self.modules.under(prefix)}
        self._prefixes, self._progress = prefixes, progress

    def run(
        self, path: Path, hold_out: list[str] | None, memory_cap: int, workers: Workers
    ) -> Manifest:
        """With no `hold_out`, the folder keeps the list that it has."""
        toolchain, project, folder = (
            self.modules.toolchain,
            self.modules.project,
            DatasetFolder(path),
        )
        with LAYOUT.open(path):
            earlier = folder.manifest()
            stored = self._find([*folder.records(), *(earlier.pending if earlier else ())], path)
            tracer = worker_executable(toolchain, self._progress.say, TRACER)
            manifest = Manifest(
                toolchain={"version": toolchain.version(), "githash": toolchain.githash},
                project=project and {"name": project.name, **checkout_of(project)._asdict()},
                hold_out=earlier.hold_out if earlier and hold_out is None else hold_out or [],
            )
            tasks = self._plan(folder, manifest, stored, tracer)
            self._progress.say(f"Modules to export: {len(tasks)}")
            exporter = Exporter(folder, toolchain, project, tracer, memory_cap)
            try:
                with workers.map(exporter, tasks, "Exporting", self._progress) as ended:
                    for task, outcome in ended:
                        cause = outcome.cause if isinstance(outcome, Lost) else outcome
                        self._report(manifest, task.module.name, cause)
            finally:
                manifest.pending = sorted(set(manifest.pending) - folder.records().keys())
                folder.write_manifest(manifest)
                write_card(folder, manifest)
        return manifest

    def _find(self, names: list[str], path: Path) -> dict[str, Module]:
        """The folder's own modules, which stay up to date whichever modules are asked for."""
        found = {name: self.modules.find(name) for name in names}
        for name, module in found.items():
            if module is None and not is_under(name, self._prefixes):
                raise MathesisError(
                    f"{path} holds {name}, which is no module here. Give the --project that "
                    "it came from, or another --out; to drop it, export a prefix of its name"
                )
        return {name: module for name, module in found.items() if module}

    def _plan(
        self, folder: DatasetFolder, manifest: Manifest, stored: dict[str, Module], tracer: Path
    ) -> list[Task]:
        """Removes the modules that have gone or changed split, and finds those to trace."""
        modules = self._selected | stored
        splits = {n: HELD_OUT if is_under(n, manifest.hold_out) else split_of(n) for n in modules}
        kept = {n: r.fingerprint for n, r in folder.records().items() if r.split == splits.get(n)}
        manifest.pending = sorted(stored.keys() - kept.keys())
        folder.write_manifest(manifest)
        folder.keep_only(kept)
        tasks, unbuilt = [], [name for name, module in modules.items() if not module.is_built]
        for name, module in modules.items():
            try:
                if module.is_built:
                    tasks.append(Task(module, self._fingerprint(module, tracer), splits[name]))
            except (MathesisError, OSError) as error:
                self._report(manifest, name, str(error))
        manifest.failed |= dict.fromkeys(unbuilt, "it is not built")
        for name in unbuilt[:_NAMED_UNBUILT]:
            self._report(manifest, name, manifest.failed[name])
        if more := len(unbuilt[_NAMED_UNBUILT:]):
            self._progress.say(f"{more} more are not built; manifest.json lists them")
        return [task for task in tasks if kept.get(task.module.name) != task.fingerprint]

    def _report(self, manifest: Manifest, module: str, failure: str | None) -> None:
        if failure:
            manifest.failed[module] = failure
        self._progress.say_status("error" if failure else "exported", module, failure)

    def _fingerprint(self, module: Module, tracer: Path) -> str:
        """A new tracer or operator table makes other rows from the same text."""
        table = (f"{operator.name} {operator.probe}" for operator in OPERATORS.values())
        parts = [self.modules.fingerprint(module), tracer.parent.name, *table]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()
