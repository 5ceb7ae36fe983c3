"""Guesses a quotient of polynomials from its first values. Only Lean can confirm it."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import flint

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.printing import notation
from assistant.algebra.values import Value

SAMPLES = 16
_TOP, _BOTTOM = 7, 4  # coefficients
_MAX_BITS = 200

# `field_simp` may or may not close a goal, and a linter objects to an idle tactic after it.
CLEARINGS = ("field_simp; ring1", "field_simp")


class Formula(NamedTuple):
    """Two `fmpz_poly`s. The denominator has no negative coefficient, so `positivity` knows it."""

    numerator: Any
    denominator: Any

    def at(self, point: int) -> Fraction:
        return Fraction(int(self.numerator(point)), int(self.denominator(point)))

    @property
    def varies(self) -> bool:
        return any(part.degree() > 0 for part in self)

    def shifted(self, by: int) -> "Formula":
        return Formula(*(part(flint.fmpz_poly([by, 1])) for part in self))

    def text(self, variable: str) -> str:
        top, bottom = (_text(part, variable) for part in self)
        return top if bottom == "1" else notation("HDiv.hDiv", top, bottom)


def _text(polynomial: Any, variable: str) -> str:
    terms = (((0,) * power, int(c)) for power, c in enumerate(polynomial.coeffs()))
    return Polynomial(terms).text(lambda _: variable)


def guess(values: Sequence[Value]) -> Formula | None:
    """The simplest that has these values at 0, 1, 2 and so on, with several to spare."""
    known = [Fraction(value) for value in values if value is not None]
    sizes = ((value.numerator * value.denominator).bit_length() for value in known)
    if len(known) < max(SAMPLES, len(values)) or max(sizes) > _MAX_BITS:
        return None
    rows = [
        [v.denominator * n**k for k in range(_TOP)] + [-v.numerator * n**k for k in range(_BOTTOM)]
        for n, v in enumerate(known)
    ]
    basis, nullity = flint.fmpz_mat(rows).nullspace()
    if not nullity:
        return None
    column = [basis[row, 0] for row in range(_TOP + _BOTTOM)]
    top, bottom = flint.fmpz_poly(column[:_TOP]), flint.fmpz_poly(column[_TOP:])
    common = top.gcd(bottom) * (-1 if bottom.leading_coefficient() < 0 else 1)
    formula = Formula(top // common, bottom // common)
    is_positive = formula.denominator(0) > 0 and min(formula.denominator.coeffs()) >= 0
    return formula if is_positive and known == [*map(formula.at, range(len(known)))] else None
