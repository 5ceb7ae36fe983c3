"""Witnesses for `∃`: constants, or small terms in the context, that fit every sampled model."""

import contextlib
import operator
from collections.abc import Callable, Iterator
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

from assistant.algebra.arithmetic import divide
from assistant.algebra.sorts import FIELDS, INTEGERS, Sort
from assistant.algebra.values import Code, Value
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.models.energy import Energy, Margins, squared
from assistant.srk.models.problem import Problem
from assistant.srk.models.search import Search
from assistant.srk.models.statement import Role, Statement
from lean_bridge.hypergraph.graph import EntityId

ROUNDS = 12
CONTEXTS = 40
MAX_TRIES = 600
MAX_WITNESSES = 2

_Forms = dict[str, Callable[..., Value]]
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


class Term(NamedTuple):
    text: str
    code: Code


def find_witnesses(query: Query) -> Reading:
    graph = query.graph
    if graph.head(graph.target) != "Exists":
        raise DeclinedError("the target is no existential")
    statement = Statement(query, graph, graph.target)
    sought, body = {}, graph.target
    while graph.head(body) == "Exists" and (scope := graph.scope(body)):
        sought[scope.variable], body = statement.evaluator.sort_of(scope.variable), scope.body
    if not sought or any(graph.type_of(variable) in statement.chosen for variable in sought):
        raise DeclinedError("no witness can be written")
    statement.evaluator.compile(body)

    hypotheses = Problem.of_hypotheses(statement, lenient=True)
    contexts = list(islice(Search(hypotheses).models(ROUNDS), CONTEXTS))
    if not contexts:
        raise DeclinedError("the hypotheses have no model to try a witness in")
    problem = Problem(statement, dict(sought), fixed=contexts[-1])
    problem.require(body, True)

    def fits(terms: tuple[Term, ...]) -> bool:
        return all(
            problem.accepts(
                context | {v: term.code(context) for v, term in zip(sought, terms, strict=True)},
                settled=True,
            )
            for context in contexts
        )

    found: dict[str, None] = {}
    with contextlib.suppress(DeclinedError):  # What was found before the deadline still counts.
        for terms in _proposals(statement, problem, sought):
            if fits(terms):
                found[", ".join(term.text for term in terms)] = None
            if len(found) >= MAX_WITNESSES:
                break
    weight = 0.9 if problem.is_exact else 0.5
    witnesses = tuple(
        Witness((f"refine ⟨{text}, ?_⟩",), closes=False, weight=weight / rank)
        for rank, text in enumerate(found, 1)
    )
    return Reading(0.0 if witnesses else _least_energy(problem), witnesses)


def _proposals(
    statement: Statement, problem: Problem, sought: dict[EntityId, Sort]
) -> Iterator[tuple[Term, ...]]:
    options = [list(_terms(statement, sort)) for sort in sought.values()]
    yield from islice(product(*options), MAX_TRIES)
    search = Search(problem)
    for model in map(search.simplified, islice(search.models(ROUNDS), MAX_TRIES)):
        if all(v in problem.unknowns or not callable(model[v]) for v in sought):
            yield tuple(
                _constant(statement, model[variable], sort) for variable, sort in sought.items()
            )


def _constant(statement: Statement, value: Value, sort: Sort) -> Term:
    return Term(statement.universe.text(value, sort), lambda _: value)


def _terms(statement: Statement, sort: Sort) -> Iterator[Term]:
    names = {
        binder.variable: statement.graph[binder.variable].label
        for binder in statement.having(Role.VARIABLE)
        if binder.variable is not None and statement.evaluator.sort_of(binder.variable) == sort
    }
    forms: _Forms = {"{}": lambda a: a}
    if sort.name in (*INTEGERS, *FIELDS) and sort.name != "Complex":
        forms |= _UNARY | _SYMMETRIC
        forms |= {} if sort.name in ("Nat", "NNReal") else _SIGNED
        forms |= _DIVIDING if sort.name in FIELDS else {}
    for form, meaning in forms.items():
        choose = combinations if form in _SYMMETRIC or form.startswith("(") else permutations
        for variables in choose(names, form.count("{}")):
            yield Term(form.format(*map(names.get, variables)), _applying(meaning, variables))


def _applying(meaning: Callable[..., Value], variables: tuple[EntityId, ...]) -> Code:
    return lambda point: meaning(*(point[variable] for variable in variables))


def _least_energy(problem: Problem) -> float:
    """Never zero, since no witness was found."""
    energy, search = Energy(problem, Margins(0.1), relative=True), Search(problem)
    least = 1.0
    for _ in range(CONTEXTS if all(problem.values()) else 0):
        with contextlib.suppress(ArithmeticError):
            residuals = energy.residuals(search.random_point())
            least = min(least, squared(residuals) / len(residuals))
    return max(least, 0.01)
