"""What each stage minimises on a batch."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from assistant.compose import losses
from assistant.compose.anchors import AnchorGraphs
from assistant.compose.batch import batch_of
from assistant.compose.corpus import Result
from assistant.compose.decoder import Tokens
from assistant.compose.examples import Example
from assistant.compose.model import Model

_NEGATIVES, _MISMATCHES_TRIED = 256, 16


@dataclass(frozen=True)
class PreparedExample:
    graphs: AnchorGraphs
    target: Result
    text: tuple[Tokens, Tokens]  # the prompt and the target
    related: frozenset[str]  # the target's paper, and those that it cites
    domain: str  # of the anchor


def prepare(examples: Sequence[Example], model: Model) -> list[PreparedExample]:
    index, corpus = model.index, model.index.corpus
    around = index.around([(example.anchor, example.view) for example in examples])
    index.embed(example.target.paper for example in examples)
    return [
        PreparedExample(
            graphs,
            target,
            (model.prompt(graphs), model.decoder.target(target.text)),
            frozenset({target.paper, *corpus.cited_papers(target)}),
            corpus.paper_of(graphs.anchor).domain,
        )
        for graphs, target in zip(around, (each.target for each in examples), strict=True)
    ]


class Objectives:
    """Negatives and mismatched graphs come from `training` alone, drawn by the step's seed."""

    def __init__(self, model: Model, training: Sequence[PreparedExample]) -> None:
        self._model, self._training = model, training
        self._by_domain: dict[str, list[PreparedExample]] = {}
        for example in training:
            self._by_domain.setdefault(example.domain, []).append(example)

    def graphs(self, batch: Sequence[PreparedExample]) -> dict[str, Tensor]:
        fusion, index, device = self._model.fusion, self._model.index, self._model.device
        assert fusion is not None
        scientific, formal = batch_of([each.graphs for each in batch], index, device)
        fused, rng = fusion(scientific, formal), random.Random(torch.initial_seed())
        bank = [*batch, *rng.sample(self._training, min(_NEGATIVES, len(self._training)))]
        vectors = index.informal
        texts = np.array([[vectors[each.target.paper], vectors[each.target.id]] for each in bank])
        targets = fusion.target(fusion.scientific.spread(torch.tensor(texts).to(device)).flatten(1))
        nodes = (own.graphs.scientific.nodes for own in batch)
        unrelated = [[each.related.isdisjoint(seen) for each in bank] for seen in nodes]
        keys = fusion.scientific_key(fused.scientific), fusion.formal_key(fused.formal)
        pairs = [(row, *pair) for row, each in enumerate(batch) for pair in each.graphs.pairs]
        return {
            "link": losses.link(fused.scientific, scientific) + losses.link(fused.formal, formal),
            "align": losses.align(
                fusion.pooled(fused), targets, torch.tensor(unrelated).to(device)
            ),
            "cross": losses.cross(*keys, formal.present, pairs),
        }

    def generation(self, batch: Sequence[PreparedExample]) -> dict[str, Tensor]:
        model, rng = self._model, random.Random(torch.initial_seed())

        def loss(graphs: dict[int, AnchorGraphs]) -> Tensor:
            """Of those rows of the batch, each given those graphs."""
            fused = model.fuse(list(graphs.values()))
            return model.decoder.generation_loss([batch[at].text for at in graphs], fused)

        own = loss({at: each.graphs for at, each in enumerate(batch)})
        if model.fusion is None:
            return {"generation": own.mean()}
        rows = rng.sample(range(len(batch)), math.ceil(model.settings.margin_share * len(batch)))
        others = {at: graphs for at in rows if (graphs := self._mismatched(batch[at], rng))}
        margin = losses.margin(own[list(others)], loss(others) if others else own[:0])
        return {"generation": own.mean(), "margin": margin}

    def _mismatched(self, example: PreparedExample, rng: random.Random) -> AnchorGraphs | None:
        """Another paper's graphs without the target, from the same domain if it has any."""
        paper_of = self._model.index.corpus.paper_of
        for pool in (self._by_domain.get(example.domain, []), self._training):
            for other in rng.sample(pool, min(_MISMATCHES_TRIED, len(pool))):
                is_apart = paper_of(other.graphs.anchor) is not paper_of(example.graphs.anchor)
                if is_apart and example.target.id not in other.graphs.scientific.nodes:
                    return other.graphs
        return None
