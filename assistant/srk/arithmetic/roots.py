"""A witness for `∃`, from an equation of degree one or two in the bound variable."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.algebra.polynomial import ZERO, Polynomial
from assistant.algebra.printing import applied, notation
from assistant.algebra.surd import MAX_RADICAND, square_root
from assistant.srk.arithmetic.elimination import is_small
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.arithmetic.radicals import radicands, square_of_root, written
from assistant.srk.engine import Witness
from assistant.srk.lift import Lifter


def solve_for_witness(problem: Problem) -> Iterator[Witness]:
    graph, lifter = problem.graph, Lifter(problem.query)
    scope = graph.scope(problem.target)
    if not scope or (domain := carrier(graph, scope.variable)) not in (*FIELD_NAMES, "Int"):
        return
    (unknown,) = lifter.lift(scope.variable).unknowns
    for part in graph.visible(scope.body):
        if graph.head(part) == "Eq" and graph.free_bound[part] == {scope.variable}:
            gap = lifter.difference(*graph.arguments(part))
            bound = {u for u in gap.unknowns if graph.free_bound[lifter.atoms[u]]}
            for factor, _ in gap.factor()[1] if bound == {unknown} and is_small(gap) else ():
                parts, degree = factor.collect([unknown]), factor.powers.get(unknown)
                c, b, a = (parts.get((unknown,) * k, ZERO) for k in range(3))
                if degree == 1:
                    yield _witness(_quotient(lifter, -c, b))
                elif degree == 2 and domain == "Real" and problem.knows("Real.sq_sqrt"):
                    yield from _quadratic(problem, lifter, a, b, c)


def _quadratic(
    problem: Problem, lifter: Lifter, a: Polynomial, b: Polynomial, c: Polynomial
) -> Iterator[Witness]:
    discriminant, steps = b * b - 4 * a * c, []
    root = applied("Real.sqrt", discriminant.text(lifter.name))
    if (value := discriminant.value) is not None:
        if not 0 < value < MAX_RADICAND:
            return
        root = written(exact := square_root(value))
        steps = [square_of_root(problem.namer()("h"), n) for n in radicands(exact)]
    for sign in "+-":
        top = f"{(-b).text(lifter.name)} {sign} {root}"
        yield _witness(notation("HDiv.hDiv", top, (2 * a).text(lifter.name)), *steps)


def _quotient(lifter: Lifter, top: Polynomial, bottom: Polynomial) -> str:
    if bottom.value in (1, -1):
        return (top / bottom).text(lifter.name)
    return notation("HDiv.hDiv", top.text(lifter.name), bottom.text(lifter.name))


def _witness(term: str, *steps: str) -> Witness:
    return Witness((*steps, f"refine ⟨{term}, ?_⟩"), closes=False, weight=0.5)
