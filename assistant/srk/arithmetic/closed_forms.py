"""A far term of a recurrence over a field, by a guessed formula that induction proves."""

from collections.abc import Iterator
from fractions import Fraction

from assistant.srk.arithmetic.guessing import CLEARINGS, SAMPLES, Formula, guess
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.arithmetic.shifts import Recurrence, conjunct, recurrences, window_induction
from assistant.srk.engine import Witness
from lean_bridge.text.brackets import argument

Terms = dict[str, Formula]  # each formula by the factor that it takes, which may be none


def solve_recurrence(problem: Problem) -> Iterator[Witness]:
    wanted = set(problem.graph.visible(problem.target))
    for recurrence in recurrences(problem):
        far = (call in wanted and (at or 0) > SAMPLES for call, at in recurrence.calls.items())
        if recurrence.domain in FIELD_NAMES and any(far) and (terms := _guessed(recurrence)):
            yield from _witnesses(recurrence, terms)


def _guessed(recurrence: Recurrence) -> Terms | None:
    """Without numbers for the first terms, the rule must be linear, and they are factors."""
    if given := recurrence.given():
        formula = guess(recurrence.unrolled([value for _, value in given], SAMPLES))
        return formula and {"": formula}
    width, name = recurrence.width, recurrence.problem.query.spell(recurrence.function)
    starts = [[int(row == place) for place in range(width)] for row in range(-1, width)]
    runs = [recurrence.unrolled(first, SAMPLES) for first in [*starts, [2] * width]]
    rest, *units, double = ([Fraction(v) for v in run if v is not None] for run in runs)
    if any(len(run) < SAMPLES for run in (rest, *units, double)):
        return None
    parts = [[a - b for a, b in zip(unit, rest, strict=True)] for unit in units]
    if double != [b + 2 * sum(column) for b, *column in zip(rest, *parts, strict=True)]:
        return None
    factors = [f" * {name} {recurrence.start + place}" for place in range(width)]
    named = zip([*factors, ""], [*parts, rest], strict=True)
    formulas = {factor: guess(values) for factor, values in named if any(values)}
    terms = {factor: formula for factor, formula in formulas.items() if formula}
    return terms if len(terms) == len(formulas) else None


def _witnesses(recurrence: Recurrence, terms: Terms) -> Iterator[Witness]:
    namer, width, given = recurrence.problem.namer(), recurrence.width, recurrence.given()
    law, n, known, rule = namer("h"), namer("n"), namer("ih"), namer("e")

    def claim(offset: int) -> str:
        texts = ((formula.shifted(offset).text(n), factor) for factor, formula in terms.items())
        value = " + ".join(argument(text) + factor if factor else text for text, factor in texts)
        return f"{recurrence.term(n, offset)} = {value}"

    if (instance := recurrence.instance(n)) is None:
        return
    base = "norm_num" + f" [{', '.join(proof for proof, _ in given)}]" * bool(given)
    kept = window_induction(known, width, "{}.trans (by push_cast; ring1)")
    stated = f"have {law} ({n} : ℕ) : {' ∧ '.join(map(claim, range(width)))}"
    turns = sorted({at - recurrence.start for at in recurrence.calls.values() if at is not None})
    results = {namer("h"): turn for turn in turns if turn >= width}
    uses = [f"have {name} := {recurrence.first_of(law, turn)}" for name, turn in results.items()]
    uses += [f"norm_num at {' '.join(results)}", recurrence.clearing(law)]
    for rank, last in enumerate(_last_terms(recurrence, instance, known, rule), 1):
        cases = f"| zero => {base} | succ {n} {known} => ({kept}{last})"
        steps = (f"{stated} := by induction {n} with {cases}", *uses)
        yield Witness(steps, closes=False, weight=0.9 / rank, lossless=True)


def _last_terms(recurrence: Recurrence, instance: str, known: str, rule: str) -> Iterator[str]:
    """Ways to prove the formula for the window's next term. Indices agree only once computed."""
    problem, width, offsets = recurrence.problem, recurrence.width, recurrence.offsets
    conclusion = recurrence.rule.conclusion
    if not (divisors := problem.divisors_in(conclusion)):
        yield f"have {rule} := {instance}; push_cast at {rule} ⊢; linarith!"
    if offsets.get(problem.graph.arguments(conclusion)[0]) == width:
        earlier = (conjunct(known, k, width) for k in sorted(set(offsets.values()) - {width}))
        opening = f"refine ({instance}).trans ?_; "
        opening += f"rewrite (transparency := .default) [{', '.join(earlier)}]; push_cast; "
        # A divisor with quotients in it is seen to be nonzero only after a second round.
        is_nested = not offsets.keys().isdisjoint(problem.graph.visible(*divisors))
        for first in ("", "field_simp; ring_nf; ")[: 1 + is_nested]:
            yield from (opening + first + clearing for clearing in CLEARINGS)
