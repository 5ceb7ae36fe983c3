"""Points in floating point at which the hypotheses hold. They only say what is worth proving."""

import contextlib
import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from scipy.optimize import minimize

from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import Term
from assistant.algebra.values import Point, Value
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.workspace import Workspace
from assistant.srk.models.descent import minimise

MAX_UNKNOWNS = 14
POINTS, DRAWS, DESCENTS = 14, 60, 4
_SIMPLE = (0, 1, 1, 2, 3, 4, 5, 7, 12, -1, -2, -5)
_FRACTIONS = (0.5, 0.25, 0.75, 1.5, 0.1, -0.5)
_MARGIN, _CORNERS = 1e-3, 6


def _sharpened(claim: Term) -> Term:
    a, b = claim.args
    return a + 1 <= b if claim.head == "<" and a.sort in INTEGERS else claim


def _is_smooth(claim: Term) -> bool:
    rough = ("%", "Nat.gcd", "Nat.lcm", "Finset.card", "Nat.factorial", "∑", "∏", "Nat.sqrt")
    return not any(term.head in rough and term.free for term in claim.subterms())


class Samples:
    def __init__(
        self, workspace: Workspace, claims: Sequence[Term] | None, earlier: "Samples | None" = None
    ) -> None:
        """There are no points if `claims` is None."""
        self.floats, self._poll = Floats.of(workspace), workspace.remaining
        self._claims, self._rng = claims or [], random.Random(0)
        self.unknowns = self.floats.unknowns(self._claims)
        self.points: list[Point] = []
        if claims is not None and len(self.unknowns) <= MAX_UNKNOWNS:
            self.points = [p for p in (earlier.points if earlier else ()) if self._accepts(p)]
            if len(self.points) < 3:
                self.points += islice(self._models(), POINTS)

    def values(self, term: Term) -> list[float]:
        self._cover(term)
        return [v for point in self.points if (v := self.floats.at(term, point)) is not None]

    def confirm(self, claim: Term) -> bool:
        """Whether it holds at some point and fails at none."""
        return self._truths(claim) - {None} == {True}

    def refute(self, claim: Term) -> bool:
        return self.can_judge(claim) and False in self._truths(claim)

    def can_judge(self, claim: Term) -> bool:
        """A sum of unknown terms is free here, though what is known of its terms bounds it."""
        return not any(unknown.height for unknown in self.floats.unknowns([claim]))

    def _truths(self, claim: Term) -> set[bool | None]:
        self._cover(claim)
        noise = 1e-10 if claim.head in "<≠" else 1e-6
        return {
            self.floats.holds(claim, point, noise)
            for point in (self.points if claim.free else [{}])
        }

    def disprove(self, claim: Term) -> bool:
        """As `refute`, but not by the values of terms that some law may yet tie together."""
        unknowns = self.floats.unknowns([claim, *self._claims] if claim.free else [claim])
        return all(unknown.head == "var" for unknown in unknowns) and self.refute(claim)

    def tightest(self, claim: Term) -> Point | None:
        """Where a comparison comes nearest to failing. A symmetric start is tried first."""
        unknowns = self.floats.unknowns([claim, *self._claims])
        self._cover(claim)
        best, least = None, math.inf
        for start in [dict.fromkeys((u.id for u in unknowns), 1), *self.points[-2:]]:
            if self.points and (point := self._minimise(claim, start, unknowns)):
                slack = abs(self.floats.slack(claim, point) or 0)
                if slack < least - 1e-7 and self._accepts(point, 1e-5):
                    best, least = point, slack
            if least < 1e-8:
                break
        return best

    def _minimise(self, claim: Term, start: Point, unknowns: Sequence[Term]) -> Point | None:
        moved = [unknown.id for unknown in unknowns if unknown.sort not in INTEGERS]

        def gaps(claims: list[Term], vector: Any) -> list[float]:
            self._poll()
            point = start | dict(zip(moved, vector.tolist(), strict=True))
            return [
                self.floats.at(c.args[1], point) - self.floats.at(c.args[0], point) for c in claims
            ]

        def slack(vector: Any) -> float:
            return (
                self.floats.slack(claim, start | dict(zip(moved, vector.tolist(), strict=True)))
                or 0
            )

        varying = [c for c in self._claims if any(u.id in moved for u in self.floats.unknowns([c]))]
        kinds = {
            "eq": [c for c in varying if c.head == "="],
            "ineq": [c for c in varying if c.head in "≤<"],
        }
        if len(kinds["eq"]) >= len(moved):  # SLSQP would print complaints, with no room to move.
            return self.descend(start, unknowns) if moved else start
        constraints = [{"type": k, "fun": partial(gaps, some)} for k, some in kinds.items() if some]
        with contextlib.suppress(ArithmeticError, TypeError, ValueError, KeyError):
            options = {"ftol": 1e-15, "maxiter": 60}
            first = [float(start[unknown]) for unknown in moved]
            found = minimize(slack, first, method="SLSQP", constraints=constraints, options=options)
            return start | dict(zip(moved, found.x.tolist(), strict=True))
        return None

    def descend(self, start: Point, unknowns: Sequence[Term], relax: bool = False) -> Point | None:
        """Towards the claims. Integers stay as they are, unless `relax` makes them reals."""
        moved = [u for u in unknowns if relax or u.sort not in INTEGERS]

        def place(vector: list[float]) -> Point:
            pairs = zip(moved, vector, strict=True)
            return start | {u.id: abs(x) if u.sort == "Nat" else x for u, x in pairs}

        def residuals(vector: list[float]) -> list[float]:
            self._poll()
            point = place(vector)
            return [self._residual(claim, point) for claim in self._claims]

        with contextlib.suppress(ArithmeticError, TypeError, ValueError, KeyError):
            return place(minimise(residuals, [float(start[u.id]) for u in moved])[0])
        return None

    def is_feasible(self, claims: Sequence[Term], start: Point) -> bool:
        """Whether descent finds a point for the claims, with the integers relaxed to reals."""
        self._claims = [
            _sharpened(claim) for claim in claims if claim.head != "≠" and _is_smooth(claim)
        ]
        unknowns = self.floats.unknowns(self._claims)
        size = max(map(abs, start.values()), default=1)
        for value in (1, size, 3, -1)[: 1 if len(unknowns) == 1 else 4]:
            near = self.descend(
                dict.fromkeys((u.id for u in unknowns), value) | start, unknowns, relax=True
            )
            if near and self._accepts(near, 1e-7):
                return True
        return False

    def draw(self, unknown: Term, signed: bool = True) -> Value:
        rng, is_whole = self._rng, unknown.sort in INTEGERS
        value = rng.choice(_SIMPLE if is_whole else (*_SIMPLE, *_FRACTIONS))
        if rng.random() < (0.15 if is_whole else 0.6):
            value = value * rng.randint(2, 9) if is_whole else value * rng.uniform(0, 2)
        value = value if signed and unknown.sort != "Nat" else abs(value)
        return value if is_whole else float(value)

    def _cover(self, term: Term) -> None:
        """An unknown that no hypothesis mentions may have any value."""
        for unknown in self.floats.unknowns([term]) if self.points else ():
            for count, point in enumerate(self.points):
                if unknown.id not in point:
                    point[unknown.id] = self.draw(unknown) * (count != 1)

    def _models(self) -> Iterator[Point]:
        found = 0
        for count in range(DRAWS + DESCENTS):
            point: Point | None = {u.id: self.draw(u, count % 2 == 1) for u in self.unknowns}
            if point and count < _CORNERS:  # where a strict inequality is likeliest to fail
                values = ((count % 2,), (0, 1, 2))[count > 1]
                point = {
                    u.id: (int if u.sort in INTEGERS else float)(self._rng.choice(values))
                    for u in self.unknowns
                }
            if point and count >= DRAWS and found < 3:
                near = self.descend(point, self.unknowns, relax=True) or point
                whole = {u.id: round(near[u.id]) for u in self.unknowns if u.sort in INTEGERS}
                point = self.descend(near | whole, self.unknowns) if whole else near
            if point is not None and self._accepts(point):
                found += 1
                yield point

    def _accepts(self, point: Point, noise: float = 1e-9) -> bool:
        loose = noise > 1e-6
        claims = (
            c.table.claim("≤", *c.args) if loose and c.head == "<" else c for c in self._claims
        )
        return all(self.floats.holds(claim, point, noise) for claim in claims)

    def _residual(self, claim: Term, point: Point) -> float:
        left, right = (self.floats.at(side, point) for side in claim.args)
        gap = float(left - right) + (claim.head == "<" and claim.args[0].sort in INTEGERS)
        if claim.head == "≠":
            return max(_MARGIN - abs(gap), 0)
        return gap if claim.head == "=" else max(gap + _MARGIN * (claim.head == "<"), 0)
