"""A hypothesis that starts with `∀` over numbers, and its instances."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from assistant.actions.goal import NUMBERS
from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.evaluation import Number, Point
from assistant.srk.arithmetic.problem import Problem
from lean_bridge.hypergraph.graph import EntityId, Form

MAX_VARIABLES = 3
MAX_DENOMINATOR = 10**4  # A larger one is likely to come from a rounded root.
_FAR = 1000  # past where subtraction on ℕ is likely to truncate


@dataclass(frozen=True)
class Rule:
    proof: str
    binders: tuple[EntityId, ...]  # variables and premises, in order
    variables: tuple[EntityId, ...]
    conclusion: EntityId
    calls: tuple[EntityId, ...]  # of functions of the context, on arguments that vary


def is_call(problem: Problem, entity: EntityId) -> bool:
    found = problem.graph[entity]
    return found.form is Form.CALL and problem.graph[found.operands[0]].form is Form.VARIABLE


def rules(problem: Problem) -> Iterator[Rule]:
    graph = problem.graph
    for proof, statement in problem.facts:
        binders, variables = [], []
        while graph[statement].form in (Form.FORALL, Form.ARROW):
            binders.append(graph[statement].operands[0])
            variables += binders[-1:] * (graph[statement].form is Form.FORALL)
            statement = graph[statement].operands[1]
        is_numeric = all(carrier(graph, v) in NUMBERS and graph[v].roles == "e" for v in variables)
        if is_numeric and 0 < len(variables) <= MAX_VARIABLES:
            inside = (e for e in graph.visible(statement) if is_call(problem, e))
            calls = tuple(e for e in inside if set() < graph.free_bound[e] <= set(variables))
            yield Rule(proof, tuple(binders), tuple(variables), statement, calls)


def preimage(
    problem: Problem, pattern: EntityId, variable: EntityId, point: Point, value: Number
) -> Number | None:
    """Where an affine pattern takes a value."""
    at = problem.evaluator.at
    here, there = (at(pattern, {**point, variable: x}) for x in (_FAR, _FAR + 1))
    if here is None or there is None or here == there:
        return None
    root = _FAR + Fraction(value - here) / (there - here)
    found = int(root) if root.denominator == 1 else root
    fits = belongs(problem, variable, found) and at(pattern, {**point, variable: found}) == value
    return found if fits else None


def belongs(problem: Problem, variable: EntityId, value: Number) -> bool:
    fits = value.denominator <= (1 if problem.is_integer(variable) else MAX_DENOMINATOR)
    return fits and (value >= 0 or carrier(problem.graph, variable) not in ("Nat", "NNReal"))


def numeral(value: Number) -> str:
    return str(value).replace("/", " / ")


def apply(
    problem: Problem, rule: Rule, point: Point, texts: dict[EntityId, str], by: str
) -> str | None:
    """The instance's proof, or None if a premise fails. Last premises of unknown truth are kept."""
    words = [rule.proof]
    for place, binder in enumerate(rule.binders):
        if binder in rule.variables:
            words.append(texts[binder])
        elif holds := problem.evaluator.at(binder, point):
            words.append(f"(by {by})")
        else:
            is_last = not set(rule.binders[place:]) & set(rule.variables)
            return " ".join(words) if holds is None and is_last else None
    return " ".join(words)
