"""Whether a polynomial vanishes wherever some others do.

A certificate is an identity `Π nonzero factors × target ^ power = Σ cofactor × generator`.
Its degree is deepened step by step, and at each degree the plainest left side is tried first.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from typing import NamedTuple

from assistant.algebra.linear import in_floats, solve
from assistant.algebra.polynomial import ZERO, Monomial, Poll, Polynomial, unknowns_of
from assistant.errors import DeclinedError
from assistant.loading import load

MAX_UNKNOWNS = 16
MAX_GENERATORS = 24
MAX_DEGREE = 16
MAX_EXTRA_DEGREE = 4
MAX_POWER = 3
MAX_FACTORS = 3
MAX_MULTIPLIERS = 20
MAX_COLUMNS, MAX_ROWS = 1200, 1500
MAX_ITERATIONS = 400

_PRIME = 2**31 - 1
_ROUNDING = 1e-4  # a residual below this may be zero
_SMALL_SYSTEM = 40_000  # entries; so few are eliminated exactly whatever the residual says
_LEAST_ENERGY = 1e-9  # only a certificate earns zero


class Certificate(NamedTuple):
    cofactors: list[Polynomial]
    power: int = 1
    factors: tuple[int, ...] = ()  # places among the nonzero polynomials, with repeats


class Membership(NamedTuple):
    energy: float
    certificate: Certificate | None = None


class MacaulaySystem:
    """`target = Σ cofactor × generator` at one degree: a column per multiple of a generator.

    Only multiples that are linked to the target by shared monomials are built. The others lie in
    a block of their own, and so change neither the residual nor the solution.
    """

    def __init__(
        self, target: Polynomial, generators: Sequence[Polynomial], degree: int, poll: Poll
    ) -> None:
        self._target, self._count, self._poll = target.terms, len(generators), poll
        pending, rows = list(target.terms), set(target.terms)
        columns = {}
        for monomial in pending:
            poll()
            for index, generator in enumerate(generators):
                room = degree - generator.degree
                for shift in (_quotient(monomial, term) for term in generator.terms):
                    if shift is not None and len(shift) <= room and (index, shift) not in columns:
                        column = {tuple(sorted(shift + m)): c for m, c in generator.terms.items()}
                        columns[index, shift] = column
                        pending += [row for row in column if row not in rows]
                        rows.update(column)
            if len(columns) > MAX_COLUMNS or len(rows) > MAX_ROWS:
                raise DeclinedError("the linear system is too large")
        # Elimination prefers early columns, so simple cofactors come first.
        self._multiples = sorted(columns, key=lambda multiple: (len(multiple[1]), multiple))
        self._columns = [columns[multiple] for multiple in self._multiples]
        self.size = len(rows) * len(columns)

    def residual(self) -> float:
        """The least squared distance from the target to the span, over the target's own norm."""
        lsqr = load("scipy.sparse.linalg:lsqr")
        if not self._columns:
            return 1.0
        both = in_floats([*self._columns, self._target])
        matrix, target = both[:, :-1], both[:, -1].toarray().ravel()
        solution = lsqr(matrix, target, atol=1e-10, btol=1e-10, iter_lim=MAX_ITERATIONS)[0]
        return min(1.0, float(((matrix @ solution - target) ** 2).sum() / (target @ target)))

    def exact_cofactors(self) -> list[Polynomial] | None:
        """Elimination modulo a prime picks a few columns, and elimination over ℚ weighs them."""
        self._poll()
        support = list(solve(self._columns, self._target, _PRIME) or ())
        self._poll()
        if (weights := solve([self._columns[place] for place in support], self._target)) is None:
            return None
        cofactors = [ZERO] * self._count
        for place, weight in weights.items():
            index, shift = self._multiples[support[place]]
            cofactors[index] += Polynomial([(shift, weight)])
        return cofactors


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for unknown in divisor:
        if unknown not in rest:
            return None
        rest.remove(unknown)
    return tuple(rest)


def combine(cofactors: Sequence[Polynomial], generators: Sequence[Polynomial]) -> Polynomial:
    return sum((c * g for c, g in zip(cofactors, generators, strict=True)), ZERO)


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
        if 0 < target.degree * power <= MAX_DEGREE and len(target) ** power < 20_000:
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
    unknowns = unknowns_of(everything)
    if len(unknowns) > MAX_UNKNOWNS or len(generators) > MAX_GENERATORS or start > MAX_DEGREE:
        raise DeclinedError("too many unknowns or equations, or too high a degree")
    poll()
    if not target:
        return Membership(0.0, Certificate([ZERO] * len(generators)))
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
                    return Membership(0.0, Certificate(cofactors, power, factors))
    except DeclinedError:
        if energy is None:
            raise
    return Membership(max(_LEAST_ENERGY, energy or 0.0))
