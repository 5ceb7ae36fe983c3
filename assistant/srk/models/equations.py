"""Moves a point exactly onto the equality constraints.

Each equation gets one way to move the point, and is solved along it with the earlier equations
kept true. It is treated as a black box: a quadratic or a quotient of linear terms is fitted through
three values, and a root counts only if it checks exactly.
"""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from assistant.algebra.sorts import FIELDS, INTEGERS
from assistant.algebra.surd import Surd, square_root
from assistant.algebra.values import Point, UndecidedError, Value
from assistant.srk.models.constraints import Constraints
from assistant.srk.models.energy import comparison
from lean_bridge.hypergraph.graph import EntityId

MAX_EQUATIONS = 4  # the work grows fourfold with each

Move = Callable[[Point, Value], None]


class Equations:
    def __init__(self, constraints: Constraints, rng: random.Random) -> None:
        self._constraints, self._rng = constraints, rng
        self._anchor: Point | None = None  # a rational point on all of them
        evaluator = constraints.evaluator
        defined = [{d.variable, d.body} for d in constraints.definitions.values()]
        self._sides = [
            found[1:]
            for condition in constraints.conditions
            if (found := comparison(evaluator, condition))
            and found.symbol == "="
            and set(found[1:]) not in defined
        ][:MAX_EQUATIONS]
        self._movable = {sides: self._numbers_in(sides) for sides in self._sides}

    def solved(self, start: Point, irrational: bool) -> Point | None:
        """One random try at a model on the equations that differs little from `start`."""
        order = self._rng.sample(self._sides, len(self._sides))
        plan: list[tuple[tuple[EntityId, ...], Move, Value]] = []
        taken: set[EntityId] = set()
        for sides in order:
            if free := [v for v in self._movable[sides] if v not in taken]:
                taken.add(variable := self._rng.choice(free))
                plan.append((sides, partial(self._assign, variable), start[variable]))
        if not plan:
            return None
        if self._anchor and self._rng.random() < 0.3:
            plan[-1] = (plan[-1][0], partial(self._along_chord, self._anchor, start), 1)
        point = dict(start)
        with contextlib.suppress(ArithmeticError):
            self._solve(plan, point)
            if not all(self._fits(v, point[v]) for v in self._constraints.reals):
                return None
            if not any(isinstance(value, Surd) for value in point.values()):
                self._anchor = dict(point)
            elif not irrational:
                return None
            return point if self._constraints.accepts(point) else None
        return None

    def _numbers_in(self, sides: Sequence[EntityId]) -> list[EntityId]:
        graph = self._constraints.evaluator.graph
        seen = set(graph.visible(*sides))
        for definition in reversed(self._constraints.definitions.values()):
            if definition.variable in seen:
                seen.update(graph.visible(definition.body))
        unknowns = self._constraints.unknowns.items()
        return [v for v, sort in unknowns if v in seen and sort.name in (*INTEGERS, *FIELDS)]

    def _fits(self, variable: EntityId, value: Value) -> bool:
        name = self._constraints.unknowns[variable].name
        return not (name == "NNReal" and value < 0) and (name == "Real" or type(value) is not Surd)

    def _assign(self, variable: EntityId, point: Point, value: Value) -> None:
        name = self._constraints.unknowns[variable].name
        if name in INTEGERS:
            if isinstance(value, Surd) or value.denominator != 1 or (name == "Nat" and value < 0):
                raise UndecidedError("a root is outside the type")
            value = int(value)
        point[variable] = value

    def _along_chord(self, anchor: Point, towards: Point, point: Point, share: Value) -> None:
        """A line through one rational point of a quadric meets it again at a rational point."""
        for variable in self._constraints.reals:
            point[variable] = anchor[variable] + share * (towards[variable] - anchor[variable])

    def _solve(self, plan: list[tuple[tuple[EntityId, ...], Move, Value]], point: Point) -> None:
        if not plan:
            self._constraints.settle(point)
            return
        *earlier, (sides, move, near) = plan
        left, right = map(self._constraints.evaluator.compile, sides)

        def gap(value: Value) -> Value:
            self._constraints.evaluator.poll()
            move(point, value)
            self._solve(earlier, point)
            return left(point) - right(point) + Fraction()

        for root in sorted(_roots(gap, Fraction(near)), key=lambda r: abs(float(r - near))):
            with contextlib.suppress(UndecidedError):
                if not gap(root):
                    return
        raise UndecidedError("no root was found")


def _roots(gap: Callable[[Value], Value], near: Fraction) -> Iterator[Value]:
    # The samples avoid zero, where Lean's division hides a pole.
    middle = near + 1 if near > 0 else near - 2 if near < 0 else Fraction(2)
    before, at, after = gap(middle - 1), gap(middle), gap(middle + 1)
    curve, slope = (before + after) / 2 - at, (after - before) / 2
    if not curve:
        yield middle - at / slope if slope else near
        return
    if pole_free := at * (before + after) - 2 * before * after:
        yield middle - at * (after - before) / pole_free
    if (discriminant := slope * slope - 4 * curve * at) >= 0:
        with contextlib.suppress(UndecidedError):
            root = square_root(discriminant)
            yield from (middle + (sign * root - slope) / (2 * curve) for sign in (1, -1))
