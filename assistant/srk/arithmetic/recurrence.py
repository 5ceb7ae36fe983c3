"""A far term of a recurrence that repeats, or that grows by a fixed amount in each period."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from assistant.srk.arithmetic.evaluation import Number
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import Rule, apply, is_call, numeral, preimage, rules
from assistant.srk.engine import Witness
from assistant.srk.expression import MAX_CONSTANT_BITS, carrier, relation
from lean_bridge.hypergraph.graph import EntityId

MAX_PERIOD = 16
TERMS = 4 * MAX_PERIOD


@dataclass(frozen=True)
class _Step:
    rule: Rule
    at: int
    reach: int  # how far back it looks


def extrapolate(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    far: dict[EntityId, list[int]] = {}
    for entity in graph.visible(problem.target):
        if is_call(problem, entity) and len(inner := graph.arguments(entity)) == 2:
            index = problem.evaluator.at(inner[1])
            if carrier(graph, inner[1]) == "Nat" and index is not None and index > MAX_PERIOD:
                far.setdefault(inner[0], []).append(index)
    for function, indices in far.items():
        values, steps = _unroll(problem, function)
        if len(steps) >= TERMS // 2:
            yield from _witness(problem, function, indices, values, steps)


def _unroll(problem: Problem, function: EntityId) -> tuple[dict[int, Number], dict[int, _Step]]:
    graph, at = problem.graph, problem.evaluator.at
    values: dict[int, Number] = {}
    for _, fact in problem.facts:
        if (
            (found := relation(graph, fact))
            and found.symbol == "="
            and is_call(problem, found.left)
        ):
            head, *inner = graph.arguments(found.left)
            if head == function and None not in (pair := (at(inner[0]), at(found.right))):
                values[pair[0]] = pair[1]
    own = [
        rule
        for rule in rules(problem)
        if len(rule.variables) == 1
        and graph.head(rule.conclusion) == "Eq"
        and graph.arguments(rule.conclusion)[0] in rule.calls
        and all(graph.arguments(call)[0] == function for call in rule.calls)
    ]
    steps: dict[int, _Step] = {}
    start = min(values, default=0)
    for index in range(start, start + TERMS):
        problem.query.remaining()
        for rule in own if index not in values else ():
            if advanced := _advance(problem, rule, index, values):
                values[index], steps[index] = advanced
        if index not in values:
            return {}, {}
    return values, steps


def _advance(
    problem: Problem, rule: Rule, index: int, values: dict[int, Number]
) -> tuple[Number, _Step] | None:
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
    return value, _Step(rule, int(place), index - min(used.values(), default=index))


def _witness(
    problem: Problem,
    function: EntityId,
    indices: list[int],
    values: dict[int, Number],
    steps: dict[int, _Step],
) -> Iterator[Witness]:
    start = min(values)
    for period in range(1, MAX_PERIOD + 1):
        span = range(start, start + TERMS - 2 * period)
        repeats = all(
            steps[i].rule == steps[i + period].rule
            for i in span
            if i in steps and i + period in steps
        )
        if repeats and all(
            values[i] + values[i + 2 * period] == 2 * values[i + period] for i in span
        ):
            break
    else:
        return
    window = range(start, start + max(period, *(step.reach for step in steps.values())))
    following = range(window.stop, window.stop + period)
    if not all(i in steps and i + period in steps for i in following) or min(indices) < start:
        return
    namer, name = problem.namer(), problem.query.spell(function)
    law, k = namer("h"), namer("k")

    def instance(index: int, shifted: bool) -> str:
        step = steps[index]
        stride = steps[index + period].at - step.at if shifted else 0
        place = f"({stride} * {k} + {step.at})" if shifted else str(step.at)
        variable = step.rule.variables[0]
        return (
            f"have := {apply(problem, step.rule, {variable: step.at}, {variable: place}, 'grind')}"
        )

    def term(index: int) -> str:
        growth = Fraction(values[index + period] - values[index])
        value = f"{numeral(growth)} * {k} + " * bool(growth) + numeral(values[index])
        return f"{name} ({period} * {k} + {index}) = {value}"

    base = "; ".join([*(instance(i, False) for i in window if i in steps), "grind"])
    step = "; ".join([*(instance(i, True) for i in following), "grind"])
    claim = " ∧ ".join(map(term, window))
    lines = [
        f"have {law} ({k} : Nat) : {claim} := by induction {k} with | zero => ({base}) | succ {k} => ({step})"
    ]
    names = [namer("h") for _ in indices]
    for fresh, index in zip(names, indices, strict=True):
        turns, offset = divmod(index - start, period)
        first = values[start + offset]
        value = numeral(first + turns * (values[start + offset + period] - first))
        part = f"({law} {turns})" + ".2" * offset + ".1" * (offset + 1 < len(window))
        lines.append(f"have {fresh} : {name} {index} = {value} := {part}.trans (by grind)")
    yield Witness((*lines, f"rw [{', '.join(names)}]"), closes=False, weight=0.7)
