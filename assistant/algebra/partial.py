"""Evaluates terms that the tables know only in part. The values guide an engine; Lean decides."""

import operator
from collections.abc import Callable
from fractions import Fraction

from assistant.algebra.evaluator import Evaluator, applying
from assistant.algebra.expression import assumptions
from assistant.algebra.values import Code, Point, Value, call
from assistant.errors import DeclinedError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph, Scope


class PartialEvaluator(Evaluator):
    """A subterm with no known meaning is looked up in the point, like a variable.

    Hypotheses `∀ x, f x = …` and `∀ x, p x ↔ …` serve as definitions.
    """

    def __init__(self, graph: Hypergraph, poll: Callable[[], object] = lambda: None) -> None:
        super().__init__(graph, poll)
        self.definitions: dict[EntityId, tuple[str, Scope]] = {}  # each with its proof
        for proof, fact in assumptions(graph):
            if graph[fact].form is Form.FORALL:
                self._learn(proof, *graph[fact].operands)

    def at(self, term: EntityId, point: Point | None = None) -> Value:
        """None if there is no telling. A whole number is an `int`."""
        try:
            value = self.compile(term)(point or {})
        except (ArithmeticError, KeyError):
            return None
        return value.numerator if type(value) is Fraction and value.denominator == 1 else value

    def translate(self, term: EntityId) -> Code:
        parts = self.graph.arguments(term)
        try:
            if self.graph[term].form is not Form.CALL:
                return super().translate(term)
            if parts[0] in self.definitions:
                function = self.function(*self.definitions[parts[0]][1])
                return applying(call, [function, *map(self.compile, parts[1:])])
        except DeclinedError:
            self.poll()  # A lack of time is not a lack of meaning.
        return operator.itemgetter(term)

    def _learn(self, proof: str, variable: EntityId, body: EntityId) -> None:
        graph = self.graph
        if graph.head(body) in ("Eq", "Iff"):
            left, right = graph.arguments(body)
            if graph[left].form is Form.CALL and graph.arguments(left)[1:] == (variable,):
                defined = graph.arguments(left)[0]
                bodies = [right, *(scope.body for _, scope in self.definitions.values())]
                if defined not in graph.visible(*bodies):  # or evaluation might never end
                    self.definitions.setdefault(defined, (proof, Scope(variable, right)))
