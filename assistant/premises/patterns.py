"""Finds the lemmas that have a pattern which matches one of a goal's.

Patterns are discrimination-tree paths of fixed width (see `Mathesis/Premise/Pattern.lean`), sorted
by role and head symbol, so a look-up is a slice and a few array comparisons.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.premises.hit import Use
from lean_bridge.protocol import GoalPatterns

Indices = NDArray[np.intp]

IN_TARGET = -1
FITTING_USES = tuple(use for use in Use if use is not Use.HINT)

_CONCLUSION, _LEFT, _RIGHT, _HYPOTHESIS, _SUBTERM, _ELIMINATOR, _FORMS, _ELEMENT = range(8)
_MATCHED_BY = {
    _CONCLUSION: ((_CONCLUSION, Use.APPLY),),
    _HYPOTHESIS: ((_HYPOTHESIS, Use.FORWARD),),
    _SUBTERM: ((_LEFT, Use.REWRITE), (_RIGHT, Use.REWRITE_BACK)),
    _ELEMENT: ((_ELIMINATOR, Use.INDUCTION), (_FORMS, Use.FORMS)),
}
_ROLE, _CARRIER, _HEAD, _FIRST_ARGUMENT, _SECOND_ARGUMENT = range(5)
_MAX_GOAL_PATTERNS, _REMEMBERED_PATTERNS = 48, 512


class Fits(NamedTuple):
    """Lemmas in order, each once, at the place where it fits best."""

    lemmas: Indices
    specificity: Indices  # one more in the target
    places: Indices


class PatternTable:
    def __init__(self, patterns: NDArray[np.uint16], owners: Indices) -> None:
        keys = patterns[:, _ROLE].astype(np.uint32) << 16 | patterns[:, _HEAD]
        order = np.argsort(keys)
        self._keys, self._patterns, self._owners = keys[order], patterns[order], owners[order]
        self._specificity = np.count_nonzero(self._patterns[:, _CARRIER:], axis=1)
        self._sieves = {
            column: np.ascontiguousarray(self._patterns[:, column])
            for column in (_CARRIER, _FIRST_ARGUMENT, _SECOND_ARGUMENT)
        }
        self._remembered: dict[object, Indices] = {}

    def fits(self, goal: GoalPatterns) -> dict[Use, Fits]:
        found: dict[Use, list[tuple[int, Indices]]] = {}
        for place, pattern in _distinct(goal):
            for role, use in _MATCHED_BY[pattern[_ROLE]]:
                if len(rows := self._rows(role, pattern)):
                    found.setdefault(use, []).append((place, rows))
        return {use: self._best(matches) for use, matches in found.items()}

    def _best(self, matches: list[tuple[int, Indices]]) -> Fits:
        rows = np.concatenate([rows for _, rows in matches])
        places = np.repeat([place for place, _ in matches], [len(rows) for _, rows in matches])
        lemmas, specificity = self._owners[rows], self._specificity[rows] + (places == IN_TARGET)
        order = np.argsort(lemmas * 32 - specificity, kind="stable")
        firsts = order[np.diff(lemmas[order], prepend=-1) != 0]
        return Fits(lemmas[firsts], specificity[firsts], places[firsts])

    def _rows(self, role: int, pattern: tuple[int, ...]) -> Indices:
        """Remembered, since the goals of one proof share most of their subterms."""
        if (known := self._remembered.get((role, pattern))) is None:
            if len(self._remembered) >= _REMEMBERED_PATTERNS:
                self._remembered.clear()
            known = self._remembered[role, pattern] = self._matching(role, pattern)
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


def _distinct(goal: GoalPatterns) -> list[tuple[int, tuple[int, ...]]]:
    """The target's patterns come first, and then those of the newest locals."""
    ordered = sorted(goal.patterns, key=lambda item: (item[0] is not None, -(item[0] or 0)))
    places: dict[tuple[int, ...], int] = {}
    for place, pattern in ordered:
        places.setdefault(tuple(pattern), IN_TARGET if place is None else place)
    return [(place, pattern) for pattern, place in places.items()][:_MAX_GOAL_PATTERNS]
