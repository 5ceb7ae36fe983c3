"""A witness for `∃`, from an equation of degree one or two in the bound variable."""

from collections.abc import Iterator

import sympy

from assistant.algebra.expression import carrier
from assistant.srk.arithmetic.algebra import Algebra, Expression, square_of_surd, surds
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.engine import Witness

MAX_QUADRATIC_TERMS = 8


def solve_for_witness(problem: Problem) -> Iterator[Witness]:
    graph = problem.graph
    scope = graph.scope(problem.target)
    if not scope or (domain := carrier(graph, scope.variable)) not in (
        "Real",
        "Rat",
        "Complex",
        "Int",
    ):
        return
    algebra = Algebra(problem)
    unknown = algebra.expression(scope.variable)
    for part in graph.visible(scope.body):
        if graph.head(part) != "Eq" or graph.free_bound[part] != {scope.variable}:
            continue
        problem.query.remaining()
        left, right = map(algebra.expression, graph.arguments(part))
        others = algebra.symbols(left - right)
        if unknown not in others or any(
            graph.free_bound[algebra.atom(s)] for s in others if s != unknown
        ):
            continue
        for root in _roots(
            left - right, unknown, domain == "Real" and problem.knows("Real.sq_sqrt")
        ):
            namer = problem.namer()
            steps = [square_of_surd(namer("h"), radicand) for radicand in surds(root)]
            yield Witness((*steps, f"refine ⟨{algebra.text(root)}, ?_⟩"), closes=False, weight=0.5)


def _roots(equation: Expression, unknown: Expression, with_surds: bool) -> Iterator[Expression]:
    for factor, _ in sympy.factor_list(equation)[1]:
        match sympy.Poly(factor, unknown).all_coeffs():
            case [a, b]:
                yield sympy.together(-b / a)
            case [a, b, c] if (
                with_surds and len(sympy.Add.make_args(factor)) <= MAX_QUADRATIC_TERMS
            ):
                gap = sympy.expand(b**2 - 4 * a * c)
                if not gap.is_negative:
                    yield from ((-b + sign * sympy.sqrt(gap)) / (2 * a) for sign in (1, -1))
