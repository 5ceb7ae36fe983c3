"""Equality cases. Every term of a refutation vanishes at them, which says what to square."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import floor

import flint
import numpy as np
from scipy.optimize import minimize

from assistant.algebra.cone.certificate import Problem
from assistant.algebra.cone.floats import FloatPolynomial, Floats
from assistant.algebra.linear import simplest
from assistant.algebra.polynomial import Monomial, Rational

STARTS = 6
MAX_GRID = 3200
MAX_ZEROS = 40
EXACT = 1e-12
_GRID = (1.0, 0.0, -1.0, 2.0, 3.0)

Radical = tuple[tuple[int, Fraction], ...]  # primes, each with an exponent in (0, 1)


@dataclass
class Zero:
    """A point whose coordinates are roots of rationals."""

    point: Floats
    roots: dict[int, tuple[int, Fraction, int]]  # by unknown: sign, radicand and order
    _values: dict[Monomial, tuple[Radical, Rational]] = field(default_factory=dict)

    def value(self, monomial: Monomial) -> tuple[Radical, Rational]:
        """Exact. Distinct radicals are independent over the rationals."""
        if monomial not in self._values:
            scale = flint.fmpq(1)
            primes: dict[int, Fraction] = defaultdict(Fraction)
            for unknown, k in Counter(monomial).items():
                sign, power, order = self.roots[unknown]
                scale *= sign**k
                for part, times in ((power.numerator or 1, k), (power.denominator, -k)):
                    for prime, count in flint.fmpz(part).factor():
                        primes[int(prime)] += Fraction(times * int(count), order)
            for prime, share in primes.items():
                scale *= flint.fmpq(prime) ** floor(share)
            radical = tuple(sorted((p, share % 1) for p, share in primes.items() if share % 1))
            self._values[monomial] = (radical, scale)
        return self._values[monomial]


class ZeroFinder:
    """The pivot where the other facts hold. If it is ever positive there, nothing refutes it."""

    def __init__(self, problem: Problem) -> None:
        self.zeros: list[Zero] = []
        self.satisfiable = False
        self._problem = problem
        floats = {
            f: FloatPolynomial.of(f.poly, problem.unknowns).normalised() for f in problem.facts
        }
        self._pivot, *self._bounds = (floats[fact] for fact in problem.inequalities)
        self._equations = [floats[fact] for fact in problem.equations]
        self._size, self._conic = len(problem.unknowns), problem.is_homogeneous
        if problem.pivot.poly.degree:
            width = max(k for k in range(1, len(_GRID) + 1) if k**self._size <= MAX_GRID)
            self._record(np.array(list(product(_GRID[:width], repeat=self._size))))

    def maximise(self) -> None:
        """Maximises the pivot from several starts, and keeps the maxima that have exact forms."""
        constraints = [
            {"type": kind, "fun": poly.at, "jac": poly.gradient().at}
            for kind, polys in (("ineq", self._bounds), ("eq", self._equations + self._sphere()))
            for poly in polys
        ]
        depth = FloatPolynomial(self._pivot.exponents, -100 * self._pivot.coefficients)
        random = np.random.default_rng(0)
        for start in range(STARTS if self._size else 0):
            self._problem.remaining()
            point = random.uniform(-1.0 if start % 3 == 2 else 0.2, 1.5, self._size)
            with np.errstate(all="ignore"):
                point = minimize(
                    depth.at,
                    point,
                    jac=depth.gradient().at,
                    method="SLSQP",
                    bounds=[(-50, 50)] * self._size,
                    constraints=constraints,
                    options={"ftol": 1e-14, "maxiter": 60},
                ).x
            if not np.isfinite(point).all() or not point.any():
                continue
            self._record((point / np.abs(point).max() if self._conic else point)[None], near=1e-8)
            if self.satisfiable:
                return

    def _sphere(self) -> list[FloatPolynomial]:
        """Without it a homogeneous problem slides to the origin."""
        exponents = 2 * np.eye(self._size + 1, self._size, dtype=np.int64)
        coefficients = np.append(np.ones(self._size), -self._size)
        return [FloatPolynomial(exponents, coefficients)] if self._conic else []

    def _record(self, points: Floats, near: float = EXACT) -> None:
        heights = self._pivot.at(points)
        feasible = self._feasible(points, near)
        inside = self._feasible(points, EXACT) & (heights > 1e-4 * self._magnitude(points) + 1e-7)
        for fact, bound in zip(self._problem.inequalities[1:], self._bounds, strict=True):
            inside &= bound.at(points) > (1e-6 if fact.strict else -EXACT)
        self.satisfiable |= bool(inside.any())
        level = np.abs(heights) <= near * (1 + self._magnitude(points))
        for point in points[feasible & level][:MAX_ZEROS]:
            zero = _snapped(point, self._problem.unknowns)
            if zero and len(self.zeros) < MAX_ZEROS and self._is_new_zero(zero.point):
                self.zeros.append(zero)

    def _magnitude(self, points: Floats) -> Floats:
        exponents, coefficients = self._pivot
        return FloatPolynomial(exponents, np.abs(coefficients)).at(np.abs(points))

    def _is_new_zero(self, point: Floats) -> bool:
        level = abs(self._pivot.at(point)) <= EXACT * self._magnitude(point)
        is_known = (np.allclose(point, known.point) for known in self.zeros)
        return bool(level and self._feasible(point[None], EXACT)[0]) and not any(is_known)

    def _feasible(self, points: Floats, tolerance: float) -> np.typing.NDArray[np.bool_]:
        holds = np.ones(len(points), dtype=bool)
        for bound in self._bounds:
            holds &= bound.at(points) >= -tolerance
        for equation in self._equations:
            holds &= np.abs(equation.at(points)) <= tolerance
        return holds


def _snapped(point: Floats, unknowns: list[int]) -> Zero | None:
    roots = {}
    for unknown, sign, x in zip(unknowns, np.sign(point), np.abs(point), strict=True):
        for order, tolerance, limit in ((1, 1e-4, 40), (2, 2e-6, 200), (3, 2e-6, 40)):
            power = simplest(x**order, tolerance * max(x**order, order == 1), limit)
            if power is not None:
                roots[unknown] = (int(sign), power, order)
                break
        else:
            return None
    return Zero(np.array([s * float(power) ** (1 / k) for s, power, k in roots.values()]), roots)
