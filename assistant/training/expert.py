"""Expert iteration: each round searches with the latest weights, and then learns from its proofs.

A task leaves a file of experience, so a resumed run does not do it again.
"""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from assistant.brain.weights import Weights
from assistant.datasets.splits import TRAIN
from assistant.jobs.folder import read_manifest
from assistant.jobs.processes import Lost
from assistant.jobs.workers import Workers
from assistant.prover.prover import Prover
from assistant.prover.results import Result, Status
from assistant.training.exercises import exercises
from assistant.training.experience import (
    EXPERIENCE,
    experience_sources,
    search_samples,
    write_experience,
)
from assistant.training.layouts import CHECKPOINT, SEARCHES
from assistant.training.samples import Sample
from assistant.training.sources import open_dataset, sources_in
from assistant.training.theorems import Theorem, sample_theorems, search_theorems
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import Notify, find_toolchain
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Diagnostic

if TYPE_CHECKING:  # It needs torch, which the processes that search do without.
    from assistant.training.cloning import Cloning

_EXERCISES_PER_TASK = 40
_THEOREMS_PER_MODULE = 25  # Each module costs its imports and its own proofs.
_EXPERIENCE_REPEATS = 3  # There is far less of it than of a library's steps.
_KEPT_SETTINGS = ("imports", "timeout", "theorems", "exercises")


class _Task(NamedTuple):
    file: Path
    work: list[Theorem] | str  # of one module, or the text of a file of exercises


@dataclass(frozen=True)
class ExpertIteration:
    dataset: Path
    project: Path | None
    imports: str
    timeout: float
    theorems: int
    exercises: int
    replay: int  # modules that are learnt again, so that the library is not forgotten

    def train(self, cloning: "Cloning", weights: Path, rounds: int) -> Path:
        run, (modules, validation) = cloning.run, sources_in([self.dataset])
        settings = {"init": Weights.read(weights).digest, "seed": cloning.seed}
        settings |= {name: getattr(self, name) for name in _KEPT_SETTINGS}
        if experience_sources(run.path):
            run.require_same(settings, read_manifest(run.path / SEARCHES))
        else:
            run.write(SEARCHES, json.dumps({"version": 1} | settings).encode())
        make_folder(run.path / EXPERIENCE)
        names = [f"{cloning.seed}.{number}" for number in range(rounds)]  # They are seeds too.
        for done, name in enumerate(names, 1):
            subfolder = f"round-{done}"
            if not (run.path / subfolder / CHECKPOINT).exists():  # which fixes the round's data
                self._search_all(cloning, name, weights)
            found = [
                s for s in experience_sources(run.path) if s.name.split("-")[0] in names[:done]
            ]
            again = random.Random(name).sample(modules, min(self.replay, len(modules)))
            training = found * _EXPERIENCE_REPEATS + again
            weights = cloning.train(training, validation, Weights.read(weights), subfolder)
        return weights

    def _search_all(self, cloning: "Cloning", name: str, weights: Path) -> None:
        folder, progress = cloning.run.path / EXPERIENCE, cloning.progress
        tasks = (
            _Task(folder / f"{name}-{k}.json.gz", w) for k, w in self._work(name, progress.say)
        )
        pending, search = [t for t in tasks if not t.file.exists()], partial(self._search, weights)
        with Workers(cloning.workers).map(search, pending, "Searching", progress) as ended:
            for task, outcome in ended:
                if isinstance(outcome, Lost):
                    progress.say_status("error", task.file.name, outcome.cause)
                else:
                    progress.say_status("searched", f"{task.file.name}: {outcome}")

    def _work(self, seed: str, notify: Notify) -> Iterator[tuple[str, list[Theorem] | str]]:
        problems = exercises(self.exercises, seed, "Mathlib" in self.imports)
        for at in range(0, len(problems), _EXERCISES_PER_TASK):
            yield str(at), "\n".join([self.imports, *problems[at : at + _EXERCISES_PER_TASK]])
        dataset = open_dataset(self.dataset)
        records = [r for r in dataset.records().values() if r.split == TRAIN and r.steps]
        records.sort(key=lambda r: hashlib.sha256(f"{seed} {r.module}".encode()).digest())
        some = records[: self.theorems // _THEOREMS_PER_MODULE + 1]
        names = [record.module for record in some if self.theorems]
        for group in sample_theorems(self._modules(notify), names, self.theorems, seed):
            yield group[0].module, group

    def _search(self, weights: Path, task: _Task, notify: Notify) -> str:
        samples: list[Sample] = []
        plain = Prover(self.project, search="puct", timeout=self.timeout, model=weights, threads=1)
        with plain:
            prover = plain.with_settings(
                observe=lambda *seen: samples.extend(search_samples(*seen))
            )
            if isinstance(task.work, str):
                results = list(map(_result, prover.prove(Source(task.work, "Exercises.lean"))))
            else:
                found = search_theorems(prover, self._modules(notify), task.work)
                results = [result for _, result in found]
        proofs = sum(result.status is Status.PROVED for result in results)
        write_experience(task.file, samples, len(results), proofs)
        return f"{proofs} of {len(results)} proved"

    def _modules(self, notify: Notify) -> Modules:
        return Modules(find_toolchain(self.project, notify), self.project)


def _result(event: Result | Diagnostic) -> Result:
    if not isinstance(event, Result):
        raise MathesisError(f"an exercise needs more --imports: {event.message}")
    return event
