"""Expert iteration's searches. Each task leaves a file of experience, and is not done again."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant.datasets.folder import DatasetFolder
from assistant.datasets.splits import TRAIN
from assistant.prover.prover import Prover
from assistant.prover.results import Result, Status
from assistant.search.settings import Tree
from assistant.sources.context import Context
from assistant.training.exercises import exercises
from assistant.training.experience import EXPERIENCE, search_samples, write_experience
from assistant.training.samples import Sample
from assistant.training.theorems import Theorem, sample_theorems, search_theorems
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import Notify, find_toolchain
from lean_bridge.text.source import Source

_EXERCISES_PER_TASK = 40
_THEOREMS_PER_MODULE = 25  # Each module costs its imports and its own proofs.


@dataclass(frozen=True)
class Task:
    """Theorems of one module, or the text of a file of exercises."""

    path: Path
    work: list[Theorem] | str


@dataclass(frozen=True)
class Round:
    run: Path
    name: str  # It seeds the choice of problems too.
    project: Path | None
    model: str | None
    timeout: float

    def theorem_tasks(self, dataset: DatasetFolder, count: int, notify: Notify) -> list[Task]:
        records = [r for r in dataset.records().values() if r.split == TRAIN and r.steps]
        records.sort(key=lambda r: hashlib.sha256(f"{self.name} {r.module}".encode()).digest())
        some = records[: count // _THEOREMS_PER_MODULE + 1]
        groups = sample_theorems(dataset, some, self._modules(notify), count, self.name)
        return [Task(self._path(theorems[0].module), theorems) for theorems in groups]

    def exercise_tasks(self, header: str, count: int) -> list[Task]:
        problems = exercises(count, self.name, "Mathlib" in header)
        return [
            Task(self._path(str(at)), "\n".join([header, *problems[at : at + _EXERCISES_PER_TASK]]))
            for at in range(0, count, _EXERCISES_PER_TASK)
        ]

    def __call__(self, task: Task, notify: Notify) -> tuple[int, int]:
        """How many were proved, and how many tried."""
        samples: list[Sample] = []

        def observe(tree: Tree, context: Context) -> None:
            samples.extend(search_samples(tree, context))

        with Prover(self.project, search="puct", timeout=self.timeout, model=self.model) as prover:
            results = self._results(prover.with_settings(observe=observe), task, notify)
            statuses = [result.status for result in results]
        write_experience(task.path, samples, len(statuses), statuses.count(Status.PROVED))
        return statuses.count(Status.PROVED), len(statuses)

    def _results(self, prover: Prover, task: Task, notify: Notify) -> Iterator[Result]:
        if not isinstance(task.work, str):
            yield from search_theorems(prover, self._modules(notify), task.work)
            return
        with contextlib.closing(prover.prove(Source(task.work, "Exercises.lean"))) as events:
            for event in events:
                if not isinstance(event, Result):
                    raise MathesisError(f"an exercise needs more --imports: {event.message}")
                yield event

    def _modules(self, notify: Notify) -> Modules:
        return Modules(find_toolchain(self.project, notify), self.project)

    def _path(self, task: str) -> Path:
        return self.run / EXPERIENCE / f"{self.name}-{task}.json.gz"
