"""Witnesses for `∃`: constants, or small terms in the context, that fit every sampled model."""

import contextlib
import operator
from collections.abc import Iterator
from itertools import combinations, islice, permutations, product

from assistant.algebra.arithmetic import divide
from assistant.algebra.evaluator import applying
from assistant.algebra.sorts import FIELDS, INTEGERS, Sort
from assistant.algebra.values import Code, Operation, Point, Value
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.models.constraints import Constraints
from assistant.srk.models.finder import ModelFinder
from assistant.srk.models.statement import Role, Statement
from lean_bridge.hypergraph.graph import EntityId

ROUNDS = 12
CONTEXTS = 40
MAX_TRIES = 600
MAX_WITNESSES = 2

_Forms = dict[str, Operation]
_UNARY: _Forms = {"{} + 1": lambda a: a + 1, "2 * {}": lambda a: 2 * a, "{} ^ 2": lambda a: a * a}
_SYMMETRIC: _Forms = {"{} + {}": operator.add, "{} * {}": operator.mul, "max {} {}": max}
_SIGNED: _Forms = {"-{}": operator.neg, "{} - 1": lambda a: a - 1, "{} - {}": operator.sub}
_DIVIDING: _Forms = {
    "{} / 2": lambda a: divide(a, 2),
    "1 / {}": lambda a: divide(1, a),
    "({} + {}) / 2": lambda a, b: divide(a + b, 2),
    "{} / {}": divide,
    "-{} / {}": lambda a, b: divide(-a, b),
    "{} / 10": lambda a: divide(a, 10),
    "{} / 1000": lambda a: divide(a, 1000),
}
_Candidate = tuple[str, Code]  # a term's text, and its value in a context


def read(query: Query) -> Reading:
    graph = query.graph
    statement = Statement(query, graph, graph.target)
    sought, body = {}, graph.target
    while graph.head(body) == "Exists" and (scope := graph.scope(body)):
        sought[scope.variable], body = statement.evaluator.sort_of(scope.variable), scope.body
    if not sought or any(graph.type_of(variable) in statement.chosen for variable in sought):
        raise DeclinedError("no witness can be written")
    statement.evaluator.compile(body)

    hypotheses = Constraints.of_hypotheses(statement, lenient=True)
    contexts = list(islice(ModelFinder(hypotheses).models(ROUNDS), CONTEXTS))
    if not contexts:
        raise DeclinedError("the hypotheses have no model to try a witness in")
    constraints = Constraints(statement, dict(sought))
    constraints.require(body, True)

    found: dict[str, None] = {}
    with contextlib.suppress(DeclinedError):  # What was found before the deadline still counts.
        for terms in _proposals(constraints, sought, contexts[-1]):
            codes = {variable: code for variable, (_, code) in zip(sought, terms, strict=True)}
            points = (c | {variable: code(c) for variable, code in codes.items()} for c in contexts)
            if all(constraints.accepts(point, settled=True) for point in points):
                found[", ".join(text for text, _ in terms)] = None
            if len(found) >= MAX_WITNESSES:
                break
    weight = 0.9 if constraints.is_exact else 0.5
    witnesses = tuple(
        Witness((f"refine ⟨{text}, ?_⟩",), closes=False, weight=weight / rank)
        for rank, text in enumerate(found, 1)
    )
    return Reading(0.0 if witnesses else 1.0, witnesses)


def _proposals(
    constraints: Constraints, sought: dict[EntityId, Sort], context: Point
) -> Iterator[tuple[_Candidate, ...]]:
    statement = constraints.statement

    def constant(value: Value, sort: Sort) -> _Candidate:
        return statement.universe.text(value, sort), lambda _: value

    yield from islice(product(*(_terms(statement, sort) for sort in sought.values())), MAX_TRIES)
    finder = ModelFinder(constraints, context)
    for model in map(finder.simplified, islice(finder.models(ROUNDS), MAX_TRIES)):
        yield tuple(constant(model[variable], sort) for variable, sort in sought.items())


def _terms(statement: Statement, sort: Sort) -> Iterator[_Candidate]:
    named = (b.variable for b in statement.having(Role.VARIABLE) if b.variable is not None)
    names = {v: statement.graph[v].label for v in named if statement.evaluator.sort_of(v) == sort}
    forms: _Forms = {"{}": lambda a: a}
    if sort.name in (*INTEGERS, *FIELDS) and sort.name != "Complex":
        forms |= _UNARY | _SYMMETRIC
        forms |= {} if sort.name in ("Nat", "NNReal") else _SIGNED
        forms |= _DIVIDING if sort.name in FIELDS else {}
    for form, meaning in forms.items():
        choose = combinations if form in _SYMMETRIC or form.startswith("(") else permutations
        for variables in choose(names, form.count("{}")):
            codes = [operator.itemgetter(variable) for variable in variables]
            yield form.format(*map(names.get, variables)), applying(meaning, codes)
