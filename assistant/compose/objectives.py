"""What each stage minimises on a batch."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from assistant.compose import losses
from assistant.compose.batch import batch_of
from assistant.compose.contexts import Context, Contexts
from assistant.compose.corpus import Result
from assistant.compose.decoder import Tokens
from assistant.compose.model import Model

_NEGATIVES, _RIVALS_TRIED = 256, 16


@dataclass(frozen=True)
class Lesson:
    context: Context
    target: Result
    text: tuple[Tokens, Tokens]  # the prompt and the target
    related: frozenset[str]  # the target's paper, and those that it cites


class Objectives:
    """Negatives and mismatched graphs come from `training` alone."""

    def __init__(self, model: Model, contexts: Contexts, training: Sequence[Lesson]) -> None:
        self._model, self._contexts, self._training = model, contexts, training
        self._by_domain: dict[str, list[Lesson]] = {}
        for lesson in training:
            self._by_domain.setdefault(self._domain(lesson), []).append(lesson)

    def graphs(self, batch: Sequence[Lesson], chance: random.Random) -> dict[str, Tensor]:
        fusion, device = self._model.fusion, self._model.device
        assert fusion is not None
        scientific, formal = batch_of([each.context for each in batch], self._contexts, device)
        fused = fusion(scientific, formal)
        bank = [*batch, *chance.sample(self._training, min(_NEGATIVES, len(self._training)))]
        vectors = self._contexts.informal
        texts = np.array([[vectors[each.target.paper], vectors[each.target.id]] for each in bank])
        targets = fusion.scientific.spread(torch.from_numpy(texts).to(device)).flatten(1)
        unrelated = torch.tensor(
            [
                [each.related.isdisjoint(own.context.scientific.nodes) for each in bank]
                for own in batch
            ],
            device=device,
        )
        keys = fusion.scientific_key(fused.scientific), fusion.formal_key(fused.formal)
        pairs = [(row, *pair) for row, each in enumerate(batch) for pair in each.context.pairs]
        return {
            "link": losses.link(fused.scientific, scientific) + losses.link(fused.formal, formal),
            "align": losses.align(fusion.pooled(fused), fusion.target(targets), unrelated),
            "cross": losses.cross(*keys, formal.present, pairs),
        }

    def generation(self, batch: Sequence[Lesson], chance: random.Random) -> dict[str, Tensor]:
        own = self._surprise(batch, batch)
        if self._model.fusion is None:
            return {"generation": own.mean()}
        count = math.ceil(self._model.settings.margin_share * len(batch))
        drawn = {
            at: self._rival(batch[at], chance) for at in chance.sample(range(len(batch)), count)
        }
        rivals = {at: rival for at, rival in drawn.items() if rival}
        other = (
            self._surprise([batch[at] for at in rivals], list(rivals.values()))
            if rivals
            else own[:0]
        )
        return {"generation": own.mean(), "margin": losses.margin(own[list(rivals)], other)}

    def _surprise(self, texts: Sequence[Lesson], graphs: Sequence[Lesson]) -> Tensor:
        fused = self._model.fuse([each.context for each in graphs], self._contexts)
        return self._model.decoder.surprise([each.text for each in texts], fused)

    def _rival(self, lesson: Lesson, chance: random.Random) -> Lesson | None:
        """Another paper's graphs without the target, from the same domain if it has any."""
        paper_of = self._contexts.corpus.paper_of
        for lessons in (self._by_domain.get(self._domain(lesson), []), self._training):
            for other in chance.sample(lessons, min(_RIVALS_TRIED, len(lessons))):
                is_apart = paper_of(other.context.anchor) is not paper_of(lesson.context.anchor)
                if is_apart and lesson.target.id not in other.context.scientific.nodes:
                    return other
        return None

    def _domain(self, lesson: Lesson) -> str:
        return self._contexts.corpus.paper_of(lesson.context.anchor).domain
