"""Compiles a term to a Python function of a point, or declines it."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from assistant.algebra.expression import constant, relation
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.models.arithmetic import CASTS, NAMES, number_operation
from assistant.srk.models.sorts import FIELDS, NUMBERS, RESIDUES, Sort, read_sort
from assistant.srk.models.structures import TOTALS, span, structure_operation
from assistant.srk.models.surd import Surd
from assistant.srk.models.universe import Universe
from assistant.srk.models.values import Code, Point, Value
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_TERM_SIZE = 5000  # as a tree, since shared subterms are evaluated each time
QUANTIFIER_SAMPLES = 32

Range = Callable[[Point], Iterable[Value]]


class Evaluator:
    """With `floating`, reals are floats. `guesses` holds the quantifiers that are only sampled."""

    def __init__(
        self,
        query: Query,
        graph: Hypergraph,
        universe: Universe,
        chosen: Mapping[EntityId, Sort],
        floating: bool = False,
    ) -> None:
        self.query = query
        self.graph = graph
        self.universe = universe
        self.chosen = chosen
        self.guesses: set[EntityId] = set()
        self._floating = floating
        self._codes: dict[EntityId, Code] = {}
        self._sizes: dict[EntityId, int] = {}

    def in_floats(self) -> "Evaluator":
        return Evaluator(self.query, self.graph, self.universe, self.chosen, floating=True)

    def sort_of(self, term: EntityId) -> Sort:
        return read_sort(self.graph, self.graph.type_of(term), self.chosen)

    def compile(self, term: EntityId) -> Code:
        if term not in self._codes:
            self.query.remaining()
            code = self._compile(term)
            self._sizes[term] = 1 + sum(self._sizes.get(o, 0) for o in self.graph.arguments(term))
            if self._sizes[term] > MAX_TERM_SIZE:
                raise DeclinedError("a term is too large")
            self._codes[term] = code
        return self._codes[term]

    def instances(self, quantifier: EntityId, point: Point) -> Iterable[Value]:
        """The values that a quantifier's variable is tried at."""
        return self._range(quantifier)(point)

    def _compile(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if entity.form in (Form.VARIABLE, Form.BOUND):
            self.sort_of(term)
            return lambda point: point[term]
        if entity.form is Form.FORALL or graph.head(term) == "Exists":
            return self._quantifier(term)
        if (literal := self._literal(term)) is not None:
            return lambda _: literal
        if entity.form is Form.LAMBDA:
            return self._lambda(*entity.operands)
        if entity.form is Form.LET:
            function = self._lambda(entity.operands[0], entity.operands[2])
            return _applied(_call, [function, self.compile(entity.operands[1])])
        if entity.form is Form.ARROW and all(map(graph.is_proposition, entity.operands)):
            premise, conclusion = map(self.compile, entity.operands)
            return lambda point: not premise(point) or conclusion(point)
        if entity.form is Form.CALL:
            return _applied(_call, list(map(self.compile, entity.operands)))
        if entity.form in (Form.APPLY, Form.CONSTANT):
            return self._application(term)
        raise DeclinedError(f"a {entity.form} cannot be evaluated")

    def _literal(self, term: EntityId) -> Value:
        value: Value = self.graph.numeral(term)
        if self.graph.head(term) == "OfScientific.ofScientific":
            value = constant(self.graph, term)
        return None if value is None else self._into(self.sort_of(term))(value)

    def _into(self, sort: Sort) -> Callable[[Value], Value]:
        if sort.name not in NUMBERS:
            raise DeclinedError(f"{sort.name} is no type of numbers")
        if sort.name in RESIDUES:
            return lambda value: value % sort.modulus
        if sort.name not in FIELDS:
            return int
        return float if self._floating else lambda v: v if isinstance(v, Surd) else Fraction(v)

    def _application(self, term: EntityId) -> Code:
        name, arguments = self.graph.head(term), self.graph.arguments(term)
        codes = list(map(self.compile, arguments))
        match name, codes:
            case "And", [a, b]:
                return lambda point: a(point) and b(point)
            case "Or", [a, b]:
                return lambda point: a(point) or b(point)
            case "ite" | "cond", [test, a, b]:
                return lambda point: a(point) if test(point) else b(point)
        sorts, result = list(map(self.sort_of, arguments)), self.sort_of(term)
        if name in CASTS and len(codes) == 1:
            return _applied(self._into(result), codes)
        meaning = number_operation(name, sorts, result) if name in NAMES and sorts else None
        if (meaning := meaning or structure_operation(name, sorts, result)) is None:
            raise DeclinedError(f"{name} cannot be evaluated")
        code = _applied(meaning, codes)
        return _applied(self._into(result), [code]) if name in TOTALS else code

    def _lambda(self, variable: EntityId, body: EntityId) -> Code:
        code, poll = self.compile(body), self.query.remaining

        def close(point: Point) -> Value:
            def apply(value: Value) -> Value:
                poll()
                return code({**point, variable: value})

            return apply

        return close

    def _quantifier(self, term: EntityId) -> Code:
        scope = self.graph.scope(term)
        if scope is None or not self.graph.is_proposition(term):
            raise DeclinedError("a quantifier has no body")
        body, values = self._lambda(*scope), self._range(term)
        gather = all if self.graph[term].form is Form.FORALL else any
        return lambda point: gather(map(body(point), values(point)))

    def _range(self, quantifier: EntityId) -> Range:
        graph, scope = self.graph, self.graph.scope(quantifier)
        assert scope is not None
        variable, body = scope
        universal = graph[quantifier].form is Form.FORALL
        while graph[body].form is Form.ARROW if universal else graph.head(body) == "And":
            guard, body = graph[body].operands
            if bounded := self._bounded_by(variable, guard):
                return bounded
        sort = self.sort_of(variable)
        values = self.universe.values(sort)
        if not self.universe.is_exhausted(sort):
            self.guesses.add(quantifier)
            values = values[:QUANTIFIER_SAMPLES]
        if self._floating and sort.name in FIELDS:
            values = list(map(float, values))
        return lambda _: values

    def _bounded_by(self, variable: EntityId, guard: EntityId) -> Range | None:
        graph = self.graph
        if graph.head(guard) == "Membership.mem":
            members, item = graph.arguments(guard)
            if item == variable and variable not in graph.free_bound[members]:
                return self.compile(members)
        found = relation(graph, guard)
        if found is None or found.symbol not in "<≤" or found.left != variable:
            return None
        if self.sort_of(variable).name != "Nat" or variable in graph.free_bound[found.right]:
            return None
        limit = self.compile(found.right)
        return lambda point: span(0, limit(point) + 1)


def _call(function: Value, *arguments: Value) -> Value:
    for argument in arguments:
        function = function(argument)
    return function


def _applied(meaning: Callable[..., Value], codes: list[Code]) -> Code:
    match codes:
        case [a]:
            return lambda point: meaning(a(point))
        case [a, b]:
            return lambda point: meaning(a(point), b(point))
    return lambda point: meaning(*[code(point) for code in codes])
