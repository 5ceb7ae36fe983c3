"""The stages of a training run in its folder, with their progress shown."""

import contextlib
import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assistant.brain.weights import Shape, Weights
from assistant.cli import terminal
from assistant.cli.terminal import progress_bar, say, say_status
from assistant.jobs.processes import Lost, R, T
from assistant.jobs.workers import Workers
from assistant.training.checkpoint import require_same
from assistant.training.examples import Shard, Shelf, Source
from assistant.training.experience import EXPERIENCE, experience_sources
from assistant.training.expert import Round, Task
from assistant.training.fitting import CHECKPOINT, WEIGHTS, Fitting
from assistant.training.folder import claimed
from assistant.training.recipe import Recipe
from assistant.training.sources import sources_in
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, write_atomically
from lean_bridge.projects.toolchain import Notify

_EXAMPLES = "examples"
_EXPERIENCE_REPEATS = 3  # There is far less of it than of a library's steps.
_SOURCES_WORTH_A_PROCESS = 8


@dataclass(frozen=True)
class Run:
    folder: Path
    recipe: Recipe
    device: str
    workers: int

    def claimed(self) -> contextlib.AbstractContextManager[None]:
        return claimed(self.folder, _EXAMPLES)

    def clone(
        self, training: list[Source], validation: list[Source], start: Weights | Shape
    ) -> Path:
        return self._fit(self.folder, self._shards(training), self._shards(validation), start)

    def keep_to(self, settings: dict[str, Any]) -> None:
        """Records the searches' settings, or checks them against those that are recorded."""
        file = self.folder / "searches.json"
        if not (self.folder / EXPERIENCE).is_dir() or not experience_sources(self.folder):
            write_atomically(file, json.dumps({"version": 1} | settings).encode())
        try:
            require_same(settings, dict(json.loads(file.read_bytes())), self.folder)
        except (OSError, ValueError, TypeError) as error:
            raise MathesisError(f"{file} is missing or damaged") from error

    def search(self, searches: Round, number: int, tasks: Sequence[Task]) -> None:
        if (self._round(number) / CHECKPOINT).exists():  # Its data is fixed, lost tasks and all.
            return
        make_folder(self.folder / EXPERIENCE)
        pending = [task for task in tasks if not task.path.exists()]
        for task, outcome in self._in_parallel("Searching", searches, pending):
            if isinstance(outcome, Lost):
                say_status("error", task.path.name, outcome.cause)
            else:
                say_status("searched", f"{task.path.name}: {outcome[0]} of {outcome[1]} proved")

    def learn(self, rounds: Sequence[str], dataset: Path, replay: int, start: Weights) -> Path:
        """From those rounds' experience, with `replay` modules so that the library is not lost."""
        found = [s for s in experience_sources(self.folder) if s.name.partition("-")[0] in rounds]
        modules, validation = sources_in([dataset])
        again = random.Random(rounds[-1]).sample(modules, min(replay, len(modules)))
        training = self._shards(found) * _EXPERIENCE_REPEATS + self._shards(again)
        make_folder(own := self._round(len(rounds)))
        return self._fit(own, training, self._shards(validation), start)

    def _round(self, number: int) -> Path:
        return self.folder / f"round-{number}"

    def _shards(self, sources: Sequence[Source]) -> list[Shard]:
        shelf = Shelf(self.folder / _EXAMPLES)
        missing = [source for source in sources if shelf.find(source) is None]
        if len(missing) > _SOURCES_WORTH_A_PROCESS:
            for source, outcome in self._in_parallel("Reading", shelf, missing):
                if isinstance(outcome, Lost):
                    raise MathesisError(f"cannot read the data of {source.name}: {outcome.cause}")
        return [shelf.find(source) or shelf(source) for source in sources]

    def _in_parallel(
        self, label: str, work: Callable[[T, Notify], R], items: Sequence[T]
    ) -> Iterator[tuple[T, R | Lost]]:
        with Workers(self.workers).map(work, items, label, terminal) as ended:
            yield from ended

    def _fit(
        self, folder: Path, training: list[Shard], validation: list[Shard], start: Weights | Shape
    ) -> Path:
        fitting = Fitting(folder, training, validation, self.recipe, start, self.device)
        examples, progress = sum(shard.size for shard in training), fitting.progress
        say(f"{examples} examples on {self.device}, from step {progress.step} to {fitting.steps}")
        with progress_bar("Training", fitting.steps) as bar:
            for point in fitting.run():
                bar.move_to(progress.step)
                if point:
                    losses = {"loss": point.training, "validation": point.validation}
                    totals = (f"{name} {sum(of.values()):.3f}" for name, of in losses.items() if of)
                    say(f"step {point.step}: {', '.join(totals)}")
        return folder / WEIGHTS
