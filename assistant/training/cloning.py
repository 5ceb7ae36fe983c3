"""Behaviour cloning: the Brain learns to give the right answer to each sample."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import torch

from assistant.brain.grammar import OPERATOR_NAMES
from assistant.brain.network import Network
from assistant.brain.parameters import fresh_weights
from assistant.brain.torch_backend import TorchBackend
from assistant.brain.weights import WEIGHTS, Shape, Weights
from assistant.jobs.folder import Folder
from assistant.jobs.progress import SILENT, Progress
from assistant.training.layouts import SHARDS
from assistant.training.loop import Losses, Trainer
from assistant.training.losses import losses
from assistant.training.samples import SampleSource
from assistant.training.shards import Example, Shard, ShardCache
from assistant.training.stream import Stream, batched
from lean_bridge.errors import MathesisError

_WARM_UP, _WEIGHT_DECAY, _LARGEST_GRADIENT = 0.03, 0.1, 5.0
_VALIDATION_EXAMPLES, _VALIDATION_SHARDS = 1024, 64
_KEPT_SETTINGS = ("epochs", "batch_size", "learning_rate", "seed")


@dataclass(frozen=True)
class Cloning:
    run: Folder
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int = 0
    device: str = "cpu"
    workers: int = 1
    progress: Progress = SILENT

    def train(
        self,
        training: Sequence[SampleSource],
        validation: Sequence[SampleSource],
        start: Weights | Shape,
        subfolder: str = "",
    ) -> Path:
        """Gives the path of the new weights."""
        folder = self.run.within(subfolder)
        folder.require_writable(WEIGHTS)
        # A run keeps the operators that it began with, though a later release may have more.
        file = folder.path / WEIGHTS
        operators = Weights.read(file).operators if file.exists() else OPERATOR_NAMES
        cache = ShardCache(self.run.within(SHARDS), operators)
        if not (shards := cache.shards(training, self.workers, self.progress)):
            raise MathesisError("there is nothing to learn from: no training module has a step")
        held_out = _mixed(cache.shards(validation, self.workers, self.progress))

        origin = start.model_dump() if isinstance(start, Shape) else start.digest
        if isinstance(start, Shape):
            start = fresh_weights(start, operators, self.seed)
        network = Network(start, operators, backend := TorchBackend(self.device))
        parameters = [tensor.requires_grad_() for tensor in network.parameters.values()]
        data = hashlib.sha256(" ".join(shard.path.name for shard in shards).encode()).hexdigest()
        settings = {name: getattr(self, name) for name in _KEPT_SETTINGS}
        trainer = Trainer(
            folder,
            settings | {"data": data, "init or shape": origin},
            network.parameters,
            torch.optim.AdamW(
                parameters,
                self.learning_rate,
                (0.9, 0.98),
                weight_decay=_WEIGHT_DECAY,
                foreach=True,
            ),
            self.progress,
            largest_gradient=_LARGEST_GRADIENT,
            outputs={WEIGHTS: lambda: network.weights().pack()},
        )

        def objective(batch: Sequence[Example]) -> Losses:
            with torch.autocast("cuda", torch.bfloat16, enabled=self.device == "cuda"):
                return losses(network, batch)

        self.progress.say(f"{sum(shard.size for shard in shards)} examples on {self.device}")
        stream = Stream(shards, self.epochs, self.batch_size, self.seed)
        batches, checks = stream.after(trainer.state.step), batched(held_out, self.batch_size)
        trainer.fit(objective, backend.set_training, batches, checks, len(stream), _WARM_UP)
        return file


def _mixed(shards: Sequence[Shard]) -> list[Example]:
    """The first examples of each shard."""
    rows = zip_longest(*(shard.read() for shard in shards[:_VALIDATION_SHARDS]))
    return [example for row in rows for example in row if example][:_VALIDATION_EXAMPLES]
