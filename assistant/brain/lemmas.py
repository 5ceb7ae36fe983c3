"""A lemma as words, which depend on it alone, and as traits, which say how it fits one goal."""

from collections.abc import Sequence
from functools import lru_cache
from math import log1p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.brain.ranker import DEFINITION, PremiseMatch
from assistant.brain.view import GoalView, symbol
from assistant.brain.words import lemma_word, words
from assistant.premises.names import parts
from assistant.srk.engine import Witness
from lean_bridge.projects.modules import user_name
from lean_bridge.protocol import Signature

USES = ("apply", "rewrite", "rewrite_back", "forward", "hint", DEFINITION)
LEMMA_WORDS = 24
_FIT_TRAITS, _WITNESS_TRAITS, _STANDING_TRAITS = 33, 4, 2  # in this order
TRAITS = _FIT_TRAITS + _WITNESS_TRAITS + _STANDING_TRAITS
_REGION_WORDS = (("head", 1), ("left", 4), ("right", 4), ("given", 3), ("over", 3))


class _LemmaSymbols(NamedTuple):
    words: tuple[int, ...]
    firsts: tuple[str, ...]  # of each region
    regions: tuple[frozenset[str], ...]
    symbols: frozenset[str]
    parts: frozenset[str]


@lru_cache(2**14)
def _read(signature: Signature) -> _LemmaSymbols:
    regions = (*signature.regions, *[()] * len(_REGION_WORDS))[: len(_REGION_WORDS)]
    found = [lemma_word(signature.name), *words("lemma part", parts(signature.name), 6)]
    found += words("lemma", (f"{signature.kind} {signature.simp}", f"{signature.arity}"), 2)
    for (role, width), region in zip(_REGION_WORDS, regions, strict=True):
        found += words(role, map(user_name, region), width)
    return _LemmaSymbols(
        tuple(found),
        tuple(region[0] if region else "<variable>" for region in regions),
        tuple(map(frozenset, regions)),
        frozenset().union(*regions),
        frozenset(parts(signature.name)),
    )


def witness_traits(witness: Witness) -> list[float]:
    own = [1.0, min(witness.weight, 4.0), witness.closes, witness.lossless]
    return [0.0] * _FIT_TRAITS + own + [0.0] * _STANDING_TRAITS


def with_every_trait(table: NDArray[Any]) -> NDArray[Any]:
    """A stored table with a column for each trait. One that it lacks gets zeros."""
    return np.pad(table, ((0, 0), (0, max(0, TRAITS - table.shape[1]))))


def without_unlearnt_traits(table: NDArray[Any]) -> NDArray[Any]:
    """Undoes `with_every_trait`, so that weights that have not changed keep their checksum."""
    last = np.flatnonzero(table.any(axis=0)).max(initial=0)
    return np.ascontiguousarray(table[:, : last + 1])


class LemmaFeatures:
    """The goal's side of the comparison. `matches` have the likeliest first."""

    def __init__(self, view: GoalView, matches: Sequence[PremiseMatch]) -> None:
        graph = view.graph
        named = {entity: symbol(graph, entity) for entity in view.entities}
        self._target = {named[e] for e in view.in_target & named.keys() if named[e][:1] != "<"}
        self._all = {*named.values(), *(graph.head(graph.type_of(e)) for e in named)}
        self._parts = {part for name in self._all for part in parts(name)}
        self._target_parts = {part for name in self._target for part in parts(name)}
        sides = graph.arguments(graph.target) or (graph.target,)
        self._firsts = [symbol(graph, entity) for entity in (graph.target, sides[0], sides[-1])]
        self._fact_heads = set(map(graph.head, graph.facts))
        names = dict.fromkeys(match.signature.name for match in matches)
        self._standings = {name: standing for standing, name in enumerate(names)}
        self._best_score = max((match.score for match in matches), default=0.0)
        lines = sorted({m.signature.line for m in matches if m.signature.line}, reverse=True)
        self._ages = {line: age for age, line in enumerate(lines)}
        self._overlaps: dict[frozenset[str], tuple[float, float]] = {}
        self._last_line = lines[0] if lines else 0

    def read(
        self, matches: Sequence[PremiseMatch], rank: int
    ) -> tuple[tuple[int, ...], list[float]]:
        """A lemma's words and traits. `matches` are its own, the best first."""
        signature, _, place, score = matches[0]
        lemma = _read(signature)
        uses = [match.use for match in matches]
        found: list[float] = [use in uses for use in USES]
        lag = max(score - self._best_score, -30.0)
        found += (max(-3.0, min(score / 10, 5.0)), lag / 10, log1p(rank) / 3, place is not None)
        for region in lemma.regions[1:]:
            found += self._overlaps.get(region) or self._overlap(region)
        head, left, right, given, _ = lemma.firsts
        our_head, our_left, our_right = self._firsts
        found += (
            head == our_head,
            left == our_left,
            right == our_right,
            left == our_right,
            right == our_left,
            given in self._fact_heads,
            len(lemma.symbols & self._target) / (len(self._target) or 1),
            len(lemma.parts & self._target_parts) / (len(lemma.parts) or 1),
            log1p(len(lemma.parts - self._parts)),
            signature.simp,
            signature.name in self._target,
            min(signature.arity, 8) / 4,
        )
        if line := signature.line:
            found += (1.0, 1 / (1 + self._ages[line]), 1 / (1 + (self._last_line - line) / 30))
        found += [0.0] * (_FIT_TRAITS + _WITNESS_TRAITS - len(found))
        standing = self._standings[signature.name]
        return lemma.words, [*found, 3 - log1p(standing), 8 / (4 + standing)]

    def _overlap(self, region: frozenset[str]) -> tuple[float, float]:
        """Remembered, since many lemmas have the same symbols in a region."""
        found = len(region & self._target) / (len(region) or 1), log1p(len(region - self._all))
        self._overlaps[region] = found
        return found
