"""Guesses a quotient of polynomials from its first values. Only Lean can confirm it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import flint

from assistant.algebra.polynomial import Polynomial
from assistant.srk.arithmetic.evaluation import Number
from lean_bridge.text.brackets import argument

SAMPLES = 16
_DEGREES = sorted(((top, bottom) for top in range(7) for bottom in range(4)), key=sum)
_MAX_BITS = 200

# `field_simp` may or may not close a goal, and a linter objects to an idle tactic after it.
CLEARINGS = ("field_simp; ring1", "field_simp")


class Formula(NamedTuple):
    """Two `fmpz_poly`s. The denominator has no negative coefficient, so `positivity` knows it."""

    numerator: Any
    denominator: Any

    def at(self, point: int) -> Fraction:
        return Fraction(int(self.numerator(point)), int(self.denominator(point)))

    def shifted(self, by: int) -> "Formula":
        return Formula(*(part(flint.fmpz_poly([by, 1])) for part in self))

    def text(self, variable: str) -> str:
        top, bottom = (polynomial_text(part, variable) for part in self)
        return top if bottom == "1" else f"{argument(top)} / {argument(bottom)}"


def polynomial_text(polynomial: Any, variable: str) -> str:
    unknown = Polynomial.unknown(0)
    terms = (unknown**power * int(c) for power, c in enumerate(polynomial.coeffs()))
    return sum(terms, Polynomial.constant(0)).text(lambda _: variable)


def guess(values: Sequence[Number | None]) -> Formula | None:
    """The simplest that has these values at 0, 1, 2 and so on, with several to spare."""
    known = [Fraction(value) for value in values if value is not None]
    sizes = ((value.numerator * value.denominator).bit_length() for value in known)
    if len(known) < max(SAMPLES, len(values)) or max(sizes) > _MAX_BITS:
        return None
    for top, bottom in _DEGREES:
        rows = [
            [v.denominator * n**k for k in range(top + 1)]
            + [-v.numerator * n**k for k in range(bottom + 1)]
            for n, v in enumerate(known)
        ]
        basis, nullity = flint.fmpz_mat(rows).nullspace()
        if nullity:
            column = [basis[row, 0] for row in range(top + bottom + 2)]
            scale = flint.fmpz_poly(column).content() * (-1 if column[-1] < 0 else 1)
            column = [coefficient // scale for coefficient in column]
            if column[top + 1] <= 0 or min(column[top + 1 :]) < 0:
                return None
            return Formula(flint.fmpz_poly(column[: top + 1]), flint.fmpz_poly(column[top + 1 :]))
    return None
