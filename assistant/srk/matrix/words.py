"""Polynomials whose letters do not commute, with exact rational coefficients.

Letter `2i` is matrix `i` and `2i + 1` is its transpose. A negative letter is a scalar.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

from assistant.errors import DeclinedError

MAX_TERMS = 2000
MAX_LENGTH = 64

Word = tuple[int, ...]
Sum = dict[Word, Fraction]  # with no zero coefficient
K = TypeVar("K")


def collect(terms: Iterable[tuple[K, Fraction]]) -> dict[K, Fraction]:
    total: dict[K, Fraction] = defaultdict(Fraction)
    for key, coefficient in terms:
        total[key] += coefficient
    if len(total) > MAX_TERMS:
        raise DeclinedError("a sum has too many terms")
    return {key: coefficient for key, coefficient in total.items() if coefficient}


def word(*letters: int) -> Sum:
    return {letters: Fraction(1)}


def add(a: Sum, b: Sum, sign: int = 1) -> Sum:
    return collect([*a.items(), *((w, sign * c) for w, c in b.items())])


def multiply(a: Sum, b: Sum) -> Sum:
    if len(a) * len(b) > 10 * MAX_TERMS:
        raise DeclinedError("a product has too many terms")
    if max(map(len, a), default=0) + max(map(len, b), default=0) > MAX_LENGTH:
        raise DeclinedError("a product has too many factors")
    return collect((u + v, c * d) for u, c in a.items() for v, d in b.items())


def transpose(a: Sum) -> Sum:
    return {tuple(x if x < 0 else x ^ 1 for x in reversed(w)): c for w, c in a.items()}
