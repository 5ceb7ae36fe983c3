"""The first terms of a sequence that a recurrence defines."""

from dataclasses import dataclass

from assistant.algebra.expression import MAX_CONSTANT_BITS, relation
from assistant.srk.arithmetic.evaluation import Number
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import Rule, is_call, preimage, rules
from lean_bridge.hypergraph.graph import EntityId

MAX_PERIOD = 16
TERMS = 4 * MAX_PERIOD


@dataclass(frozen=True)
class Step:
    rule: Rule
    at: int
    used: tuple[int, ...]  # the earlier indices that it looks at


@dataclass(frozen=True)
class Unrolled:
    function: EntityId
    values: dict[int, Number]
    given: dict[int, str]  # proofs of the first values
    steps: dict[int, Step]

    def period(self) -> int | None:
        """The least one over which each term grows by an amount of its own, by the same rule."""
        start, values, steps = min(self.values), self.values, self.steps
        for p in range(1, MAX_PERIOD + 1):
            span = range(start, start + TERMS - 2 * p)
            derived = (i for i in span if i in steps and i + p in steps)
            if all(steps[i].rule == steps[i + p].rule for i in derived) and all(
                values[i] + values[i + 2 * p] == 2 * values[i + p] for i in span
            ):
                return p
        return None


def unroll(problem: Problem, function: EntityId) -> Unrolled | None:
    graph, at = problem.graph, problem.evaluator.at
    found = Unrolled(function, {}, {}, {})
    for proof, fact in problem.facts:
        if (
            (known := relation(graph, fact))
            and known.symbol == "="
            and is_call(problem, known.left)
        ):
            head, *inner = graph.arguments(known.left)
            if head == function and None not in (pair := (at(inner[0]), at(known.right))):
                found.values[pair[0]], found.given[pair[0]] = pair[1], proof
    own = [
        rule
        for rule in rules(problem)
        if len(rule.variables) == 1
        and graph.head(rule.conclusion) == "Eq"
        and graph.arguments(rule.conclusion)[0] in rule.calls
        and all(graph.arguments(call)[0] == function for call in rule.calls)
    ]
    start = min(found.values, default=0)
    for index in range(start, start + TERMS):
        problem.query.remaining()
        for rule in own if index not in found.values else ():
            if advanced := _advance(problem, rule, index, found.values):
                found.values[index], found.steps[index] = advanced
        if index not in found.values:
            return None
    return found if found.given else None


def _advance(
    problem: Problem, rule: Rule, index: int, values: dict[int, Number]
) -> tuple[Number, Step] | None:
    graph, at, (variable,) = problem.graph, problem.evaluator.at, rule.variables
    left, right = graph.arguments(rule.conclusion)
    place = preimage(problem, graph.arguments(left)[1], variable, {}, index)
    if place is None or not all(at(b, {variable: place}) for b in rule.binders if b != variable):
        return None
    used = {c: at(graph.arguments(c)[1], {variable: place}) for c in rule.calls if c != left}
    if not all(earlier in values for earlier in used.values()):
        return None
    value = at(right, {variable: place, **{call: values[i] for call, i in used.items()}})
    if value is None or (value.numerator * value.denominator).bit_length() > MAX_CONSTANT_BITS:
        return None
    return value, Step(rule, int(place), tuple(dict.fromkeys(used.values())))
