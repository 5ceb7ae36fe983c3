"""Numbers too large to compute with, of which only a remainder is asked."""

from collections.abc import Iterator

from assistant.srk.arithmetic.problem import Problem, by_evaluation
from assistant.srk.arithmetic.residues import (
    MAX_MODULUS,
    is_exponential,
    power_cycle,
    stated_moduli,
)
from assistant.srk.arithmetic.shifts import Recurrence, recurrences, window_induction
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId, Form

MAX_CYCLE = 64
_HUGE = 10**6  # as an exponent


def forget_huge_values(problem: Problem) -> Iterator[Witness]:
    """Of `k = 7 ^ 900`, keeps the residues that matter, so that no tactic computes `2 ^ k`."""
    graph, at = problem.graph, problem.evaluator.at
    for local, fact in zip(graph.hypotheses, graph.facts, strict=True):
        if graph.head(fact) != "Eq" or not (moduli := stated_moduli(problem)):
            continue
        variable, value = graph.arguments(fact)[0], at(graph.arguments(fact)[1])
        powers = [e for e in problem.subterms if is_exponential(problem, e)]
        bases = [at(graph.arguments(e)[0]) for e in powers if variable in graph.visible(e)]
        is_huge = isinstance(value, int) and value > _HUGE and moduli[0] <= MAX_MODULUS
        if not (bases and is_huge and graph[variable].form is Form.VARIABLE):
            continue
        cycles = [power_cycle(base, moduli[0]) for base in bases]
        periods = dict.fromkeys([moduli[0], *(len(cycle) - start for cycle, start in cycles)])
        name, proof, namer = graph[variable].label, graph[local.entity].label, problem.namer()
        claims = [f"{name} % {period} = {value % period}" for period in periods if period > 1]
        claims += [f"{start} ≤ {name}" for _, start in cycles if start]
        steps = [f"have {namer('h')} : {c} := by rw [{proof}]; decide +kernel" for c in claims]
        yield Witness((*steps, f"clear {proof}"), closes=False, lossless=True, weight=0.9)


def cycle_residues(problem: Problem) -> Iterator[Witness]:
    """The remainders of a linear recurrence on ℕ repeat."""
    graph = problem.graph
    remainders = [e for e in graph.visible(problem.target) if graph.head(e) == "HMod.hMod"]
    moduli = (problem.evaluator.at(graph.arguments(entity)[1]) for entity in remainders)
    if modulus := next((m for m in moduli if isinstance(m, int) and m > 1), None):
        for recurrence in recurrences(problem):
            if recurrence.domain == "Nat" and recurrence.given():
                yield from _cycle(recurrence, modulus)


def _coefficients(recurrence: Recurrence) -> list[int] | None:
    """Of the window's terms and of 1, if the rule seems to be a sum of their multiples."""
    width, following = recurrence.width, recurrence.following
    units = [following([int(row == k) for k in range(width)], 0) for row in range(width + 1)]
    *ones, rest = known = [value for value in units if isinstance(value, int)] or [0]
    slopes, trial = [one - rest for one in ones], [7 + k * k for k in range(width)]
    if len(known) <= width or min(*slopes, rest) < 0:
        return None
    expected = rest + sum(a * b for a, b in zip(slopes, trial, strict=True))
    return [*slopes, rest] if following(trial, 5) == expected else None


def _residue(problem: Problem, index: EntityId, period: int) -> tuple[int, str] | None:
    """If one hypothesis seems to fix it, with a tactic that says so."""
    for proof, fact in problem.facts:
        if problem.variables(fact) == [index]:
            fit = (n for n in range(8 * MAX_CYCLE) if problem.evaluator.at(fact, {index: n}))
            if len(residues := {n % period for n in fit}) == 1:
                is_folded = problem.graph.head(fact) == "Nat.ModEq"
                unfolding = f"have : _ % _ = _ % _ := {proof}; " * is_folded
                return residues.pop(), f"{unfolding}omega"
    return None


def _cycle(recurrence: Recurrence, modulus: int) -> Iterator[Witness]:
    problem, width, given = recurrence.problem, recurrence.width, recurrence.given()
    if (coefficients := _coefficients(recurrence)) is None:
        return
    values = recurrence.unrolled([value for _, value in given], MAX_CYCLE + width)
    table = [value % modulus for value in values if value is not None]
    period = next((p for p in range(1, MAX_CYCLE + 1) if table[p : p + width] == table[:width]), 0)
    namer = problem.namer()
    law, n, known, rule, row = (namer(base) for base in ("h", "n", "ih", "e", "e"))
    if not period or (instance := recurrence.instance(n)) is None:
        return

    def entry(offset: int) -> str:
        return f"{table[:period]}.getD ({f'({n} + {offset})' if offset else n} % {period}) 0"

    def combined(parts: list[str]) -> str:
        *slopes, rest = coefficients
        terms = [f"{c} * " * (c > 1) + part for c, part in zip(slopes, parts, strict=True) if c]
        return " + ".join(terms + [str(rest)] * bool(rest or not terms))

    claims = [f"{recurrence.term(n, k)} % {modulus} = {entry(k)}" for k in range(width + 1)]
    rows = (
        f"∀ {n} < {period}, ({combined([*map(entry, range(width))])}) % {modulus} = {entry(width)}"
    )
    earlier = combined([recurrence.term(n, k) for k in range(width)])
    step = window_induction(known, width, "{}") + f"change {claims[-1]}; "
    step += (
        f"have {rule} : {recurrence.term(n, width)} = {earlier} := (by have := {instance}; grind); "
    )
    step += f"have {row} := {by_evaluation(rows)} ({n} % {period}) (by omega); "
    step += f"simp only [Nat.mod_add_mod, Nat.mod_mod] at {row}; omega"
    base = f"simp [{', '.join(proof for proof, _ in given)}]"
    cases = f"| zero => {base} | succ {n} {known} => ({step})"
    steps = [f"have {law} ({n} : Nat) : {' ∧ '.join(claims[:-1])} := by induction {n} with {cases}"]
    for call, index in recurrence.calls.items():
        if call not in problem.graph.visible(problem.target):
            continue
        if index is not None and (turn := index - recurrence.start) >= 0:
            value = f"{problem.argument(call)} % {modulus} = {table[turn % period]}"
            steps.append(f"have {namer('h')} : {value} := {recurrence.first_of(law, turn)}")
        elif index is None and not recurrence.start:
            place, name = problem.graph.arguments(call)[1], namer("h")
            steps.append(f"have {name} := {recurrence.first_of(law, problem.argument(place))}")
            if known_residue := _residue(problem, place, period):
                residue, reason = known_residue
                shown = f"show {problem.argument(place)} % {period} = {residue} by {reason}"
                steps.append(f"rewrite [{shown}] at {name}")
                steps.append(f"change _ = {table[residue]} at {name}")
    if len(steps) > 1:
        yield Witness((*steps, recurrence.clearing(law)), closes=False, weight=0.9)
