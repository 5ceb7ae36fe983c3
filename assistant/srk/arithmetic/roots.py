"""A witness for `∃`, from an equation of degree one or two in the bound variable."""

from collections.abc import Iterator

from assistant.algebra.expression import carrier
from assistant.algebra.polynomial import ONE, ZERO, Polynomial
from assistant.algebra.printing import applied, notation, total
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
    has_roots = domain == "Real" and problem.knows("Real.sq_sqrt")
    for part in graph.visible(scope.body):
        if graph.head(part) == "Eq" and graph.free_bound[part] == {scope.variable}:
            gap = lifter.difference(*graph.arguments(part))
            bound = {u for u in gap.unknowns if graph.free_bound[lifter.atoms[u]]}
            for factor, _ in gap.factor()[1] if bound == {unknown} and is_small(gap) else ():
                if factor.powers.get(unknown) in ((1, 2) if has_roots else (1,)):
                    yield from _roots(problem, lifter, factor, unknown)


def _roots(problem: Problem, lifter: Lifter, zero: Polynomial, unknown: int) -> Iterator[Witness]:
    c, b, a = (zero.collect([unknown]).get((unknown,) * k, ZERO) for k in range(3))
    discriminant, steps = b * b - 4 * a * c, []
    tops, bottom = [(-c).text(lifter.name)], 2 * a or b
    if a:
        root = applied("Real.sqrt", discriminant.text(lifter.name))
        if 0 < (value := discriminant.value or 0) < MAX_RADICAND:
            root = written(exact := square_root(value))
            steps = [square_of_root(problem.namer()("h"), n) for n in radicands(exact)]
        signs = ("", "-") if value >= 0 else ()
        terms = [term.text(lifter.name) for term in (-b).summands]
        tops = [total([*terms, sign + root]) for sign in signs]
    for top in tops:
        term = top if bottom == ONE else notation("HDiv.hDiv", top, bottom.text(lifter.name))
        yield Witness((*steps, f"refine ⟨{term}, ?_⟩"), closes=False, weight=0.5)
