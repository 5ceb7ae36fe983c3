"""Equations told apart by their value when every unknown and function is given an arbitrary one."""

from assistant.srk.arithmetic.evaluation import Compiled, Evaluator, Number, Point
from lean_bridge.hypergraph.graph import EntityId, Form

_RANGE = 10_007


class Fingerprints(Evaluator):
    def of(self, equation: EntityId, point: Point) -> Number | None:
        if self._graph.head(equation) != "Eq":
            return None
        left, right = (self.at(side, point) for side in self._graph.arguments(equation))
        is_numeric = not any(side is None or isinstance(side, list) for side in (left, right))
        return max(left - right, right - left) if is_numeric else None

    def _structure(self, entity: EntityId) -> Compiled | None:
        form = self._graph[entity].form
        if form is Form.VARIABLE:
            return lambda _: hash((entity,)) % _RANGE
        if form is Form.CALL:
            parts = [*map(self._compile, self._graph.arguments(entity))]
            return lambda point: _mixed([part(point) for part in parts])
        return super()._structure(entity)


def _mixed(values: list[Number | None]) -> int:
    """The hash of None is its address, which differs in each process."""
    return hash(tuple(() if value is None else value for value in values)) % _RANGE
