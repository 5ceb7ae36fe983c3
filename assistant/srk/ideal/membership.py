"""Whether a polynomial vanishes wherever some others do. Nothing here knows of Lean.

A certificate is an identity `Π nonzero factors × target ^ power = Σ cofactor × generator`.
Its degree is deepened step by step, and at each degree the plainest left side is tried first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, islice

from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.ideal.macaulay import MacaulaySystem, Poll

MAX_UNKNOWNS = 16
MAX_GENERATORS = 24
MAX_DEGREE = 16
MAX_EXTRA_DEGREE = 4
MAX_POWER = 3
MAX_FACTORS = 3
MAX_MULTIPLIERS = 20

_ROUNDING = 1e-4  # a residual below this may be zero
_SMALL_SYSTEM = 40_000  # entries; so few are eliminated exactly whatever the residual says
_LEAST_ENERGY = 1e-9  # only a certificate earns zero


@dataclass(frozen=True)
class Certificate:
    cofactors: tuple[Polynomial, ...]
    power: int = 1
    factors: tuple[int, ...] = ()  # places among the nonzero polynomials, with repeats


@dataclass(frozen=True)
class Membership:
    energy: float
    certificate: Certificate | None = None


def combine(cofactors: Sequence[Polynomial], generators: Sequence[Polynomial]) -> Polynomial:
    return sum((c * g for c, g in zip(cofactors, generators, strict=True)), Polynomial())


def _left_sides(
    target: Polynomial, nonzero: Sequence[Polynomial], max_power: int
) -> Iterator[tuple[int, tuple[int, ...], Polynomial]]:
    choices = (
        factors
        for count in range(MAX_FACTORS + 1)
        for factors in combinations_with_replacement(range(len(nonzero)), count)
    )
    for factors in islice(choices, MAX_MULTIPLIERS):
        yield 1, factors, math.prod((nonzero[place] for place in factors), start=target)
    for power in range(2, max_power + 1):
        if 0 < target.degree * power <= MAX_DEGREE and len(target.terms) ** power < 20_000:
            yield power, (), target**power


def find_membership(
    target: Polynomial,
    generators: Sequence[Polynomial],
    nonzero: Sequence[Polynomial] = (),
    max_power: int = MAX_POWER,
    poll: Poll = lambda: None,
) -> Membership:
    """Powers and nonzero factors are sound only in a domain. The energy is the plain target's."""
    everything = [target, *generators]
    start = max(polynomial.degree for polynomial in everything)
    unknowns = set().union(*(polynomial.unknowns for polynomial in everything))
    if len(unknowns) > MAX_UNKNOWNS or len(generators) > MAX_GENERATORS or start > MAX_DEGREE:
        raise DeclinedError("too many unknowns or equations, or too high a degree")
    poll()
    if not target:
        return Membership(0.0, Certificate(tuple(Polynomial() for _ in generators)))
    sides = list(_left_sides(target, nonzero, max_power))
    energy = None
    try:
        for degree in range(target.degree, min(start + MAX_EXTRA_DEGREE, MAX_DEGREE) + 1):
            for power, factors, side in sides:
                if side.degree > degree:
                    continue
                system = MacaulaySystem(side, generators, degree, poll)
                is_small = system.size <= _SMALL_SYSTEM
                cofactors = system.exact_cofactors() if is_small else None
                is_plain = power == 1 and not factors
                if cofactors is None and (is_plain or not is_small):
                    residual = system.residual()
                    if is_plain:
                        energy = min(residual, 1.0 if energy is None else energy)
                    if not is_small and residual < _ROUNDING:
                        cofactors = system.exact_cofactors()
                if cofactors is not None and combine(cofactors, generators) == side:
                    return Membership(0.0, Certificate(tuple(cofactors), power, factors))
    except DeclinedError:
        if energy is None:
            raise
    return Membership(max(_LEAST_ENERGY, energy or 0.0))
