"""Where Lean's arithmetic is not Python's. Exact on exact values, and approximate on floats."""

import math
from collections.abc import Callable
from fractions import Fraction

from assistant.algebra.surd import Surd, square_root
from assistant.algebra.values import Operation, UndecidedError, Value, at_most

MAX_BITS = 4096  # of a power
MAX_SURD_EXPONENT = 64
MAX_TRIAL_DIVISION = 10**9


def divide(a: Value, b: Value) -> Value:
    if not b:
        return b
    return Fraction(a, b) if type(a) is int and type(b) is int else a / b


def remainder(a: int, b: int) -> int:
    return a % abs(b) if b else a


def quotient(a: int, b: int) -> int:
    return (a - a % abs(b)) // b if b else 0


def root(a: Value) -> Value:
    return math.sqrt(max(a, 0.0)) if isinstance(a, float) else square_root(a)


def power(base: Value, exponent: Value) -> Value:
    if base == 0:
        return base if exponent else base + 1
    if isinstance(base, float) and base > 0:
        return base**exponent
    if isinstance(exponent, Surd) or exponent != int(exponent):
        return power(_exact_root(base, exponent), exponent.numerator)
    if isinstance(base, Surd):
        at_most(abs(exponent), MAX_SURD_EXPONENT)
    elif not isinstance(base, float):
        bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        at_most(bits * abs(exponent), MAX_BITS)
    return base ** int(exponent) if exponent >= 0 else divide(1, base ** -int(exponent))


def _exact_root(base: Value, exponent: Value) -> Fraction:
    if isinstance(base, int | Fraction) and isinstance(exponent, Fraction) and base > 0:
        degree = at_most(exponent.denominator, MAX_SURD_EXPONENT)
        guess = Fraction(float(base) ** (1 / degree)).limit_denominator(10**4)
        if guess**degree == base:
            return guess
    raise UndecidedError("a fractional power")


def decimal(digits: int, is_fraction: bool, places: int) -> Value:
    return digits * power(10, -places if is_fraction else places)


def is_prime(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, math.isqrt(at_most(n, MAX_TRIAL_DIVISION)) + 1))


def divisors(n: int) -> list[int]:
    """In order. As in Mathlib, zero has none."""
    small = [d for d in range(1, math.isqrt(at_most(n, MAX_TRIAL_DIVISION)) + 1) if n % d == 0]
    return sorted({*small, *(n // d for d in small)})


def floor(a: Value) -> int:
    guess: int = math.floor(a)  # A surd is rounded as a float.
    if not guess <= a < guess + 1:
        raise UndecidedError("a number is too near a whole one")
    return guess


def transcendental(approximate: Callable[[float], float], known: dict[int, int]) -> Operation:
    def apply(a: Value) -> Value:
        if isinstance(a, float):
            return approximate(a)
        if a not in known:
            raise UndecidedError("a transcendental value")
        return known[a]

    return apply
