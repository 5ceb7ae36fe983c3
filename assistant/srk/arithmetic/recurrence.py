"""A far term of a recurrence that repeats, or that grows by a fixed amount in each period."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import apply, is_call, numeral
from assistant.srk.arithmetic.unrolling import MAX_PERIOD, Unrolled, unroll
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId


def extrapolate(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    far: dict[EntityId, list[int]] = {}
    for entity in graph.visible(problem.target):
        if is_call(problem, entity) and len(inner := graph.arguments(entity)) == 2:
            index = problem.evaluator.at(inner[1])
            if carrier(graph, inner[1]) == "Nat" and index is not None and index > MAX_PERIOD:
                far.setdefault(inner[0], []).append(index)
    for function, indices in far.items():
        if (sequence := unroll(problem, function)) and (period := sequence.period()):
            yield from _Induction(problem, sequence, period).witnesses(indices)


class _Induction:
    """States a window of terms after `k` periods, and moves it on by one period."""

    def __init__(self, problem: Problem, sequence: Unrolled, period: int) -> None:
        self._problem = problem
        self._sequence = sequence
        self._period = period
        self._namer = problem.namer()
        self._k = self._namer("k")
        self._name = problem.query.spell(sequence.function)
        start, values = min(sequence.values), sequence.values
        reach = (index - min(step.used, default=index) for index, step in sequence.steps.items())
        self._window = range(start, start + max(period, *reach, 1))
        self._grows = any(values[i] != values[i + period] for i in range(start, start + period))
        domain = problem.graph.head(
            problem.graph[problem.graph.type_of(sequence.function)].operands[-1]
        )
        self._check = "decide +kernel" if domain in ("Nat", "Int", "Rat") else "norm_num"

    def witnesses(self, indices: list[int]) -> Iterator[Witness]:
        window, period, k = self._window, self._period, self._k
        values, steps = self._sequence.values, self._sequence.steps
        following = range(window.stop, window.stop + period)
        if (
            not all(i in steps and i + period in steps for i in following)
            or min(indices) < window[0]
        ):
            return
        law, known = self._namer("h"), self._namer("ih")
        names = {i: self._namer("e") for i in range(window.start, following.stop)}

        def gather(first: int) -> str:
            parts = (names[i + first] + ".trans (by grind)" * self._grows for i in window)
            return "exact " + _tuple(list(parts))

        base = [self._derive(i, names, shifted=False) for i in window] + [gather(0)]
        step = [f"have {_tuple([names[i] for i in window])} := {known}"]
        step += [self._derive(i, names, shifted=True) for i in following] + [gather(period)]
        cases = f"| zero => ({'; '.join(base)}) | succ {k} {known} => ({'; '.join(step)})"
        claim = " ∧ ".join(self._claim(i, shifted=True) for i in window)
        lines = [f"have {law} ({k} : Nat) : {claim} := by induction {k} with {cases}"]
        results = [self._namer("h") for _ in indices]
        for result, index in zip(results, indices, strict=True):
            turns, offset = divmod(index - window.start, period)
            first, second = values[window[offset]], values[window[offset] + period]
            part = f"({law} {turns})" + ".2" * offset + ".1" * (offset + 1 < len(window))
            part += f".trans (by {self._check})" * self._grows
            value = numeral(first + turns * (second - first))
            lines.append(f"have {result} : {self._name} {index} = {value} := {part}")
        yield Witness((*lines, f"rw [{', '.join(results)}]"), closes=False, weight=0.7)

    def _claim(self, index: int, shifted: bool) -> str:
        values, k = self._sequence.values, self._k
        if not shifted:
            return f"{self._name} {index} = {numeral(values[index])}"
        growth = values[index + self._period] - values[index]
        value = f"{numeral(growth)} * {k} + " * bool(growth) + numeral(values[index])
        return f"{self._name} ({self._period} * {k} + {index}) = {value}"

    def _derive(self, index: int, names: dict[int, str], shifted: bool) -> str:
        steps = self._sequence.steps
        opening = f"have {names[index]} : {self._claim(index, shifted)} := "
        if index not in steps:
            return f"{opening}{self._sequence.given[index]}.trans (by {self._check})"
        rule, at, used = steps[index].rule, steps[index].at, steps[index].used
        place = (
            f"({steps[index + self._period].at - at} * {self._k} + {at})" if shifted else str(at)
        )
        (variable,) = rule.variables
        is_linear = {
            self._problem.graph.head(e) for e in self._problem.graph.visible(*rule.binders)
        }.isdisjoint(("Even", "Odd"))
        instance = apply(
            self._problem,
            rule,
            {variable: at},
            {variable: place},
            "omega" if is_linear else "grind",
        )
        # The indices agree only once they are computed.
        rewrite = f"rewrite (transparency := .default) [{', '.join(names[i] for i in used)}]; "
        check = "grind" if shifted and self._grows else self._check
        return f"{opening}({instance}).trans (by {rewrite * bool(used)}{check})"


def _tuple(parts: list[str]) -> str:
    return f"⟨{', '.join(parts)}⟩" if len(parts) > 1 else parts[0]
