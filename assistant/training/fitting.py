"""The training loop. It leaves weights, curves and a checkpoint in the run's folder."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import zip_longest
from math import isfinite
from pathlib import Path
from statistics import fmean

import torch

from assistant.brain.loading import network_from, weights_of
from assistant.brain.network import Network
from assistant.brain.weights import Shape, Weights
from assistant.training.checkpoint import Point, restore, write_checkpoint
from assistant.training.curves import curves
from assistant.training.examples import Example, Shard
from assistant.training.objective import losses
from assistant.training.recipe import Recipe
from assistant.training.stream import Stream, cut
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically

WEIGHTS, CHECKPOINT, CURVES = "brain.safetensors", "checkpoint.safetensors", "curves.svg"
_POINTS, _WARM_UP_SHARE, _WEIGHT_DECAY, _LARGEST_GRADIENT = 20, 0.03, 0.1, 5.0
_VALIDATION_EXAMPLES, _VALIDATION_SHARDS = 1024, 64
_CHECKPOINT_SECONDS = 60.0


class Fitting:
    def __init__(
        self,
        folder: Path,
        training: Sequence[Shard],
        validation: Sequence[Shard],
        recipe: Recipe,
        start: Weights | Shape,
        device: str,
    ) -> None:
        """Takes up the checkpoint in `folder`, if there is one."""
        if not (training := [shard for shard in training if shard.size]):
            raise MathesisError("there is nothing to learn from: no training module has a step")
        self._folder, self._recipe, self._device = folder, recipe, device
        self._stream = Stream(training, recipe.epochs, recipe.batch_size, recipe.seed)
        self._validation = _sample(validation)
        self.steps = len(self._stream)
        torch.manual_seed(recipe.seed)
        self.network = (Network(start) if isinstance(start, Shape) else network_from(start)).to(
            device
        )
        self._optimiser = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, foreach=True
        )
        data = hashlib.sha256(" ".join(shard.path.name for shard in training).encode()).hexdigest()
        origin = start.model_dump() if isinstance(start, Shape) else start.digest
        settings = asdict(recipe) | {"data": data, "init or shape": origin}
        self.progress = restore(folder / CHECKPOINT, settings, self.network, self._optimiser)

    def run(self) -> Iterator[Point | None]:
        """Once for each step, with a point of the curves now and then."""
        progress, saved = self.progress, time.monotonic()
        for batch in self._stream.after(progress.step):
            started = time.monotonic()
            progress.unreported.append(self._step(batch))
            progress.step += 1
            point = None
            if progress.step * _POINTS // self.steps > len(progress.history):
                training, progress.unreported = means(progress.unreported), []
                point = Point(step=progress.step, training=training, validation=self._validate())
                progress.history.append(point)
            progress.seconds += time.monotonic() - started
            if point or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
            yield point
        self._save()

    def _step(self, batch: list[Example]) -> dict[str, float]:
        recipe, step = self._recipe, self.progress.step
        torch.manual_seed(
            recipe.seed << 32 | step
        )  # so that a resumed run drops what it would have
        ramp = min((step + 1) / (_WARM_UP_SHARE * self.steps + 1), 1 - step / self.steps)
        self._optimiser.param_groups[0]["lr"] = recipe.learning_rate * ramp
        self.network.train()
        with torch.autocast("cuda", torch.bfloat16, enabled=self._device == "cuda"):
            found = losses(self.network, batch, self._device)
        self._optimiser.zero_grad()
        torch.stack(list(found.values())).sum().backward()
        size = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT)
        if not isfinite(size):
            raise MathesisError(f"training diverged at step {step}; give a lower --learning-rate")
        self._optimiser.step()
        return {name: loss.item() for name, loss in found.items()}

    def _validate(self) -> dict[str, float]:
        self.network.eval()
        with torch.no_grad():
            batches = cut(self._validation, self._recipe.batch_size)
            found = [losses(self.network, batch, self._device) for batch in batches]
        return means([{name: loss.item() for name, loss in each.items()} for each in found])

    def _save(self) -> None:
        write_checkpoint(self._folder / CHECKPOINT, self.progress, self.network, self._optimiser)
        weights_of(self.network).write(self._folder / WEIGHTS)
        if self.progress.history:
            write_atomically(self._folder / CURVES, curves(self.progress.history).encode())


def _sample(shards: Sequence[Shard]) -> list[Example]:
    """From each shard in turn."""
    read = (shard.read() for shard in shards[:_VALIDATION_SHARDS] if shard.size)
    mixed = [example for turn in zip_longest(*read) for example in turn if example]
    return mixed[:_VALIDATION_EXAMPLES]


def means(rows: list[dict[str, float]]) -> dict[str, float]:
    return {name: fmean(row[name] for row in rows) for name in rows[0]} if rows else {}
