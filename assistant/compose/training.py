"""The two stages of training: the graphs' network alone, and then the decoder with it."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch

from assistant.compose.anchors import AnchorGraphs, AnchorIndex
from assistant.compose.examples import Split
from assistant.compose.losses import LOSS_WEIGHTS
from assistant.compose.model import Model
from assistant.compose.objectives import Objectives, PreparedExample, prepare
from assistant.compose.settings import ComposeSettings
from assistant.compose.stored import STAGES
from assistant.jobs.folder import Folder
from assistant.jobs.progress import Progress
from assistant.tensor_files import FORMAT_VERSION, MAX_BYTES
from assistant.training.loop import POINTS, Losses, Trainer
from assistant.training.stream import batched
from lean_bridge.errors import MathesisError

Batch = Sequence[PreparedExample]

_VALIDATION_SHARE, _VALIDATION_LIMITS = 0.01, (8, 256)
_CHECKPOINT_BYTES_EACH = 12  # a weight, and AdamW's two moments
_STEPS_FOR_A_POINT, _WARM_UP, _BATCHES_SORTED_TOGETHER = 10, 0.05, 8


def train(folder: Folder, model: Model, split: Split, progress: Progress) -> None:
    """A stage that is already over only loads its weights."""
    if _CHECKPOINT_BYTES_EACH * sum(p.numel() for p in model.trained.parameters()) > MAX_BYTES:
        raise MathesisError("a checkpoint would be over 1 GiB; lower --rank, --layers or --width")
    settings, index, fusion = model.settings, model.index, model.fusion
    training = prepare(split.past[: settings.examples], model)
    if fusion:  # before any of the future is embedded
        fusion.scientific.centre_on(list(index.informal.values()))
        fusion.formal.centre_on(list(index.formal.values()))
    shown = int(np.clip(_VALIDATION_SHARE * len(training), *_VALIDATION_LIMITS))
    validation = batched(prepare(split.future[:shown], model), settings.batch_size)
    aligned = sum(bool(example.graphs.pairs) for example in training)
    progress.say(f"{len(training)} examples on {model.device}, {aligned} with a formal graph")
    if index.library and not aligned:
        progress.say("warning: no result is aligned; give a nearer --formal or a lower --threshold")
    kept = settings.model_dump(mode="json") | {"format": FORMAT_VERSION}
    kept |= {"models": list(model.fingerprints), "data": _digest(training, index)}

    def group(parameters: Any, share: float, decay: float) -> dict[str, Any]:
        return {"params": parameters, "lr": share * settings.learning_rate, "weight_decay": decay}

    def stage(
        name: str, module: Any, groups: Any, objective: Callable[[Batch], Losses], epochs: int
    ) -> None:
        optimiser, tensors = torch.optim.AdamW(groups, foreach=True), module.state_dict()
        trainer = Trainer(folder.within(name), kept, tensors, optimiser, progress, LOSS_WEIGHTS)
        steps = epochs * math.ceil(len(training) / settings.batch_size)
        batches = islice(_batches(training, settings), trainer.state.step, None)
        points = min(POINTS, math.ceil(steps / _STEPS_FOR_A_POINT))
        trainer.fit(objective, module.train, batches, validation, steps, _WARM_UP, points)

    objectives, groups = Objectives(model, training), [group(model.decoder.lora.values(), 1, 0.05)]
    if fusion:
        alone = [group(fusion.parameters(), 1, 0.01)]
        stage(STAGES[0], fusion, alone, objectives.graphs, settings.graph_epochs)
        named = list(model.decoder.cross_attention.named_parameters())
        groups += [
            group(fusion.parameters(), 0.2, 0.01),  # It has had a stage of its own.
            group([each for name, each in named if not name.endswith("gate")], 2, 0.01),
            group([each for name, each in named if name.endswith("gate")], 2, 0),
        ]
    stage(STAGES[1], model.trained, groups, objectives.generation, settings.epochs)


def _batches(examples: Batch, settings: ComposeSettings) -> Iterator[Batch]:
    """Without end, and of like lengths, so that little is spent on padding."""
    size, rng = settings.batch_size, random.Random(settings.seed)
    while True:
        for pool in batched(rng.sample(examples, len(examples)), size * _BATCHES_SORTED_TOGETHER):
            batches = batched(sorted(pool, key=lambda each: sum(map(len, each.text))), size)
            yield from rng.sample(batches, len(batches))


def _digest(examples: Batch, index: AnchorIndex) -> str:
    """Checkpoints store it, so the text that is hashed must not change, even in a name."""
    digest = hashlib.sha256()
    for example in examples:
        texts = [index.corpus[name].text for name in example.graphs.scientific.nodes]
        texts += [index.library[name].text for name in example.graphs.formal.nodes]
        text = repr((example.graphs, example.text, texts))
        digest.update(text.replace(AnchorGraphs.__name__, "Context", 1).encode())
    return digest.hexdigest()
