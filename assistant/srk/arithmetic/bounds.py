"""Bound integer variables and try every case. A scan finds the bounds, and Lean proves them."""

import math
from collections.abc import Iterator
from dataclasses import replace

from assistant.actions.goal import Namer
from assistant.algebra.expression import Op, carrier, view
from assistant.srk.arithmetic.problem import CASE_FINISHER, Problem, alternatives, by_evaluation
from assistant.srk.arithmetic.ranges import SCAN_WIDTHS, Box, Range, scanned_ranges, stated_range
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_SPLIT = 128
MAX_SOLUTIONS = 6
MAX_WORK = 3000  # points. The kernel cannot be interrupted, so it is given only short jobs.
_COSTLY, _COST = {"Nat.divisors", "Nat.Prime", "Nat.factorial"}, 12  # in points

Facts = list[tuple[str, EntityId]]


def bound_and_enumerate(problem: Problem) -> Iterator[Witness]:
    variables = list(filter(problem.is_integer, problem.variables(*problem.nonlinear)))
    if len(variables) not in SCAN_WIDTHS:
        return
    facts = [pair for pair in problem.facts if _is_decidable(problem, pair[1], variables)]
    facts.sort(key=lambda pair: not problem.heads(pair[1]).isdisjoint(_COSTLY))
    stated = {variable: stated_range(problem, variable) for variable in variables}
    boxes = [stated]
    if not all(math.isfinite(r.size) for r in stated.values()) and problem.has("nlinarith"):
        boxes += scanned_ranges(problem, stated, [fact for _, fact in facts])
    for box, weight in zip(boxes, (0.6, 0.5, 0.3), strict=False):
        for bounded, last in (*_evaluate(problem, box, facts), *_split(problem, stated, box)):
            namer = problem.namer()
            bounds = (
                _prove_bound(problem, variable, int(box[variable][upper]), upper, namer)
                for variable in bounded
                for upper in (False, True)
                if box[variable][upper] != stated[variable][upper]
            )
            yield replace(last, steps=(*bounds, *last.steps), weight=weight)


def _is_decidable(problem: Problem, statement: EntityId, variables: list[EntityId]) -> bool:
    """Whether the kernel can evaluate it quickly, once the variables have values."""
    graph, parts = problem.graph, list(problem.graph.visible(statement))
    return (
        set(problem.variables(statement)) <= set(variables)
        and not any(graph.free_bound[e] or graph.head(e) == "Nat.choose" for e in parts)
        and not any(carrier(graph, e) in ("Real", "Complex") for e in parts)
        and problem.at(statement, dict.fromkeys(variables, 1)) is not None
    )


def _prove_bound(
    problem: Problem, variable: EntityId, bound: int, upper: bool, namer: Namer
) -> str:
    graph, name, denial = problem.graph, problem.spell(variable), namer("h")
    hints = []
    if carrier(graph, variable) == "Int":
        hints += [f"sq_nonneg {name}", f"sq_nonneg ({name} {'-+'[bound >= 0]} {abs(bound)})"]
    for entity in problem.subterms:
        op, inner = view(graph, entity)
        if op is Op.POW and carrier(graph, entity) == "Nat" and problem.variables(inner[1]):
            base = problem.at(inner[0])
            if base and inner[1] == variable and upper:
                above = f"(show {bound + 1} ≤ {name} from {denial})"
                hints.append(f"Nat.pow_le_pow_right (show 0 < {base} by decide) {above}")
            elif base:
                hints.append(f"Nat.one_le_pow {problem.argument(inner[1])} {base} (by decide)")
    claim = f"{name} ≤ {bound}" if upper else f"{bound} ≤ {name}"
    listed = f" [{', '.join(hints)}]" if hints else ""
    return f"have {namer('h')} : {claim} := by by_contra! {denial}; nlinarith{listed}"


def _split(problem: Problem, stated: Box, box: Box) -> Iterator[tuple[list[EntityId], Witness]]:
    """A case for each value, with the variables whose bounds that needs."""
    narrow = [variable for variable in box if 1 <= box[variable].size <= MAX_SPLIT]
    if not narrow or any(box[v].size == stated[v].size == 1 for v in narrow):
        return
    if math.prod(box[variable].size for variable in narrow) > MAX_SPLIT // 2:
        narrow = [min(narrow, key=lambda variable: box[variable].size)]
    splits = [_cases(problem, problem.spell(v), box[v]) for v in narrow]
    yield narrow, Witness((" <;> ".join([*splits, CASE_FINISHER]),))


def _cases(problem: Problem, name: str, bounds: Range) -> str:
    if problem.has("interval_cases") and bounds.size > 1:
        return f"interval_cases {name}"
    values = range(int(bounds.low), int(bounds.high) + 1)
    pattern = " | ".join("rfl" for _ in values)
    return f"obtain {pattern} : {alternatives(name, values)} := (by omega)"


def _evaluate(problem: Problem, box: Box, facts: Facts) -> Iterator[tuple[list[EntityId], Witness]]:
    """One bounded statement for the kernel. It ends in the target, or else lists the solutions."""
    graph, at, variables = problem.graph, problem.at, list(box)
    points: list[dict[EntityId, int]] = [{}]
    premises, given, work = "", [], 0.0
    for variable, (_, high) in box.items():
        work += len(points) * (high + 1)
        if carrier(graph, variable) != "Nat" or work > MAX_WORK or math.isinf(high):
            return
        points = [{**p, variable: value} for p in points for value in range(int(high) + 1)]
        premises += f"∀ {graph[variable].label} ≤ {high}, "
        given.append(f"{graph[variable].label} (by omega)")
        for proof, fact in facts:  # Each is tested as early as it can be, to spare the kernel.
            if problem.variables(fact)[-1:] == [variable]:
                problem.poll()
                work += len(points) * _COST * bool(problem.heads(fact) & _COSTLY)
                points = [point for point in points if at(fact, point)]
                premises += f"{problem.argument(fact)} → "
                given.append(proof)
    if work + len(points) * _COST * bool(problem.heads(problem.target) & _COSTLY) > MAX_WORK:
        return
    if _is_decidable(problem, problem.target, variables):
        if all(at(problem.target, point) for point in points):
            claim = by_evaluation(premises + problem.argument(problem.target))
            yield variables, Witness((f"exact {claim} {' '.join(given)}",))
    elif 0 < len(points) <= MAX_SOLUTIONS:
        rows = (" ∧ ".join(f"{graph[v].label} = {p[v]}" for v in box) for p in points)
        claim = by_evaluation(premises + " ∨ ".join(rows))
        pattern = "rfl" if len(box) == 1 else f"⟨{', '.join('rfl' for _ in box)}⟩"
        split = f"obtain {' | '.join(pattern for _ in points)} := {claim} {' '.join(given)}"
        yield variables, Witness((split,), closes=False, lossless=True)
