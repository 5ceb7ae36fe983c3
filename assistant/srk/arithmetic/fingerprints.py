"""Equations told apart by their value when every unknown and call is given an arbitrary one."""

from assistant.actions.goal import NUMBERS
from assistant.algebra.evaluator import applying
from assistant.algebra.expression import carrier
from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.values import Code, Point, Value
from lean_bridge.hypergraph.graph import EntityId, Form

_RANGE = 10_007


class Fingerprints(PartialEvaluator):
    def of(self, equation: EntityId, point: Point) -> Value:
        sides = self.graph.arguments(equation)
        if self.graph.head(equation) != "Eq" or carrier(self.graph, sides[0]) not in NUMBERS:
            return None
        left, right = (self.at(side, point) for side in sides)
        return None if left is None or right is None else abs(left - right)

    def translate(self, term: EntityId) -> Code:
        is_open = self.graph[term].form in (Form.VARIABLE, Form.CALL)
        if not is_open or carrier(self.graph, term) not in NUMBERS:
            return super().translate(term)
        name, *inner = self.graph.arguments(term) or [term]
        return applying(lambda *v: hash((name, *v)) % _RANGE, list(map(self.compile, inner)))
