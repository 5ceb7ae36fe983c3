"""Polynomials whose letters do not commute, with exact rational coefficients.

Letter `2i` is matrix `i` and `2i + 1` is its transpose. A negative letter is a scalar.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import prod
from typing import TypeVar

from assistant.errors import DeclinedError

MAX_TERMS = 2000
MAX_LENGTH = 64

Word = tuple[int, ...]
K = TypeVar("K")


def collect(terms: Iterable[tuple[K, Fraction]]) -> dict[K, Fraction]:
    total: dict[K, Fraction] = defaultdict(Fraction)
    for key, coefficient in terms:
        total[key] += coefficient
    if len(total) > MAX_TERMS:
        raise DeclinedError("a sum has too many terms")
    return {key: coefficient for key, coefficient in total.items() if coefficient}


class Words(dict[Word, Fraction]):
    """A sum of words, with no zero coefficient. Its operators are those of `Polynomial`."""

    def __add__(self, other: "Words") -> "Words":
        return Words(collect([*self.items(), *other.items()]))

    def __neg__(self) -> "Words":
        return word(coefficient=-1) * self

    def __sub__(self, other: "Words") -> "Words":
        return self + -other

    def __mul__(self, other: "Words") -> "Words":
        length = max(map(len, self), default=0) + max(map(len, other), default=0)
        if len(self) * len(other) > 10 * MAX_TERMS or length > MAX_LENGTH:
            raise DeclinedError("a product has too many terms or factors")
        return Words(collect((u + v, c * d) for u, c in self.items() for v, d in other.items()))

    def __pow__(self, exponent: int) -> "Words":
        return prod([self] * exponent, start=word())

    def transpose(self) -> "Words":
        return Words({tuple(x if x < 0 else x ^ 1 for x in w[::-1]): c for w, c in self.items()})


def word(*letters: int, coefficient: int = 1) -> Words:
    return Words(collect([(letters, Fraction(coefficient))]))
