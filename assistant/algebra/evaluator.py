"""Compiles a term to a Python function of a point, by Lean's conventions."""

import contextlib
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence

from assistant.algebra.operations import CASTS, MAKING_NUMBERS, operation, span
from assistant.algebra.sorts import FIELDS, NUMBERS, Sort, read_sort
from assistant.algebra.values import Code, Operation, Point, Value, call
from assistant.errors import DeclinedError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_TERM_SIZE = 5000  # as a tree, since shared subterms are evaluated each time
SHORT_CIRCUITING = ("And", "Or", "ite", "cond")
_FROM_OTHER_SORTS = (*CASTS, *MAKING_NUMBERS)

Range = Callable[[Point], Iterable[Value]]


class Evaluator:
    """A subclass adds constants in `meaning`, and other kinds of term in `translate`.

    `poll` is called in every loop, and may raise. `instances` is as `Universe.instances`, for
    quantifiers that have no bound. `chosen` gives the sorts of type variables. With `floating`,
    reals are floats.
    """

    def __init__(
        self,
        graph: Hypergraph,
        poll: Callable[[], object] = lambda: None,
        instances: Callable[[Sort], tuple[list[Value], bool]] | None = None,
        chosen: Mapping[EntityId, Sort] | None = None,
        floating: bool = False,
    ) -> None:
        self.graph, self.poll, self.chosen = graph, poll, chosen or {}
        self.is_exact = True  # until a quantifier is only sampled
        self._instances, self._floating = instances, floating
        self._codes: dict[EntityId, Code] = {}
        self._sizes: dict[EntityId, int] = {}
        self._constants: dict[EntityId, Value] = {}

    def in_floats(self) -> "Evaluator":
        return Evaluator(self.graph, self.poll, self._instances, self.chosen, floating=True)

    def sort_of(self, term: EntityId) -> Sort:
        return read_sort(self.graph, self.graph.type_of(term), self.chosen)

    def compile(self, term: EntityId) -> Code:
        """May raise `DeclinedError`. The code raises `ArithmeticError` where it has no value."""
        if term not in self._codes:
            self.poll()
            code = self.translate(term)
            self._sizes[term] = 1 + sum(self._sizes.get(o, 0) for o in self.graph.arguments(term))
            if self._sizes[term] > MAX_TERM_SIZE:
                raise DeclinedError("a term is too large")
            self._codes[term] = code
        return self._codes[term]

    def translate(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if entity.form in (Form.VARIABLE, Form.BOUND):
            self.sort_of(term)  # No point has a value for a proof or a type.
            return operator.itemgetter(term)
        if entity.form is Form.FORALL or graph.head(term) == "Exists":
            return self._quantifier(term)
        if (numeral := graph.numeral(term)) is not None and self.sort_of(term).name in NUMBERS:
            return self._numeral(term, numeral)
        if entity.form is Form.LAMBDA:
            return self.function(*entity.operands)
        if entity.form is Form.LET:
            variable, value, body = entity.operands
            return applying(call, [self.function(variable, body), self.compile(value)])
        if entity.form is Form.ARROW and all(map(graph.is_proposition, entity.operands)):
            premise, conclusion = map(self.compile, entity.operands)
            return lambda point: not premise(point) or conclusion(point)
        if entity.form is Form.CALL:
            return applying(call, list(map(self.compile, entity.operands)))
        if graph.head(term):
            return self.application(term)
        raise DeclinedError(f"a {entity.form} cannot be evaluated")

    def application(self, term: EntityId) -> Code:
        name, arguments = self.graph.head(term), self.graph.arguments(term)
        match name, list(map(self.compile, arguments)) if name in SHORT_CIRCUITING else []:
            case "And", [a, b]:
                return lambda point: a(point) and b(point)
            case "Or", [a, b]:
                return lambda point: a(point) or b(point)
            case "ite" | "cond", [test, a, b]:
                return lambda point: a(point) if test(point) else b(point)
        if (meaning := self.meaning(term)) is None:
            raise DeclinedError(f"{name} cannot be evaluated")
        code = applying(meaning, list(map(self.compile, arguments)))
        if self._floating and name in _FROM_OTHER_SORTS and self.sort_of(term).name in FIELDS:
            code = applying(float, [code])
        if all(argument in self._constants for argument in arguments):
            with contextlib.suppress(ArithmeticError):
                return self._constant(term, code({}))
        return code

    def meaning(self, term: EntityId) -> Operation | None:
        """The constant at a term's head, as a function of its explicit arguments."""
        sorts = list(map(self.sort_of, self.graph.arguments(term)))
        return operation(self.graph.head(term), sorts, self.sort_of(term))

    def function(self, variable: EntityId, body: EntityId) -> Code:
        """The code of `fun variable => body`."""
        return abstracted(variable, self.compile(body), self.poll)

    def range(self, quantifier: EntityId) -> Range:
        """The values that a quantifier's variable is tried at."""
        graph, scope = self.graph, self.graph.scope(quantifier)
        assert scope is not None
        variable, body = scope
        universal = graph[quantifier].form is Form.FORALL
        while graph[body].form is Form.ARROW if universal else graph.head(body) == "And":
            guard, body = graph[body].operands
            if bounded := self._bounded_by(variable, guard):
                return bounded
        if self._instances is None:
            raise DeclinedError("a quantifier has no bound")
        values, are_all = self._instances(sort := self.sort_of(variable))
        self.is_exact &= are_all
        if self._floating and sort.name in FIELDS:
            values = list(map(float, values))
        return lambda _: values

    def _numeral(self, term: EntityId, value: int) -> Code:
        sort = self.sort_of(term)
        if self._floating and sort.name in FIELDS:
            return self._constant(term, float(value))
        return self._constant(term, value % sort.modulus if sort.modulus else value)

    def _constant(self, term: EntityId, value: Value) -> Code:
        self._constants[term] = value
        return lambda _: value

    def _quantifier(self, term: EntityId) -> Code:
        scope = self.graph.scope(term)
        if scope is None or not self.graph.is_proposition(term):
            raise DeclinedError("a quantifier has no body")
        body, values = self.function(*scope), self.range(term)
        gather = all if self.graph[term].form is Form.FORALL else any
        return lambda point: gather(map(body(point), values(point)))

    def _bounded_by(self, variable: EntityId, guard: EntityId) -> Range | None:
        graph, head = self.graph, self.graph.head(guard)
        if head not in ("Membership.mem", "GE.ge", "GT.gt", "LE.le", "LT.lt"):
            return None
        bound, item = graph.arguments(guard)[:: -1 if head in ("LE.le", "LT.lt") else 1]
        if item != variable or variable in graph.free_bound[bound]:
            return None
        if head == "Membership.mem":
            return self.compile(bound)
        if self.sort_of(variable).name != "Nat":
            return None
        return applying(lambda limit: span(0, limit + 1), [self.compile(bound)])


def abstracted(variable: EntityId, body: Code, poll: Callable[[], object]) -> Code:
    def close(point: Point) -> Value:
        def apply(value: Value) -> Value:
            poll()
            return body({**point, variable: value})

        return apply

    return close


def applying(meaning: Operation, codes: Sequence[Code]) -> Code:
    match codes:
        case [a]:
            return lambda point: meaning(a(point))
        case [a, b]:
            return lambda point: meaning(a(point), b(point))
    return lambda point: meaning(*[code(point) for code in codes])
