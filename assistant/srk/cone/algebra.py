"""FLINT's polynomials, since a search multiplies thousands, and their floating-point shadows."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import flint
import numpy as np
from numpy.typing import NDArray

from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError

MAX_ATOMS = 16
MAX_COEFFICIENT_BITS = 600

Poly: TypeAlias = Any  # an `fmpq_mpoly` of `RING`
Rational: TypeAlias = Any  # an `fmpq`
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

RING = flint.fmpq_mpoly_ctx.get(("x", MAX_ATOMS), "lex")
UNKNOWNS: tuple[Poly, ...] = RING.gens()
ZERO, ONE = RING.constant(0), RING.constant(1)


class Shadow(NamedTuple):
    """A polynomial in some chosen unknowns."""

    exponents: Integers  # [terms, unknowns]
    coefficients: Floats  # [terms]

    def at(self, points: Floats) -> Floats:
        values: Floats = (points[..., None, :] ** self.exponents).prod(-1) @ self.coefficients
        return values

    def normalised(self) -> "Shadow":
        return Shadow(self.exponents, self.coefficients / np.abs(self.coefficients).sum())


def shadow(poly: Poly, unknowns: Sequence[int]) -> Shadow:
    if any(c.height_bits() > MAX_COEFFICIENT_BITS for c in poly.coeffs()):
        raise DeclinedError("a coefficient is past the range of floats")
    exponents = [[int(powers[i]) for i in unknowns] for powers in poly.monoms()]
    return Shadow(
        np.array(exponents, dtype=np.int64).reshape(len(poly), len(unknowns)),
        np.array([float(c) for c in poly.coeffs()]),
    )


def rational(value: Fraction) -> Rational:
    return flint.fmpq(value.numerator, value.denominator)


def simplest(value: float, tolerance: float, limit: int) -> Fraction | None:
    """A fraction near `value` whose denominator is small."""
    for bound in (1, 4, 12, 40, limit):
        if abs((near := Fraction(value).limit_denominator(bound)) - value) <= tolerance:
            return near
    return None


def product(polys: Iterable[Poly]) -> Poly:
    result = ONE
    for poly in polys:
        result = result * poly
    return result


def monomial(exponents: Iterable[int], unknowns: Sequence[int]) -> Poly:
    return product(UNKNOWNS[i] ** int(k) for i, k in zip(unknowns, exponents, strict=True) if k)


def summands(poly: Poly) -> list[Poly]:
    return [RING.from_dict({powers: c}) for powers, c in poly.terms()]


def degree(poly: Poly) -> int:
    return max(int(poly.total_degree()), 0)


def unknowns_of(poly: Poly) -> set[int]:
    return {index for index, power in enumerate(poly.degrees()) if power > 0}


def is_homogeneous(poly: Poly) -> bool:
    return len({sum(powers) for powers in poly.monoms()}) <= 1


def content(poly: Poly) -> Rational:
    """The positive number that leaves coprime integer coefficients when it is divided out."""
    top, bottom = flint.fmpz(0), flint.fmpz(1)
    for coefficient in poly.coeffs():
        top, bottom = top.gcd(coefficient.p), bottom.lcm(coefficient.q)
    return flint.fmpq(top or 1, bottom)


def renamed(poly: Poly, images: dict[int, int]) -> Poly:
    return poly.compose(*(UNKNOWNS[images.get(i, i)] for i in range(MAX_ATOMS)))


def divide(poly: Poly, divisor: Poly, unknown: int) -> tuple[Poly, Poly]:
    """The quotient, and a remainder in which the powers of `unknown` are as low as they go."""
    swap = {0: unknown, unknown: 0}
    quotient, remainder = divmod(renamed(poly, swap), renamed(divisor, swap))
    return renamed(quotient, swap), renamed(remainder, swap)


def from_lifted(lifted: Polynomial) -> Poly:
    if max(lifted.unknowns, default=0) >= MAX_ATOMS:
        raise DeclinedError("too many atoms")
    return RING.from_dict(
        {tuple(map(m.count, range(MAX_ATOMS))): rational(c) for m, c in lifted.terms.items()}
    )


def expanded_text(poly: Poly, name: Callable[[int], str]) -> str:
    return Polynomial(
        (tuple(i for i, k in enumerate(powers) for _ in range(k)), Fraction(int(c.p), int(c.q)))
        for powers, c in poly.terms()
    ).text(name)


def factored_text(poly: Poly, name: Callable[[int], str]) -> str:
    """The shorter of the expanded and the factored form. It can be a left factor as it is."""
    plain = expanded_text(poly, name)
    if len(poly) <= 1:
        return plain
    scale, factors = poly.factor()
    pieces = [] if scale == 1 else [expanded_text(ONE * scale, name)]
    for factor, power in factors:
        base = expanded_text(factor, name)
        pieces.append((f"({base})" if len(factor) > 1 else base) + f" ^ {power}" * (power > 1))
    return min(f"({plain})", " * ".join(pieces), key=len)
