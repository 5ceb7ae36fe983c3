"""Where integer variables can lie: as the hypotheses state it, and as a scan suggests."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from assistant.algebra.expression import carrier, relation
from assistant.srk.arithmetic.problem import Problem
from lean_bridge.hypergraph.graph import EntityId

SCAN_WIDTHS = {1: 1200, 2: 100, 3: 20}  # by the number of variables
_POINTS_PER_POLL = 20  # A budget of steps charges for each poll.
_MAX_BOUND = 10**300  # It must mix with the floats that stand for no bound.


class Range(NamedTuple):
    low: float  # an integer, or infinite
    high: float

    @property
    def size(self) -> float:
        return self.high - self.low + 1


Box = dict[EntityId, Range]


def stated_range(problem: Problem, variable: EntityId) -> Range:
    low, high = 0 if carrier(problem.graph, variable) == "Nat" else -math.inf, math.inf
    for _, fact in problem.facts:
        if (found := relation(problem.graph, fact)) and found.symbol != "≠":
            values = map(problem.at, found[1:])
            left, right = (None if abs(value or 0) > _MAX_BOUND else value for value in values)
            strict, equal = found.symbol == "<", found.symbol == "="
            if found.left == variable and right is not None:
                low, high = max(low, right) if equal else low, min(high, right - strict)
            elif found.right == variable and left is not None:
                low, high = max(low, left + strict), min(high, left) if equal else high
    return Range(low, high)


def scanned_ranges(problem: Problem, stated: Box, facts: list[EntityId]) -> list[Box]:
    """Boxes that hold the solutions, the easiest to prove first.

    `nlinarith` cannot see that a solution is missing between two integers. So the first box comes
    from reading an equation `… = number` as `≤`, and only the second fits the solutions tightly.
    """
    graph, at = problem.graph, problem.at
    width, axes = SCAN_WIDTHS[len(stated)], []
    for low, high in stated.values():
        start = int(low if math.isfinite(low) else min(high - width + 1, -(width // 2)))
        axes.append(range(start, int(min(high + 1, start + width))))
    sides = [graph.arguments(fact) for fact in facts if graph.head(fact) == "Eq"]
    pairs = (pair for a, b in sides for pair in ((a, at(b)), (b, at(a))))
    ceilings = [(side, number) for side, number in pairs if number is not None]
    inequalities = [fact for fact in facts if (r := relation(graph, fact)) and r.symbol in "<≤"]
    solutions = []
    below: list[list[Sequence[int]]] = [[] for _ in ceilings]
    for count, values in enumerate(product(*axes)):
        if count % _POINTS_PER_POLL == 0:
            problem.poll()
        point = dict(zip(stated, values, strict=True))
        if all(at(fact, point) for fact in inequalities):
            for points, (side, number) in zip(below, ceilings, strict=True):
                if (value := at(side, point)) is not None and value <= number:
                    points.append(values)
            if all(at(fact, point) for fact in facts):
                solutions.append(values)
    relaxed = (_box(stated, axes, points) for points in below)
    return [*[box for box in relaxed if box != stated][:1], _box(stated, axes, solutions)]


def _box(stated: Box, axes: list[range], points: Sequence[Sequence[int]]) -> Box:
    box, margin = {}, SCAN_WIDTHS[len(stated)] // 4  # Points near the edge probably go on past it.
    for place, (variable, (low, high)) in enumerate(stated.items()):
        taken = [values[place] for values in points] or [int(min(max(low, 0), high))]
        if math.isinf(high) and max(taken) < axes[place].stop - margin:
            high = max(taken)
        if math.isinf(low) and min(taken) > axes[place].start + margin:
            low = min(taken)
        box[variable] = Range(low, high)
    return box
