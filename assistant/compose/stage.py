"""The loop of one training stage. It leaves curves and a checkpoint in its folder."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from assistant.cli.terminal import progress_bar, say
from assistant.compose.losses import WEIGHTS
from assistant.compose.objectives import Lesson
from assistant.compose.settings import Settings
from assistant.training.checkpoint import Point, Progress, restore, write_checkpoint
from assistant.training.curves import curves
from assistant.training.fitting import CHECKPOINT, CURVES
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, write_atomically

_POINTS, _STEPS_FOR_A_POINT, _WARM_UP_SHARE, _LARGEST_GRADIENT = 20, 10, 0.05, 1.0
_BATCHES_SORTED_TOGETHER = 8
_CHECKPOINT_SECONDS = 60.0


@dataclass(frozen=True)
class Stage:
    folder: Path
    network: Any
    groups: list[dict[str, Any]]  # AdamW's, each with its `share` of the learning rate
    objective: Callable[[Sequence[Lesson], random.Random], dict[str, Tensor]]
    epochs: int
    settings: Settings

    def run(
        self, training: Sequence[Lesson], validation: Sequence[Lesson], identity: dict[str, Any]
    ) -> None:
        """From its checkpoint, if it has one. A stage that is over only loads its weights."""
        make_folder(self.folder)
        optimiser = torch.optim.AdamW(self.groups, foreach=True)
        progress = restore(self.folder / CHECKPOINT, identity, self.network, optimiser)
        steps = self.epochs * math.ceil(len(training) / self.settings.batch_size)
        points, saved = min(_POINTS, math.ceil(steps / _STEPS_FOR_A_POINT)), time.monotonic()
        say(f"{self.folder.name}: from step {progress.step} to {steps}")
        with progress_bar(self.folder.name, steps) as bar:
            for batch in islice(self._batches(training), progress.step, None):
                progress.unreported.append(self._step(batch, optimiser, progress.step, steps))
                progress.step += 1
                bar.move_to(progress.step)
                if is_point := progress.step * points // steps > len(progress.history):
                    self._report(progress, validation)
                if is_point or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    write_checkpoint(self.folder / CHECKPOINT, progress, self.network, optimiser)
                    saved = time.monotonic()

    def _batches(self, lessons: Sequence[Lesson]) -> Iterator[list[Lesson]]:
        """Of like lengths, so that little is spent on padding."""
        size, chance = self.settings.batch_size, random.Random(self.settings.seed)
        span = size * _BATCHES_SORTED_TOGETHER
        for _ in range(self.epochs):
            order = chance.sample(lessons, len(lessons))
            for start in range(0, len(order), span):
                alike = sorted(order[start : start + span], key=lambda x: sum(map(len, x.text)))
                batches = [alike[at : at + size] for at in range(0, len(alike), size)]
                yield from chance.sample(batches, len(batches))

    def _step(self, batch: list[Lesson], optimiser: Any, step: int, steps: int) -> dict[str, float]:
        torch.manual_seed(seed := self.settings.seed * steps + step)  # as it was before a kill
        ramp = min((step + 1) / (_WARM_UP_SHARE * steps + 1), 1 - step / steps)
        for group in optimiser.param_groups:
            group["lr"] = self.settings.learning_rate * group["share"] * ramp
        self.network.train()
        found = self.objective(batch, random.Random(seed))
        self.network.zero_grad()
        torch.stack([WEIGHTS[name] * loss for name, loss in found.items()]).sum().backward()
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT)
        if not norm.isfinite():
            raise MathesisError("training diverged; give a lower --learning-rate and another --out")
        optimiser.step()
        return {name: loss.item() for name, loss in found.items()}

    def _report(self, progress: Progress, validation: Sequence[Lesson]) -> None:
        size, chance = self.settings.batch_size, random.Random(self.settings.seed)
        self.network.eval()
        with torch.no_grad():
            starts = range(0, len(validation), size)
            found = [self.objective(validation[at : at + size], chance) for at in starts]
        seen, held_out = _means(progress.unreported), _means(found)
        progress.history.append(Point(step=progress.step, training=seen, validation=held_out))
        progress.unreported = []
        write_atomically(self.folder / CURVES, curves(progress.history).encode())
        line = f"step {progress.step}: " + ", ".join(f"{n} {v:.3f}" for n, v in seen.items())
        later = ", ".join(f"{value:.3f}" for value in held_out.values())
        say(f"{line}; held out {later}" if later else line)


def _means(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    return {name: fmean(float(row[name]) for row in rows) for name in (rows[0] if rows else ())}
