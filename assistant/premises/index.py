"""Finds the lemmas that could fit a goal, by pattern and by rare symbols.

Patterns are discrimination-tree paths of fixed width (see `Mathesis/Premise/Pattern.lean`), sorted
by role and head symbol, so a look-up is a slice and a few array comparisons. What matches is
ranked: a lemma gains by a specific pattern and by sharing rare symbols with the goal, and loses by
each rare symbol that the goal lacks.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.premises.block import Block
from assistant.premises.hit import Hit, Use
from lean_bridge.protocol import GoalPatterns

QUOTAS = {Use.APPLY: 32, Use.REWRITE: 48, Use.REWRITE_BACK: 16, Use.FORWARD: 16, Use.HINT: 16}

_CONCLUSION, _LEFT_SIDE, _RIGHT_SIDE, _HYPOTHESIS, _SUBTERM = range(5)
_MATCHED_BY = {
    _CONCLUSION: ((_CONCLUSION, Use.APPLY),),
    _HYPOTHESIS: ((_HYPOTHESIS, Use.FORWARD),),
    _SUBTERM: ((_LEFT_SIDE, Use.REWRITE), (_RIGHT_SIDE, Use.REWRITE_BACK)),
}
_ROLE, _CARRIER, _HEAD, _FIRST_ARGUMENT, _SECOND_ARGUMENT = range(5)
_MAX_GOAL_PATTERNS, _REMEMBERED_PATTERNS = 40, 512
_COMMON_SHARE = 0.05  # A symbol in more lemmas than this says nothing.
_SHARED_WEIGHT, _MISSING_WEIGHT, _IN_TARGET_BONUS = 0.4, 0.6, 1.0

Scores = NDArray[np.float32]
Indices = NDArray[np.intp]


class _Matches(NamedTuple):
    place: int | None
    lemmas: Indices
    scores: Scores


class PremiseIndex:
    def __init__(
        self,
        blocks: Sequence[Block],
        nearness: Sequence[float],
        library: "PremiseIndex | None" = None,
    ) -> None:
        """`nearness` is a bonus per block. A small index takes rarity from its `library`."""
        self._names = b"".join(block.names for block in blocks).split(b"\0")[:-1]
        self._traits = np.concatenate([block.traits for block in blocks])
        self._remembered: dict[object, tuple[Indices, NDArray[np.uint8]]] = {}
        lemmas = np.arange(len(self))
        self._sort_patterns(np.concatenate([block.patterns for block in blocks]), lemmas)

        symbols = np.concatenate([block.symbols for block in blocks])
        order = np.argsort(symbols)
        self._symbols = symbols[order]
        self._symbol_owners = np.repeat(lemmas, self._traits["symbols"])[order]
        self._library = library or self
        distinct, counts = np.unique(self._symbols, return_counts=True)
        weights = np.repeat(self._library.rarity(distinct), counts)
        total = np.bincount(self._symbol_owners, weights, minlength=len(self))
        bonus = np.repeat(nearness, [len(block.traits) for block in blocks])
        self._base_score = (bonus - _MISSING_WEIGHT * total).astype(np.float32)

    def __len__(self) -> int:
        return len(self._names)

    def _sort_patterns(self, patterns: NDArray[np.uint16], lemmas: Indices) -> None:
        keys = patterns[:, _ROLE].astype(np.uint32) << 16 | patterns[:, _HEAD]
        order = np.argsort(keys)
        self._keys = keys[order]
        self._patterns = patterns[order]
        self._pattern_owners = np.repeat(lemmas, self._traits["patterns"])[order]
        self._specificity = np.count_nonzero(self._patterns[:, _CARRIER:], axis=1).astype(np.uint8)
        self._sieves = {
            column: np.ascontiguousarray(self._patterns[:, column])
            for column in (_CARRIER, _FIRST_ARGUMENT, _SECOND_ARGUMENT)
        }

    def _postings(self, symbols: NDArray[np.uint32]) -> tuple[Indices, Indices]:
        return self._symbols.searchsorted(symbols), self._symbols.searchsorted(symbols, "right")

    def rarity(self, symbols: NDArray[np.uint32]) -> Scores:
        starts, stops = self._postings(symbols)
        share = (stops - starts + 1) / (len(self) + 1000)
        return np.maximum(0, np.log(_COMMON_SHARE / share)).astype(np.float32)

    def search(self, goal: GoalPatterns) -> list[Hit]:
        symbols = np.array(goal.symbols, np.uint32)
        shared = np.zeros(len(self), np.float32)
        rarities = self._library.rarity(symbols)
        for start, stop, rarity in zip(*self._postings(symbols), rarities, strict=True):
            if rarity:
                shared[self._symbol_owners[start:stop]] += rarity
        relevance = self._base_score + np.float32(_SHARED_WEIGHT + _MISSING_WEIGHT) * shared

        related = np.flatnonzero(shared)
        found: dict[Use, list[_Matches]] = {use: [] for use in QUOTAS}
        found[Use.HINT].append(_Matches(None, related, relevance[related]))
        for place, pattern in _distinct(goal):
            for role, use in _MATCHED_BY[pattern[_ROLE]]:
                owners, specificity = self._fitting(role, pattern)
                if len(owners):
                    bonus = np.float32(_IN_TARGET_BONUS * (place is None))
                    scores = relevance[owners] + specificity + bonus
                    found[use].append(_Matches(place, owners, scores))
        return [
            hit for use, matches in found.items() if matches for hit in self._best(use, matches)
        ]

    def _fitting(self, role: int, pattern: tuple[int, ...]) -> tuple[Indices, NDArray[np.uint8]]:
        """Remembered, since the goals of one proof share most of their subterms."""
        if (known := self._remembered.get((role, pattern))) is None:
            if len(self._remembered) >= _REMEMBERED_PATTERNS:
                self._remembered.clear()
            rows = self._matching(role, pattern)
            known = self._pattern_owners[rows], self._specificity[rows]
            self._remembered[role, pattern] = known
        return known

    def _matching(self, role: int, pattern: Sequence[int]) -> Indices:
        key = role << 16 | pattern[_HEAD]
        start, stop = self._keys.searchsorted(np.array([key, key + 1], np.uint32))
        if start == stop:
            return np.empty(0, np.intp)
        fits = np.ones(stop - start, bool)
        for column, sieve in self._sieves.items():
            fits &= (sieve[start:stop] == 0) | (sieve[start:stop] == pattern[column])
        rows: Indices = start + np.flatnonzero(fits)
        deep = self._patterns[rows, _SECOND_ARGUMENT + 1 :]
        wanted = np.array(pattern[_SECOND_ARGUMENT + 1 :], np.uint16)
        return rows.compress(((deep == 0) | (deep == wanted)).all(axis=1))

    def _best(self, use: Use, matches: list[_Matches]) -> list[Hit]:
        """Each lemma once, at the place where it fits best."""
        lemmas = np.concatenate([match.lemmas for match in matches])
        scores = np.concatenate([match.scores for match in matches])
        origins = np.repeat(np.arange(len(matches)), [len(match.lemmas) for match in matches])
        enough = QUOTAS[use] * len(matches)  # even if every pattern finds the same lemmas
        rows = np.arange(len(scores))
        if len(rows) > enough:
            rows = np.argpartition(scores, -enough)[-enough:]
        rows = rows[np.lexsort((origins[rows], lemmas[rows], -scores[rows]))]
        rows = rows[np.sort(np.unique(lemmas[rows], return_index=True)[1])[: QUOTAS[use]]]
        traits = self._traits[lemmas[rows]].tolist()
        columns = (column[rows].tolist() for column in (lemmas, origins, scores))
        return [
            Hit(self._names[lemma].decode(), use, matches[origin].place, score, *own[2:])
            for own, lemma, origin, score in zip(traits, *columns, strict=True)
        ]


def _distinct(goal: GoalPatterns) -> list[tuple[int | None, tuple[int, ...]]]:
    """The target's patterns come first, and then those of the newest hypotheses."""
    ordered = sorted(goal.patterns, key=lambda item: (item[0] is not None, -(item[0] or 0)))
    places: dict[tuple[int, ...], int | None] = {}
    for place, pattern in ordered:
        places.setdefault(tuple(pattern), place)
    return [(place, pattern) for pattern, place in places.items()][:_MAX_GOAL_PATTERNS]
