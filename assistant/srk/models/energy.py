"""How far a point is from satisfying conditions: a sum of squared residuals."""

import math
from collections.abc import Callable
from typing import NamedTuple

from assistant.algebra.evaluator import Evaluator
from assistant.algebra.expression import Relation, relation
from assistant.algebra.sorts import FIELDS, INTEGERS
from assistant.algebra.values import Point
from assistant.srk.models.connectives import Condition
from assistant.srk.models.constraints import Constraints
from lean_bridge.hypergraph.graph import EntityId, Form

_OPPOSITES = {"=": "≠", "≠": "=", "≤": "<", "<": "≤"}


class Margins(NamedTuple):
    """How far inside an inequality a point must be, so that rounding does not push it out."""

    strict: float
    weak: float = 0.0


class Energy:
    def __init__(self, constraints: Constraints, margins: Margins) -> None:
        self._evaluator = constraints.evaluator.in_floats()
        self._margins = margins
        self._settling = [
            (v, d.compile(self._evaluator)) for v, d in constraints.definitions.items()
        ]
        self._parts = [self._compile(*condition) for condition in constraints.conditions]
        self._reals = constraints.reals

    def residuals(self, point: Point) -> list[float]:
        """One for each condition, whatever the point. Raises `ArithmeticError` on overflow."""
        point = point | {variable: float(point[variable]) for variable in self._reals}
        for variable, code in self._settling:
            point[variable] = code(point)
        try:
            found = [part(point) for part in self._parts]
        except (ValueError, TypeError) as error:  # infinities, or floats that met exact surds
            raise ArithmeticError(error) from error
        if not all(map(math.isfinite, found)):
            raise OverflowError("a residual is not finite")
        return found

    def _compile(self, statement: EntityId, wanted: bool) -> Callable[[Point], float]:
        graph = self._evaluator.graph
        head, operands = graph.head(statement), graph.arguments(statement)
        if head == "Not":
            return self._compile(operands[0], not wanted)
        if head in ("And", "Or") or graph[statement].form is Form.ARROW:
            a = self._compile(operands[0], wanted == bool(head))
            b = self._compile(operands[1], wanted)
            if (head == "And") == wanted:
                return lambda point: math.hypot(a(point), b(point))
            return lambda point: min(a(point), b(point), key=abs)
        found = comparison(self._evaluator, Condition(statement, wanted))
        if found is None:
            holds = self._evaluator.compile(statement)
            return lambda point: float(holds(point) != wanted)
        left, right = map(self._evaluator.compile, found[1:])
        return lambda point: self._residual(found.symbol, float(left(point) - right(point)))

    def _residual(self, symbol: str, gap: float) -> float:
        if symbol == "=":
            return gap
        if symbol == "≠":
            return max(self._margins.strict - abs(gap), 0)
        return max(gap + (self._margins.strict if symbol == "<" else self._margins.weak), 0)


def comparison(evaluator: Evaluator, condition: Condition) -> Relation | None:
    """The relation between two numbers that the condition asks for, if it is one."""
    found = relation(evaluator.graph, condition.statement)
    if found is None or evaluator.sort_of(found.left).name not in (*INTEGERS, *FIELDS):
        return None
    return found if condition.wanted else Relation(_OPPOSITES[found.symbol], found[2], found[1])
