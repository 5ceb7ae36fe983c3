"""A recurrence that relates each term to a window of those just before it, in any arrangement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from assistant.algebra.expression import MAX_CONSTANT_BITS, carrier
from assistant.srk.arithmetic.evaluation import Number
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import Rule, apply, is_call, rules
from lean_bridge.hypergraph.graph import EntityId

MAX_WINDOW = 4
_FAR, _SEARCHED = 1000, 12


@dataclass(frozen=True)
class Recurrence:
    """The rule at `place + n` relates the terms from `start + n` to `start + n + width`."""

    problem: Problem
    rule: Rule
    function: EntityId
    start: int
    place: int
    offsets: dict[EntityId, int]  # of each call in the window
    calls: dict[EntityId, int | None]  # the goal's own, with the indices that are numbers

    @property
    def width(self) -> int:
        return max(self.offsets.values())

    @property
    def domain(self) -> str:
        return carrier(self.problem.graph, self.rule.calls[0])

    def term(self, variable: str, offset: int) -> str:
        index = self.start + offset
        name = self.problem.query.spell(self.function)
        return f"{name} ({variable} + {index})" if index else f"{name} {variable}"

    def instance(self, variable: str) -> str | None:
        (bound,) = self.rule.variables
        text = f"({variable} + {self.place})" if self.place else variable
        return apply(self.problem, self.rule, {bound: _FAR}, {bound: text}, "omega")

    def first_of(self, law: str, turn: object) -> str:
        """A law speaks of a whole window."""
        return f"({law} {turn}).1" if self.width > 1 else f"{law} {turn}"

    def clearing(self, law: str) -> str:
        """Closers would only unroll these in vain."""
        return f"clear {law}" + f" {self.rule.proof}" * ("." not in self.rule.proof)

    def given(self) -> list[tuple[str, Number]]:
        """The proofs and values of the first window, or none if they are not all stated."""
        graph, found = self.problem.graph, {}
        for proof, fact in self.problem.facts:
            if graph.head(fact) == "Eq":
                left, right = graph.arguments(fact)
                if (value := self.problem.evaluator.at(right)) is not None:
                    found[self.calls.get(left)] = (proof, value)
        window = range(self.start, self.start + self.width)
        return [found[index] for index in window] if found.keys() >= set(window) else []

    def unrolled(self, first: Sequence[Number], count: int) -> list[Number | None]:
        values: list[Number | None] = list(first)
        while len(values) < count:
            self.problem.query.remaining()
            window = [value for value in values[-self.width :] if value is not None]
            is_whole = len(window) == self.width
            values.append(self.following(window, len(values) - self.width) if is_whole else None)
        return values

    def following(self, window: Sequence[Number], turn: int) -> Number | None:
        """The rule must be linear in its last term."""
        gaps = []
        for trial in range(3):
            point = {call: [*window, trial][offset] for call, offset in self.offsets.items()}
            point[self.rule.variables[0]] = self.place + turn
            sides = self.problem.graph.arguments(self.rule.conclusion)
            left, right = (self.problem.evaluator.at(side, point) for side in sides)
            if left is None or right is None:
                return None
            gaps.append(left - right)
        if gaps[0] == gaps[1] or gaps[0] + gaps[2] != 2 * gaps[1]:
            return None
        value = Fraction(gaps[0]) / (gaps[0] - gaps[1])
        is_small = (value.numerator * value.denominator).bit_length() <= MAX_CONSTANT_BITS
        return (int(value) if value.denominator == 1 else value) if is_small else None


def recurrences(problem: Problem) -> Iterator[Recurrence]:
    graph, at = problem.graph, problem.evaluator.at
    for rule in rules(problem):
        variable, calls = rule.variables[0], [graph.arguments(call) for call in rule.calls]
        is_shaped = len(rule.variables) == 1 and graph.head(rule.conclusion) == "Eq"
        if not is_shaped or carrier(graph, variable) != "Nat" or len(calls) < 2:
            continue
        function = calls[0][0]
        if any(call[0] != function or len(call) != 2 for call in calls):
            continue
        here, there = ([at(c[1], {variable: n}) for c in calls] for n in (_FAR, _FAR + 1))
        if None in here or [index + 1 for index in here] != there:
            continue
        own = {
            entity: at(graph.arguments(entity)[1])
            for entity in problem.subterms
            if is_call(problem, entity) and graph.arguments(entity)[0] == function
        }
        lowest = min((index for index in own.values() if index is not None), default=0)
        premises, lag = [b for b in rule.binders if b != variable], _FAR - min(here)
        if premises and not all(at(p, {variable: n}) for p in premises for n in (_FAR, _FAR + 1)):
            continue
        offsets = {call: index - min(here) for call, index in zip(rule.calls, here, strict=True)}
        for start in (
            range(lowest, lowest + _SEARCHED) if max(offsets.values()) <= MAX_WINDOW else ()
        ):
            if start + lag >= 0 and all(at(p, {variable: start + lag}) for p in premises):
                if max(offsets.values()):
                    yield Recurrence(problem, rule, function, start, start + lag, offsets, own)
                break


def conjunct(proof: str, place: int, count: int) -> str:
    return proof + ".2" * place + ".1" * (place + 1 < count)


def window_induction(known: str, width: int, last: str) -> str:
    """The step of an induction on a window: all but its last term are known already."""
    kept = [conjunct(known, place, width) for place in range(1, width)]
    return f"refine ⟨{', '.join([*(last.format(proof) for proof in kept), '?_'])}⟩; " * bool(kept)
