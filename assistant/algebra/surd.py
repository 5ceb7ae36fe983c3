"""Exact arithmetic on sums of rational multiples of square roots."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import total_ordering
from typing import TypeAlias

from assistant.algebra.printing import product, total
from assistant.algebra.values import UndecidedError, at_most

MAX_RADICAND = 10**8
MAX_TERMS = 16
_SIGN_BITS = (32, 128, 1024)

Exact: TypeAlias = "Surd | Fraction | int"


def _terms(number: Exact) -> dict[int, Fraction]:
    return number.terms if isinstance(number, Surd) else {1: Fraction(number)}


def _collect(terms: Iterable[tuple[int, Fraction]]) -> "Surd | Fraction":
    sums: dict[int, Fraction] = defaultdict(Fraction)
    for radicand, coefficient in terms:
        sums[radicand] += coefficient
    kept = {radicand: c for radicand, c in sorted(sums.items()) if c}
    at_most(len(kept), MAX_TERMS)
    return Surd(kept) if kept.keys() - {1} else kept.get(1, Fraction())


@total_ordering
class Surd:
    """Never rational. Radicands are square-free, so equal numbers have equal terms."""

    def __init__(self, terms: dict[int, Fraction]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Surd) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(tuple(self.terms.items()))

    def __lt__(self, other: Exact) -> bool:
        gap = self - other
        return gap._is_negative() if isinstance(gap, Surd) else gap < 0

    def __float__(self) -> float:
        return sum(float(c) * math.sqrt(radicand) for radicand, c in self.terms.items())

    def __add__(self, other: Exact) -> "Surd | Fraction":
        return _collect([*self.terms.items(), *_terms(other).items()])

    def __neg__(self) -> "Surd":
        return Surd({radicand: -c for radicand, c in self.terms.items()})

    def __abs__(self) -> "Surd":
        return -self if self._is_negative() else self

    def __sub__(self, other: Exact) -> "Surd | Fraction":
        return self + -other

    def __rsub__(self, other: Exact) -> "Surd | Fraction":
        return -self + other

    def __mul__(self, other: Exact) -> "Surd | Fraction":
        return _collect(
            (m * n // math.gcd(m, n) ** 2, c * d * math.gcd(m, n))
            for m, c in self.terms.items()
            for n, d in _terms(other).items()
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Exact) -> "Surd | Fraction":
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Exact) -> "Surd | Fraction":
        # A factor that divides each radicand wholly or not at all can have its root negated.
        factor = max(self.terms)
        for radicand in self.terms:
            if (common := math.gcd(factor, radicand)) > 1:
                factor = common
        conjugate = Surd({n: c if n % factor else -c for n, c in self.terms.items()})
        return conjugate * other / (self * conjugate)

    def __pow__(self, exponent: int) -> "Surd | Fraction":
        """For a natural exponent."""
        return self * self ** (exponent - 1) if exponent else Fraction(1)

    def __str__(self) -> str:
        return total(product([f"√{n}"] if n > 1 else [], c) for n, c in self.terms.items())

    def _is_negative(self) -> bool:
        error = sum(max(c, -c) for c in self.terms.values())
        for bits in _SIGN_BITS:
            scaled = sum(c * math.isqrt(n << 2 * bits) for n, c in self.terms.items())
            if scaled * scaled > error * error:
                return scaled < 0
        raise UndecidedError("too close to zero")


def square_root(number: Exact) -> Surd | Fraction:
    """Zero for a negative number, as in Mathlib."""
    if number <= 0:
        return Fraction()
    if isinstance(number, Surd):
        raise UndecidedError("a nested square root")
    radicand, outside = number.numerator * number.denominator, Fraction(1, number.denominator)
    if (root := math.isqrt(radicand)) ** 2 == radicand:
        return root * outside
    for factor in range(2, math.isqrt(at_most(radicand, MAX_RADICAND)) + 1):
        while radicand % (factor * factor) == 0:
            radicand, outside = radicand // (factor * factor), outside * factor
    return Surd({radicand: outside})
