"""A goal's polynomial equations, and what is left of them when unknowns are eliminated."""

from collections.abc import Sequence

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from assistant.algebra.expression import carrier
from assistant.algebra.polynomial import Polynomial, monomial, unknowns_of
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.lift import Lifter

# FLINT cannot be interrupted, so it is given only short jobs.
MAX_UNKNOWNS, MAX_DEGREE, MAX_TERMS = 8, 8, 40
MAX_SOLUTIONS = 8  # Bézout's bound on the equations that are eliminated together
_BASIS_LIMITS = (32, 200, 512)  # polynomials, terms and bits


def is_small(polynomial: Polynomial) -> bool:
    return polynomial.degree <= MAX_DEGREE and len(polynomial) <= MAX_TERMS


class Equations:
    def __init__(self, problem: Problem, domain: str) -> None:
        graph, self.lifter, self._poll = problem.graph, Lifter(problem.query), problem.poll
        sides = (graph.arguments(equation) for _, equation in problem.equations)
        gaps = (self.lifter.difference(a, b) for a, b in sides if carrier(graph, a) == domain)
        self.gaps = [gap for gap in gaps if gap.degree and is_small(gap)]  # each is zero

    def eliminate(self, kept: Sequence[int], *extra: Polynomial) -> list[Polynomial]:
        """Equations in `kept` alone, from a Gröbner basis of as many as the caps allow."""
        self._poll()
        used, solutions = list(extra), 1
        for gap in sorted(self.gaps, key=lambda gap: gap.degree):
            solutions *= gap.degree
            if solutions <= MAX_SOLUTIONS and len(unknowns_of([gap, *used])) <= MAX_UNKNOWNS:
                used.append(gap)
        order = [unknown for unknown in unknowns_of(used) if unknown not in kept] + list(kept)
        ring = fmpz_mpoly_ctx.get(("x", len(order)), "lex")
        terms = (zip(p.exponents(order), p.primitive.coefficients, strict=True) for p in used)
        ideal = [ring.from_dict({tuple(powers): c.p for powers, c in pairs}) for pairs in terms]
        basis, is_whole = fmpz_mpoly_vec(ideal, ring).buchberger_naive(limits=_BASIS_LIMITS)
        found = (
            Polynomial((monomial(powers, order), int(c)) for powers, c in member.terms())
            for member in (basis.autoreduction(groebner=True) if is_whole else ())
        )
        return [p for p in found if p.degree and p.unknowns <= set(kept)]
