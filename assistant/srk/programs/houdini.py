"""Chooses an invariant among candidates that hold at every state which the program reaches.

Houdini drops each candidate that a step can break, until the rest are inductive together. Of those,
a few are then picked that are still inductive, and rule out each state from which the statement
fails. All of this is judged on runs, so Lean must still prove it.
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from assistant.srk.programs.candidates import Candidate, Rows, rows_where
from lean_bridge.protocol import Row

_MAX_CONJUNCTS, _MAX_ADDED = 8, 3


class Runs:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._all = (1 << len(rows)) - 1
        self._bad = rows_where(not row.is_good and not row.is_reached for row in rows)
        strays = ((at, row.caller) for at, row in enumerate(rows) if not row.is_reached)
        self._steps = [(caller, at) for at, caller in strays if caller is not None]

    def energy(self, invariant: Sequence[Candidate]) -> float:
        """The share of the states that break it, or from which the statement fails."""
        return self._violations(invariant).bit_count() / self._all.bit_count()

    def inductive(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        kept = list(candidates)
        while True:
            inside = self._inside(kept)
            after = sum(1 << at for caller, at in self._steps if inside >> caller & 1)
            if len(unbroken := [c for c in kept if not after & ~c.rows]) == len(kept):
                return kept
            kept = unbroken

    def sufficient(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """As few as a greedy cover finds. If none will do, it has the least energy found."""
        chosen: list[Candidate] = []
        while (wrong := self._violations(chosen)) and candidates and len(chosen) < _MAX_CONJUNCTS:
            best = max(candidates, key=lambda c: (wrong & ~c.rows).bit_count() / c.cost)
            if not wrong & ~best.rows:
                break
            chosen.append(best)
        for candidate in sorted(chosen, key=lambda c: -c.cost):
            fewer = [other for other in chosen if other is not candidate]
            if self.energy(fewer) <= self.energy(chosen):
                chosen = fewer
        return chosen

    def strengthened(
        self, invariant: Sequence[Candidate], candidates: Sequence[Candidate]
    ) -> list[Candidate]:
        """With the first few candidates that can fail, and that keep it inductive."""
        chosen = list(invariant)
        for candidate in candidates:
            is_new = all(
                candidate.rows != known for known in (self._all, *(c.rows for c in chosen))
            )
            has_room = len(chosen) < len(invariant) + _MAX_ADDED
            if is_new and has_room and self.energy([*chosen, candidate]) <= self.energy(chosen):
                chosen.append(candidate)
        return chosen

    def _inside(self, invariant: Sequence[Candidate]) -> Rows:
        return reduce(and_, (candidate.rows for candidate in invariant), self._all)

    def _violations(self, invariant: Sequence[Candidate]) -> Rows:
        inside = self._inside(invariant)
        leaving = {caller for caller, at in self._steps if not inside >> at & 1}
        return inside & (self._bad | sum(1 << caller for caller in leaving))
