"""The terms that a refutation of a given degree may use, as columns of coefficients."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement
from itertools import product as grid
from math import comb

import numpy as np
from scipy import sparse

from assistant.algebra.cone.block import Block, Matrix
from assistant.algebra.cone.certificate import Problem, Term
from assistant.algebra.cone.floats import FloatPolynomial, Floats, Integers
from assistant.algebra.cone.symmetry import Symmetry
from assistant.algebra.cone.zeros import Zero
from assistant.algebra.polynomial import ONE, Polynomial, TooLargeError, monomial

MAX_UNKNOWNS = 12
MAX_DEGREE = 20  # An exponent takes five bits of a monomial's code.
MAX_ROWS = 3000
MAX_PRODUCTS = 2500
MAX_BASIS = 130
MAX_SQUARED_FACTORS = 3


class Space:
    """`slack` is how far the degree may exceed that of the problem."""

    def __init__(
        self, problem: Problem, slack: int, group: list[Symmetry], zeros: Sequence[Zero]
    ) -> None:
        self.problem, self.group = problem, group
        self.plain: list[Term] = []  # without a square: products, and multiples of equations
        self.blocks: list[Block] = []
        unknowns = problem.unknowns
        least = problem.pivot.poly.degree
        self._homogeneous = problem.is_homogeneous and least > 0
        highest = min(max(fact.poly.degree for fact in problem.facts), least + 2)
        self._degree = (least if self._homogeneous else highest) + slack
        if len(unknowns) > MAX_UNKNOWNS or self._degree > MAX_DEGREE:
            raise TooLargeError
        places = [[unknowns.index(g.unknowns[i]) for i in unknowns] for g in group]
        self._codes = 32 ** np.array(places, dtype=np.int64).T  # [unknowns, symmetries]
        self._rows: dict[int, int] = {}
        self._directions, self._reach = self._newton_polytope()
        self._zeros = zeros
        points = np.array([zero.point for zero in zeros]).reshape(len(zeros), len(unknowns))
        self._alive = [
            np.abs(self.in_floats(fact.poly).normalised().at(points)) > 1e-10
            for fact in problem.inequalities
        ]
        for indices, poly in self._products():
            problem.remaining()
            self._add_product(indices, poly)
        for equation in problem.equations:
            for powers in self._monomials(self._degree - equation.poly.degree).tolist():
                self.plain.append(Term(Polynomial([(monomial(powers, unknowns), 1)]), (equation,)))
        self.plain_columns = self._columns([self.in_floats(term.value) for term in self.plain])

    def in_floats(self, poly: Polynomial) -> FloatPolynomial:
        return FloatPolynomial.of(poly, self.problem.unknowns)

    def rows(self, exponents: Integers) -> Integers:
        codes, places = np.unique((exponents @ self._codes).min(-1), return_inverse=True)
        found = [self._rows.setdefault(code, len(self._rows)) for code in codes.tolist()]
        if len(self._rows) > MAX_ROWS:
            raise TooLargeError
        return np.array(found, dtype=np.int64)[places]

    def _columns(self, polys: list[FloatPolynomial]) -> Matrix:
        rows = self.rows(np.concatenate([poly.exponents for poly in polys]))
        places = np.repeat(np.arange(len(polys)), [len(poly.exponents) for poly in polys])
        values = np.concatenate([poly.coefficients for poly in polys])
        return sparse.csc_array((values, (rows, places)), shape=(MAX_ROWS, len(polys)))

    def _products(self) -> Iterator[tuple[tuple[int, ...], Polynomial]]:
        """One product of inequalities from each orbit, fewest factors first."""
        facts = self.problem.inequalities
        images = [[facts.index(g.facts[fact][0]) for fact in facts] for g in self.group]
        degrees = [max(fact.poly.degree, 1) for fact in facts]
        yield (), ONE
        layer: list[tuple[tuple[int, ...], Polynomial, int]] = [((), ONE, 0)]
        count = 0
        while layer:
            grown = [
                (indices, poly, used + degrees[i], i)
                for indices, poly, used in layer
                for i in range(max(indices, default=0), len(facts))
                if used + degrees[i] <= max(self._degree, 1)
            ]
            if (count := count + len(grown)) > MAX_PRODUCTS:
                return
            layer = [((*old, i), poly * facts[i].poly, used) for old, poly, used, i in grown]
            for indices, poly, _ in layer:
                if all(sorted(image[i] for i in indices) >= list(indices) for image in images):
                    yield indices, poly

    def _add_product(self, indices: tuple[int, ...], poly: Polynomial) -> None:
        factors = tuple(self.problem.inequalities[i] for i in indices)
        zeros = [z for k, z in enumerate(self._zeros) if all(self._alive[i][k] for i in indices)]
        room = self._degree - poly.degree
        if indices == (0,) or not (zeros or (self._homogeneous and room)):
            self.plain.append(Term(ONE, factors))
        few = len(indices) <= MAX_SQUARED_FACTORS or len(poly) == 1
        if room < 2 or not (few and self.problem.unknowns) or len(set(indices)) < len(indices):
            return
        if self._homogeneous and room % 2:
            return
        outer = self.in_floats(poly)
        basis = self._monomials(room // 2)
        extent = (outer.exponents @ self._directions).max(0)
        basis = basis[(2 * basis @ self._directions + extent <= self._reach).all(1)]
        if (size := len(basis)) > MAX_BASIS or size**2 * len(poly) > 400_000:
            raise TooLargeError
        if size:
            pairs = (basis[:, None] + basis[None]).reshape(size**2, 1, -1)
            rows = self.rows((pairs + outer.exponents).reshape(size**2 * len(poly), -1))
            places = np.repeat(np.arange(size**2), len(poly))
            values = np.tile(outer.normalised().coefficients, size**2)
            gram = sparse.csc_array((values, (rows, places)), shape=(MAX_ROWS, size**2))
            monomials = [monomial(powers, self.problem.unknowns) for powers in basis.tolist()]
            self.blocks.append(Block(factors, monomials, zeros, gram))

    def _monomials(self, highest: int) -> Integers:
        size = len(self.problem.unknowns)
        lowest = max(highest, 0) if self._homogeneous else 0
        if sum(comb(max(size + k - 1, 0), k) for k in range(lowest, highest + 1)) > MAX_ROWS:
            raise TooLargeError
        return _exponents(size, lowest, highest)

    def _newton_polytope(self) -> tuple[Integers, Floats]:
        """Bounds on exponents. Where the facts only give signs, no term can cancel past them."""
        size, pivot = len(self.problem.unknowns), self.problem.pivot.poly
        signs_only = all(len(fact.poly) == 1 for fact in self.problem.others)
        if not signs_only or self.problem.equations or not 0 < size <= 6:
            return np.zeros((size, 0), dtype=np.int64), np.zeros(0)
        steps = (-1, 0, 1) if self.problem.pivot.strict else (0, 1)
        directions = np.array(list(grid(steps, repeat=size))).T
        growth = directions.max(0) if self._homogeneous else directions.max(0).clip(0)
        reach = (self.in_floats(pivot).exponents @ directions).max(0)
        return directions, reach + (self._degree - pivot.degree) * growth


@cache
def _exponents(size: int, lowest: int, highest: int) -> Integers:
    rows = [
        [choice.count(i) for i in range(size)]
        for total in range(lowest, highest + 1)
        for choice in combinations_with_replacement(range(size), total)
    ]
    return np.array(rows, dtype=np.int64).reshape(len(rows), size)
