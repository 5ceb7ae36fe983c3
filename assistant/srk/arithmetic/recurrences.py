"""A far term of a recurrence: unroll it, guess a closed form, and prove that by induction.

The closed form has a period, and a formula for each class of indices modulo the period. So a
sequence that repeats has constant formulas, and one with a single formula has period 1. Where the
terms have no closed form, their remainders may. The induction states a window of terms after `k`
periods, and moves it on by one period.
"""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.algebra.printing import number, operand, product, total
from assistant.srk.arithmetic.guessing import CLEARINGS, SAMPLES
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import is_call
from assistant.srk.arithmetic.unrolling import ClosedForm, Sequence
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId


def solve_recurrence(problem: Problem) -> Iterator[Witness]:
    graph, at = problem.graph, problem.at
    terms: dict[EntityId, dict[int, EntityId]] = {}
    for call in problem.subterms:
        function, *inner = graph.arguments(call) if is_call(graph, call) else [call]
        if [carrier(graph, e) for e in inner] == ["Nat"] and (index := at(inner[0])) is not None:
            terms.setdefault(function, {})[index] = call
    wanted = list(graph.visible(problem.target))
    divisors = (at(graph.arguments(e)[1]) for e in wanted if graph.head(e) == "HMod.hMod")
    moduli = [divisor for divisor in divisors if isinstance(divisor, int) and divisor > 1]
    for function, calls in terms.items():
        if any(call in wanted and i > min(calls) + SAMPLES for i, call in calls.items()):
            sequence = Sequence(problem, function, calls)
            for modulus in (0, *moduli[:1]) if sequence.domain == "Nat" else (0,):
                if form := sequence.closed_form(modulus):
                    yield from _Induction(sequence, form, modulus).witnesses()
                    break


class _Induction:
    def __init__(self, sequence: Sequence, form: ClosedForm, modulus: int) -> None:
        self._sequence, self._form, self._modulus = sequence, form, modulus
        self._problem, self._period = sequence.problem, len(form[""])
        self._window = range(sequence.start, sequence.start + max(self._period, sequence.width))
        self._names: dict[int, str] = {}  # of the terms' values, within the induction
        self._varies = any(f.varies for formulas in form.values() for f in formulas)
        is_exact = sequence.domain in ("Nat", "Int", "Rat")
        self._compute = "grind" if len(form) > 1 else "decide +kernel" if is_exact else "norm_num"

    def witnesses(self) -> Iterator[Witness]:
        sequence, window, namer = self._sequence, self._window, self._problem.namer()
        law, known, k = map(namer, ("h", "ih", "k"))
        self._names = {i: namer("e") for i in range(window.start, window.stop + self._period)}
        statement = " ∧ ".join(self._claim(index, k) for index in window)
        base = [self._derive(index, "", self._compute) for index in window]
        base.append(f"exact {self._gather(0, self._compute)}")
        results = {namer("h"): i for i in sorted(sequence.calls.keys() - sequence.first)}
        uses = [f"have {h} : {self._claim(i)} := {self._value(law, i)}" for h, i in results.items()]
        rules = {step.rule.proof for step in sequence.steps.values() if "." not in step.rule.proof}
        uses.append(f"clear {' '.join([law, *sorted(rules)])}")  # Closers would only unroll them.
        wanted = set(self._problem.graph.visible(self._problem.target))
        shown = (name for name, i in results.items() if sequence.calls[i] in wanted)
        uses += [] if self._modulus else [f"rw [{', '.join(shown)}]"]
        for rank, (finish, shift) in enumerate(self._finishers(), 1):
            step = [f"have {_tuple([self._names[index] for index in window])} := {known}"]
            step += [self._derive(window.stop + i, k, finish) for i in range(self._period)]
            step.append(f"exact {self._gather(self._period, shift)}")
            cases = f"| zero => ({'; '.join(base)}) | succ {k} {known} => ({'; '.join(step)})"
            proved = f"have {law} ({k} : Nat) : {statement} := by induction {k} with {cases}"
            yield Witness((proved, *uses), closes=False, weight=0.9 / rank, lossless=True)

    def _finishers(self) -> list[tuple[str, str]]:
        """Tactics for the formula of a new term, each with one that moves `k` on in a formula."""
        if not any(f.denominator.degree() for formulas in self._form.values() for f in formulas):
            return [("grind" if self._varies else self._compute, "grind")]
        # A divisor with quotients in it is seen to be nonzero only after a second round.
        rounds = (first + last for first in ("", "field_simp; ring_nf; ") for last in CLEARINGS)
        return [(clearing, "push_cast; ring1") for clearing in rounds]

    def _term(self, index: int, k: str) -> str:
        return f"{self._sequence.name} {_affine(self._period, k, index)}"

    def _claim(self, index: int, k: str = "") -> str:
        """The value at the index, or `k` periods later."""
        periods, offset = divmod(index - self._sequence.start, self._period)
        parts = []
        for factor, formulas in self._form.items():
            formula = formulas[offset].shifted(periods)
            if (text := formula.text(k) if k else number(formula.at(0))) != "0":
                parts.append(operand(text) + factor if factor else text)
        remainder = f" % {self._modulus}" * bool(self._modulus)
        return f"{self._term(index, k)}{remainder} = {' + '.join(parts) or 0}"

    def _derive(self, index: int, k: str, finish: str) -> str:
        sequence, graph = self._sequence, self._problem.graph
        opening = f"have {self._names[index]} : {self._claim(index, k)} := by "
        if index in sequence.first:
            given = sequence.given.get(index)
            return f"({opening}{f'rewrite [{given}]; ' * bool(given)}{finish})"
        rule, at, call, used = sequence.steps[index]
        stride = sequence.steps[index + self._period].at - at
        place = _affine(stride, k, at)
        by = "grind" if self._problem.heads(*rule.binders) & {"Even", "Odd"} else "omega"
        (variable,) = rule.variables
        instance = rule.instance(self._problem.at, {variable: at}, {variable: place}, by)
        earlier = []
        for i in dict.fromkeys(used.values()):
            if self._modulus:
                earlier.append(f"← Nat.div_add_mod ({self._term(i, k)}) {self._modulus}")
            earlier.append(self._names[i])
        rewrite = "rewrite (transparency := .default)"  # Indices agree only once computed.
        if call != graph.arguments(rule.conclusion)[0]:
            return f"({opening}have := {instance}; {rewrite} [{', '.join(earlier)}] at this; grind)"
        last = "simp [Nat.add_mod, Nat.mul_mod]" if self._modulus else finish
        has_cast = place != k and "Nat.cast" in self._problem.heads(rule.conclusion)
        last = "push_cast; " * (has_cast and "field_simp" in last) + last  # never an idle one
        return f"({opening}{rewrite} [{', '.join([str(instance), *earlier])}]; {last})"

    def _gather(self, shift: int, by: str) -> str:
        suffix = f".trans (by {by})" * self._varies
        return _tuple([self._names[index + shift] + suffix for index in self._window])

    def _value(self, law: str, index: int) -> str:
        periods, offset = divmod(index - self._sequence.start, self._period)
        conjunct = f"({law} {periods})" + ".2" * offset + ".1" * (offset + 1 < len(self._window))
        return conjunct + f".trans (by {self._compute})" * self._varies


def _affine(slope: int, k: str, offset: int) -> str:
    """Only the offset, if `k` is empty."""
    terms = [product([k], slope)] * bool(k) + [str(offset)] * bool(offset)
    return operand(total(terms))


def _tuple(parts: list[str]) -> str:
    return f"⟨{', '.join(parts)}⟩" if len(parts) > 1 else parts[0]
