"""Evaluates terms that the tables know only in part. The values guide an engine; Lean decides."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction

from assistant.algebra.evaluator import Evaluator, applying
from assistant.algebra.values import Code, Operation, Value, call
from assistant.errors import DeclinedError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph, Scope


class PartialEvaluator(Evaluator):
    """A subterm with no known meaning is looked up in the point, like a variable.

    Hypotheses `∀ x, f x = …` and `∀ x, x ∈ s ↔ …` serve as definitions. Roots are rounded.
    """

    def __init__(self, graph: Hypergraph, poll: Callable[[], object] = lambda: None) -> None:
        super().__init__(graph, poll)
        self._definitions: dict[EntityId, Scope] = {}
        for fact in graph.facts:
            if graph[fact].form is Form.FORALL:
                self._learn(*graph[fact].operands)

    def at(self, term: EntityId, point: Mapping[EntityId, Value] | None = None) -> Value:
        """None if there is no telling. A whole number is an `int`."""
        return _or_none(self.compile(term), point or {})

    def contains(self, members: EntityId, item: Value, point: Mapping[EntityId, Value]) -> Value:
        """True, False or None."""
        return _or_none(applying(call, [self._membership(members), lambda _: item]), point)

    def translate(self, term: EntityId) -> Code:
        parts = self.graph.arguments(term)
        try:
            if self.graph.head(term) == "Membership.mem" and len(parts) == 2:
                return applying(call, [self._membership(parts[0]), self.compile(parts[1])])
            if self.graph[term].form is not Form.CALL:
                return super().translate(term)
            if parts[0] in self._definitions:
                function = self.function(*self._definitions[parts[0]])
                return applying(call, [function, *map(self.compile, parts[1:])])
        except DeclinedError:
            self.poll()  # A lack of time is not a lack of meaning.
        return operator.itemgetter(term)

    def meaning(self, term: EntityId) -> Operation | None:
        if self.graph.head(term) == "Real.sqrt" and self.graph.arguments(term):
            return lambda a: Fraction(math.sqrt(max(a, 0)))
        return super().meaning(term)

    def _membership(self, members: EntityId) -> Code:
        match self.graph.head(members), self.graph.arguments(members):
            case "setOf" | "Set.ofPred", (test,):
                return self.compile(test)
            case "SDiff.sdiff", (kept, removed):
                both = [self._membership(kept), self._membership(removed)]
                return applying(lambda a, b: lambda item: a(item) and not b(item), both)
        if members in self._definitions:
            return self.function(*self._definitions[members])
        return applying(operator.attrgetter("__contains__"), [self.compile(members)])

    def _learn(self, variable: EntityId, body: EntityId) -> None:
        graph = self.graph
        if graph.head(body) in ("Eq", "Iff"):
            left, right = graph.arguments(body)
            is_use = graph[left].form is Form.CALL or graph.head(left) == "Membership.mem"
            if is_use and graph.arguments(left)[1:] == (variable,):
                defined = graph.arguments(left)[0]
                bodies = [right, *(body for _, body in self._definitions.values())]
                if defined not in graph.visible(*bodies):  # or evaluation might never end
                    self._definitions.setdefault(defined, Scope(variable, right))


def _or_none(code: Callable[..., Value], point: Mapping[EntityId, Value]) -> Value:
    try:
        value = code(point)
    except (ArithmeticError, KeyError, TypeError, AttributeError):  # A point may hold a None.
        return None
    return value.numerator if type(value) is Fraction and value.denominator == 1 else value
