"""A sequence that `∀`-hypotheses define: the step that gives each term, and a guess at them all."""

from fractions import Fraction
from itertools import product
from typing import NamedTuple

from assistant.algebra.arithmetic import MAX_BITS
from assistant.algebra.expression import carrier
from assistant.algebra.values import Value
from assistant.srk.arithmetic.guessing import SAMPLES, Formula, guess
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import Rule
from lean_bridge.hypergraph.graph import EntityId

MAX_PERIOD = 24
MAX_WIDTH = 6  # of the terms that a step looks back over

# A formula for each class, by the starting value that it multiplies, or "" for the constant part.
ClosedForm = dict[str, list[Formula]]


class Step(NamedTuple):
    """With its variable `at` this value, the rule gives `call` from the calls in `used`."""

    rule: Rule
    at: int
    call: EntityId
    used: dict[EntityId, int]  # with their indices, which are all earlier


class Sequence:
    def __init__(self, problem: Problem, function: EntityId, calls: dict[int, EntityId]) -> None:
        """`calls` are the goal's own, by their indices."""
        self.problem, self.name = problem, problem.spell(function)
        self.calls, self.start = calls, min(calls)
        self.domain = carrier(problem.graph, calls[self.start])
        indices = range(self.start, self.start + SAMPLES * MAX_PERIOD)
        self.steps = _find_steps(problem, function, indices)
        self.first: dict[int, Value] = {index: 0 for index in indices if index not in self.steps}
        reaches = (i - used for i, step in self.steps.items() for used in step.used.values())
        self.width = max([0, *reaches, *(index - self.start + 1 for index in self.first)])
        self.given: dict[int, str] = {}  # proofs of the first values that are numbers
        for (proof, fact), index in product(problem.equations, self.first):
            left, right = problem.graph.arguments(fact)
            if left == calls.get(index) and (value := problem.at(right)) is not None:
                self.given[index], self.first[index] = proof, value

    def closed_form(self, modulus: int) -> ClosedForm | None:
        """Of the remainders, unless `modulus` is 0. Unknown first values must enter linearly."""
        if not 0 < self.width <= MAX_WIDTH:
            return None
        steps, runs = self.steps, {"": (rest := self._unroll(self.first, modulus))}
        for index in sorted(self.first.keys() - self.given):
            run = self._unroll(self.first | {index: 1}, modulus)
            runs[f" * {self.name} {index}"] = {i: run[i] - rest[i] for i in run if i in rest}
        for period in range(1, MAX_PERIOD + 1):
            self.problem.poll()
            if any(steps[i].rule != steps.get(i + period, steps[i]).rule for i in steps):
                continue
            form: ClosedForm = {factor: [] for factor in runs}
            for first, factor in product(range(self.start, self.start + period), runs):
                values = [runs[factor].get(first + period * k) for k in range(SAMPLES)]
                if (formula := guess(values)) is None:
                    break
                form[factor].append(formula)
            else:
                return form
        return None

    def _unroll(self, first: dict[int, Value], modulus: int) -> dict[int, Value]:
        """As far as each rule is linear in its last term, and the values stay small."""
        problem, values = self.problem, {i: v % modulus if modulus else v for i, v in first.items()}
        for index, (rule, place, call, used) in self.steps.items():
            problem.poll()
            point = {rule.variables[0]: place} | {c: values[i] for c, i in used.items()}
            sides = problem.graph.arguments(rule.conclusion)
            pairs = [[problem.at(side, point | {call: x}) for side in sides] for x in range(3)]
            gaps = [left - right for left, right in pairs if None not in (left, right)]
            if len(gaps) < 3 or gaps[0] == gaps[1] or gaps[0] + gaps[2] != 2 * gaps[1]:
                break
            value = Fraction(gaps[0], gaps[0] - gaps[1])
            if (value.numerator * value.denominator).bit_length() > MAX_BITS:
                break
            exact = int(value) if value.denominator == 1 else value
            values[index] = exact % modulus if modulus else exact
        return values


def _find_steps(problem: Problem, function: EntityId, indices: range) -> dict[int, Step]:
    graph, at, steps = problem.graph, problem.at, {}
    ways = [
        (rule, rule.variables[0], call)
        for rule in problem.rules
        if [carrier(graph, variable) for variable in rule.variables] == ["Nat"]
        and graph.head(rule.conclusion) == "Eq"
        and {graph.arguments(call)[:-1] for call in rule.calls} == {(function,)}
        for call in rule.calls
    ]
    for index, (rule, variable, call) in product(indices, ways):
        place = problem.preimage(graph.arguments(call)[1], variable, {}, index)
        if index in steps or place is None:
            continue
        used = {c: at(graph.arguments(c)[1], {variable: place}) for c in rule.calls if c != call}
        holds = all(at(b, {variable: place}) for b in rule.binders if b != variable)
        if holds and all(i in range(indices.start, index) for i in used.values()):
            steps[index] = Step(rule, place, call, used)
    return steps
