"""Equality cases. Every term of a refutation vanishes at them, which says what to square."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product
from math import floor

import flint
import numpy as np
from scipy.optimize import minimize

from assistant.srk.cone.algebra import Floats, Rational, Shadow, is_homogeneous, shadow, simplest
from assistant.srk.cone.facts import Problem

STARTS = 6
MAX_GRID = 3200
MAX_ZEROS = 40
EXACT = 1e-12
_GRID = (1.0, 0.0, -1.0, 2.0, 3.0)

Radical = tuple[tuple[int, Fraction], ...]  # primes, each with an exponent in (0, 1)


@dataclass
class Zero:
    """A point whose coordinates are roots of rationals, given as `(power, order)`."""

    point: Floats
    roots: list[tuple[Fraction, int]]
    _values: dict[tuple[int, ...], tuple[Radical, Rational]] = field(default_factory=dict)

    def value(self, exponents: tuple[int, ...]) -> tuple[Radical, Rational]:
        """A monomial's exact value. Distinct radicals are independent over the rationals."""
        if exponents not in self._values:
            scale = flint.fmpq(1)
            primes: dict[int, Fraction] = {}
            for k, x, (power, order) in zip(exponents, self.point, self.roots, strict=True):
                scale *= int(np.sign(x)) ** k
                for part, sign in ((power.numerator or 1, 1), (power.denominator, -1)):
                    for prime, count in flint.fmpz(part).factor():
                        share = Fraction(sign * k * int(count), order)
                        primes[int(prime)] = primes.get(int(prime), 0) + share
            for prime, share in primes.items():
                scale *= flint.fmpq(prime) ** floor(share)
            radical = tuple(sorted((p, share % 1) for p, share in primes.items() if share % 1))
            self._values[exponents] = (radical, scale)
        return self._values[exponents]


class Landscape:
    """The pivot where the other facts hold. If it is ever positive there, nothing refutes it."""

    def __init__(self, problem: Problem) -> None:
        self.zeros: list[Zero] = []
        self.satisfiable = False
        self._problem = problem
        self._pivot, *self._bounds = (
            shadow(fact.poly, problem.unknowns).normalised() for fact in problem.inequalities
        )
        self._equations = [shadow(f.poly, problem.unknowns).normalised() for f in problem.equations]
        self._size = len(problem.unknowns)
        self._conic = all(is_homogeneous(f.poly) for f in (problem.pivot, *problem.others))

    def scan_grid(self) -> None:
        width = max(k for k in range(1, len(_GRID) + 1) if k**self._size <= MAX_GRID)
        if self._size:
            self._record(np.array(list(product(_GRID[:width], repeat=self._size))))

    def climb(self) -> None:
        """Maximises the pivot from several starts, and keeps the summits that have exact forms."""
        constraints = [
            {"type": kind, "fun": poly.at, "jac": _gradient(poly).at}
            for kind, polys in (("ineq", self._bounds), ("eq", self._equations + self._sphere()))
            for poly in polys
        ]
        depth = Shadow(self._pivot.exponents, -100 * self._pivot.coefficients)
        random = np.random.default_rng(0)
        for start in range(STARTS if self._size else 0):
            self._problem.remaining()
            point = random.uniform(-1.0 if start % 3 == 2 else 0.2, 1.5, self._size)
            with np.errstate(all="ignore"):
                point = minimize(
                    depth.at,
                    point,
                    jac=_gradient(depth).at,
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

    def _sphere(self) -> list[Shadow]:
        """Without it a homogeneous problem slides to the origin."""
        exponents = 2 * np.eye(self._size + 1, self._size, dtype=np.int64)
        return [Shadow(exponents, np.append(np.ones(self._size), -self._size))] * self._conic

    def _record(self, points: Floats, near: float = EXACT) -> None:
        heights = self._pivot.at(points)
        feasible = self._feasible(points, near)
        inside = self._feasible(points, EXACT) & (heights > 1e-4 * self._magnitude(points) + 1e-7)
        for fact, bound in zip(self._problem.inequalities[1:], self._bounds, strict=True):
            inside &= bound.at(points) > (1e-6 if fact.strict else -EXACT)
        self.satisfiable |= bool(inside.any())
        level = np.abs(heights) <= near * (1 + self._magnitude(points))
        for point in points[feasible & level][:MAX_ZEROS]:
            zero = _snapped(point)
            if zero and self._is_zero(zero.point) and len(self.zeros) < MAX_ZEROS:
                self._add(zero)

    def _add(self, zero: Zero) -> None:
        if not any(np.allclose(zero.point, known.point) for known in self.zeros):
            self.zeros.append(zero)

    def _magnitude(self, points: Floats) -> Floats:
        return Shadow(self._pivot.exponents, np.abs(self._pivot.coefficients)).at(np.abs(points))

    def _is_zero(self, point: Floats) -> bool:
        level = abs(self._pivot.at(point)) <= EXACT * self._magnitude(point)
        return bool(level and self._feasible(point[None], EXACT)[0])

    def _feasible(self, points: Floats, tolerance: float) -> np.typing.NDArray[np.bool_]:
        holds = np.ones(len(points), dtype=bool)
        for bound in self._bounds:
            holds &= bound.at(points) >= -tolerance
        for equation in self._equations:
            holds &= np.abs(equation.at(points)) <= tolerance
        return holds


def _gradient(poly: Shadow) -> Shadow:
    """Its coefficients have a column for each unknown, so it evaluates to a vector."""
    terms, unknowns = np.nonzero(poly.exponents)
    unit = np.eye(poly.exponents.shape[1], dtype=np.int64)[unknowns]
    slopes = poly.coefficients[terms] * poly.exponents[terms, unknowns]
    return Shadow(poly.exponents[terms] - unit, unit * slopes[:, None])


def _snapped(point: Floats) -> Zero | None:
    roots = []
    for x in np.abs(point):
        for order, tolerance, limit in ((1, 1e-4, 40), (2, 2e-6, 200), (3, 2e-6, 40)):
            power = simplest(x**order, tolerance * max(x**order, order == 1), limit)
            if power is not None:
                roots.append((power, order))
                break
        else:
            return None
    return Zero(np.sign(point) * [float(power) ** (1 / order) for power, order in roots], roots)
