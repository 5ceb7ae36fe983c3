"""Bound integer variables and try every case. A scan finds the bounds, and Lean proves them."""

import math
from collections.abc import Iterator
from itertools import product

from assistant.actions.goal import Namer
from assistant.algebra.expression import Op, carrier, view
from assistant.srk.arithmetic.problem import CASE_FINISHER, Problem, alternatives, by_evaluation
from assistant.srk.arithmetic.ranges import SCAN_WIDTHS, Range, scanned_ranges, stated_range
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_SPLIT = 128


def bound_and_split(problem: Problem) -> Iterator[Witness]:
    hard = [e for e in problem.subterms if problem.is_nonlinear(e)]
    variables = [v for v in problem.variables(*hard) if problem.is_integer(v)]
    if len(variables) not in SCAN_WIDTHS:
        return
    stated = {variable: stated_range(problem, variable) for variable in variables}
    usable = usable_facts(problem, variables)
    options = [stated]
    if not all(math.isfinite(r.size) for r in stated.values()) and problem.has("nlinarith"):
        options += scanned_ranges(problem, stated, [fact for _, fact in usable])
    seen = set()
    for rank, ranges in enumerate(options):
        for steps in _scripts(problem, stated, ranges, usable):
            if steps not in seen:
                seen.add(steps)
                yield Witness(steps, weight=(0.6, 0.5, 0.3)[rank])


def usable_facts(problem: Problem, variables: list[EntityId]) -> list[tuple[str, EntityId]]:
    sample = dict.fromkeys(variables, 1)
    return [
        (proof, fact)
        for proof, fact in problem.facts
        if set() < set(problem.variables(fact)) <= set(variables)
        and problem.evaluator.at(fact, sample) is not None
    ]


def _prove_bound(
    problem: Problem, variable: EntityId, bound: int, upper: bool, namer: Namer
) -> str:
    graph, name, denial = problem.graph, problem.query.spell(variable), namer("h")
    hints = []
    if carrier(graph, variable) == "Int":
        hints += [f"sq_nonneg {name}", f"sq_nonneg ({name} {'-+'[bound >= 0]} {abs(bound)})"]
    for entity in problem.subterms:
        op, inner = view(graph, entity)
        if op is Op.POW and carrier(graph, entity) == "Nat" and problem.variables(inner[1]):
            base = problem.evaluator.at(inner[0])
            if base and inner[1] == variable and upper:
                above = f"(show {bound + 1} ≤ {name} from {denial})"
                hints.append(f"Nat.pow_le_pow_right (show 0 < {base} by decide) {above}")
            elif base:
                hints.append(f"Nat.one_le_pow {problem.argument(inner[1])} {base} (by decide)")
    claim = f"{name} ≤ {bound}" if upper else f"{bound} ≤ {name}"
    listed = f" [{', '.join(hints)}]" if hints else ""
    return f"have {namer('h')} : {claim} := by by_contra! {denial}; nlinarith{listed}"


def _scripts(
    problem: Problem,
    stated: dict[EntityId, Range],
    ranges: dict[EntityId, Range],
    usable: list[tuple[str, EntityId]],
) -> Iterator[tuple[str, ...]]:
    def proofs(variables: list[EntityId]) -> list[str]:
        namer = problem.namer()
        return [
            _prove_bound(problem, variable, int(ranges[variable][upper]), upper, namer)
            for variable in variables
            for upper in (False, True)
            if ranges[variable][upper] != stated[variable][upper]
        ]

    everything = list(ranges)
    is_natural = all(carrier(problem.graph, variable) == "Nat" for variable in ranges)
    budget = problem.evaluation_budget(*problem.statements)
    is_few = is_natural and math.prod(r.high + 1 for r in ranges.values()) <= budget
    if is_few and (last := _evaluate_all(problem, ranges, usable)):
        yield (*proofs(everything), last)
    narrow = [variable for variable in ranges if 1 <= ranges[variable].size <= MAX_SPLIT]
    if not narrow or any(ranges[v].size == stated[v].size == 1 for v in narrow):
        return
    if math.prod(ranges[variable].size for variable in narrow) > MAX_SPLIT // 2:
        narrow = [min(narrow, key=lambda variable: ranges[variable].size)]
    splits = [_split(problem, variable, ranges[variable]) for variable in narrow]
    yield (*proofs(narrow), " <;> ".join([*splits, CASE_FINISHER]))


def _split(problem: Problem, variable: EntityId, bounds: Range) -> str:
    name = problem.query.spell(variable)
    if problem.has("interval_cases") and bounds.size > 1:
        return f"interval_cases {name}"
    values = range(int(bounds.low), int(bounds.high) + 1)
    return (
        f"obtain {' | '.join('rfl' for _ in values)} : {alternatives(name, values)} := (by omega)"
    )


def _evaluate_all(
    problem: Problem, ranges: dict[EntityId, Range], usable: list[tuple[str, EntityId]]
) -> str | None:
    """One bounded statement for the kernel to evaluate, if it comes out true here."""
    graph, at, spell = problem.graph, problem.evaluator.at, problem.query.spell
    facts = [fact for _, fact in usable]
    if any(carrier(graph, e) == "Real" for e in graph.visible(problem.target, *facts)):
        return None
    for values in product(*(range(int(r.high) + 1) for r in ranges.values())):
        problem.query.remaining()
        point = dict(zip(ranges, values, strict=True))
        if all(at(fact, point) for fact in facts) and not at(problem.target, point):
            return None
    binders = "".join(f"∀ {spell(variable)} ≤ {r.high}, " for variable, r in ranges.items())
    statement = " → ".join(problem.argument(part) for part in [*facts, problem.target])
    given = [f"{spell(variable)} (by omega)" for variable in ranges] + [p for p, _ in usable]
    return f"exact {by_evaluation(binders + statement)} {' '.join(given)}"
