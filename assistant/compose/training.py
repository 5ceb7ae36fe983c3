"""Both stages, from a corpus to a stored run."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from assistant.brain.weights import MAX_BYTES
from assistant.cli.terminal import say
from assistant.compose.contexts import Contexts
from assistant.compose.corpus import Corpus
from assistant.compose.embedder import Embedder
from assistant.compose.examples import Example, Split
from assistant.compose.library import Library
from assistant.compose.model import Model
from assistant.compose.objectives import Lesson, Objectives
from assistant.compose.settings import Settings
from assistant.compose.sources import Sources
from assistant.compose.stage import Stage
from assistant.compose.stored import FORMAT_VERSION, STAGES, Header, write_run
from lean_bridge.errors import MathesisError

_VALIDATION_SHARE, _VALIDATION_LIMITS = 0.01, (8, 256)
_CHECKPOINT_BYTES_EACH = 12  # a weight, and AdamW's two moments


def train(
    folder: Path,
    sources: Sources,
    corpus: Corpus,
    library: Library,
    split: Split,
    settings: Settings,
    device: str,
) -> Path:
    embedder = Embedder(settings.encoder, settings.tokens, device)
    model = Model(settings, embedder.width, device)
    if _CHECKPOINT_BYTES_EACH * sum(p.numel() for p in model.trained.parameters()) > MAX_BYTES:
        raise MathesisError("a checkpoint would be over 1 GiB; lower --rank, --layers or --width")
    contexts = Contexts(corpus, library, embedder, settings.threshold)
    training = lessons_of(split.past[: settings.examples], contexts, model)
    _centre(model, contexts)  # before any of the future is embedded
    shown = int(np.clip(_VALIDATION_SHARE * len(training), *_VALIDATION_LIMITS))
    validation = lessons_of(split.future[:shown], contexts, model)
    aligned = sum(bool(lesson.context.pairs) for lesson in training)
    say(f"{len(training)} examples on {device}, {aligned} of them with a formal graph")
    if library and not aligned:
        say("warning: no result is aligned; give a nearer --formal or a lower --threshold")
    fingerprints = embedder.fingerprint, model.decoder.fingerprint
    identity = settings.model_dump(mode="json") | {
        "format": FORMAT_VERSION,
        "models": list(fingerprints),
        "data": _digest(training, contexts),
    }
    for stage in _stages(folder, model, Objectives(model, contexts, training)):
        stage.run(training, validation, identity)
    header = Header(settings=settings, sources=sources.absolute(), fingerprints=fingerprints)
    arrays = {name: tensor.cpu().numpy() for name, tensor in model.trained.state_dict().items()}
    return write_run(folder, header, arrays)


def lessons_of(examples: Sequence[Example], contexts: Contexts, model: Model) -> list[Lesson]:
    around = contexts.around([(example.anchor, example.view) for example in examples])
    contexts.embed(example.target.paper for example in examples)
    return [
        Lesson(
            context,
            target,
            (model.prompt(context, contexts), model.decoder.target(target.text)),
            frozenset({target.paper, *contexts.corpus.cited_papers(target)}),
        )
        for context, target in zip(around, (each.target for each in examples), strict=True)
    ]


def _centre(model: Model, contexts: Contexts) -> None:
    if fusion := model.fusion:
        sides = (fusion.scientific, contexts.informal), (fusion.formal, contexts.formal)
        for encoder, vectors in sides:
            if vectors:
                encoder.centre.copy_(torch.from_numpy(np.mean(list(vectors.values()), 0)))


def _digest(lessons: Sequence[Lesson], contexts: Contexts) -> str:
    digest = hashlib.sha256()
    for lesson in lessons:
        texts = [contexts.corpus[name].text for name in lesson.context.scientific.nodes]
        texts += [contexts.library[name].text for name in lesson.context.formal.nodes]
        digest.update(repr((lesson.context, lesson.text, texts)).encode())
    return digest.hexdigest()


def _stages(folder: Path, model: Model, objectives: Objectives) -> list[Stage]:
    def group(parameters: Any, share: float, decay: float) -> dict[str, Any]:
        return {"params": list(parameters), "share": share, "weight_decay": decay}

    settings, decoder, stages = model.settings, model.decoder, []
    groups = [group(decoder.lora.parameters(), 1, 0.05)]
    if fusion := model.fusion:
        own = [group(fusion.parameters(), 1, 0.01)]
        epochs = settings.graph_epochs
        stages.append(Stage(folder / STAGES[0], fusion, own, objectives.graphs, epochs, settings))
        named = list(decoder.cross_attention.named_parameters())
        groups += [
            group(fusion.parameters(), 0.2, 0.01),  # It has had a stage of its own.
            group((each for name, each in named if not name.endswith("gate")), 2, 0.01),
            group((each for name, each in named if name.endswith("gate")), 2, 0),
        ]
    objective, epochs = objectives.generation, settings.epochs
    return [*stages, Stage(folder / STAGES[1], model.trained, groups, objective, epochs, settings)]
