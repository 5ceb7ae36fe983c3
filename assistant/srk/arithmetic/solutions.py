"""The few natural numbers that fit the hypotheses, whatever the target says of them."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier, relation
from assistant.srk.arithmetic.bounds import usable_facts
from assistant.srk.arithmetic.evaluation import Point
from assistant.srk.arithmetic.problem import MAX_EVALUATED, Problem, by_evaluation
from assistant.srk.arithmetic.ranges import stated_range
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_VARIABLES, MAX_SOLUTIONS, MAX_BOUND = 3, 6, 200
_GROWING = {"HAdd.hAdd", "HMul.hMul", "HPow.hPow", "OfNat.ofNat", ""}

Fact = tuple[str, EntityId]


def list_solutions(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    hard = (e for e in problem.subterms if problem.is_nonlinear(e))
    variables = [v for v in problem.variables(*hard) if carrier(graph, v) == "Nat"]
    if not 0 < len(variables) <= MAX_VARIABLES:
        return
    facts = usable_facts(problem, variables)
    facts.sort(key=lambda fact: any(map(problem.is_nonlinear, graph.visible(fact[1]))))
    points: list[Point] = [{}]
    statement, given, work = "", [], 0
    for count, variable in enumerate(variables, 1):
        if (found := _upper_bound(problem, variable, variables, facts)) is None:
            return
        bound, reason = found
        points = [{**point, variable: value} for point in points for value in range(bound + 1)]
        if (work := work + len(points)) > 2 * MAX_EVALUATED:
            return
        statement += f"∀ {graph[variable].label} ≤ {bound}, "
        given.append(f"{graph[variable].label} (by {reason})")
        for proof, fact in facts:  # Each is tested as early as it can be, to spare the kernel.
            problem.query.remaining()
            if variable in (used := problem.variables(fact)) and set(used) <= set(
                variables[:count]
            ):
                points = [point for point in points if problem.evaluator.at(fact, point)]
                statement += f"{problem.argument(fact)} → "
                given.append(proof)
    if 0 < len(points) <= MAX_SOLUTIONS:
        rows = (" ∧ ".join(f"{graph[v].label} = {p[v]}" for v in variables) for p in points)
        pattern = "rfl" if len(variables) == 1 else f"⟨{', '.join('rfl' for _ in variables)}⟩"
        listed = f"{by_evaluation(statement + ' ∨ '.join(rows))} {' '.join(given)}"
        split = f"obtain {' | '.join(pattern for _ in points)} := {listed}"
        # A target that can be evaluated has shorter proofs, which should come first.
        is_open = problem.evaluator.at(problem.target, points[0]) is None
        yield Witness((split,), closes=False, weight=0.5 if is_open else 0.15, lossless=is_open)


def _upper_bound(
    problem: Problem, variable: EntityId, variables: list[EntityId], facts: list[Fact]
) -> tuple[int, str] | None:
    """As stated, or from a sum that grows with the variable and is bounded by a number.

    It comes with the tactic that proves it.
    """
    graph, at = problem.graph, problem.evaluator.at
    bounds = [(stated_range(problem, variable).high, "omega")]
    for _, fact in facts:
        found = relation(graph, fact)
        if found and found.symbol != "≠" and (limit := at(found.right)) is not None:
            grows = {graph.head(entity) for entity in graph.visible(found.left)} <= _GROWING
            for value in range(MAX_BOUND + 2) if grows else ():
                if (at(found.left, {**dict.fromkeys(variables, 0), variable: value}) or 0) > limit:
                    is_hard = any(map(problem.is_nonlinear, graph.visible(found.left)))
                    bounds.append((value - 1, "nlinarith" if is_hard else "omega"))
                    break
    usable = (pair for pair in bounds if problem.has(pair[1]) and 0 <= pair[0] <= MAX_BOUND)
    return min(((int(bound), reason) for bound, reason in usable), default=None)
