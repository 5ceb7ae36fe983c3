"""The terms that a refutation of a given degree may use, as columns of coefficients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from itertools import product as grid
from math import comb
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from assistant.srk.cone import algebra
from assistant.srk.cone.algebra import ONE, Floats, Integers, Poly, Rational, Shadow, degree
from assistant.srk.cone.facts import Fact, Problem, Term
from assistant.srk.cone.symmetry import Symmetry
from assistant.srk.cone.zeros import Zero

MAX_UNKNOWNS = 12
MAX_DEGREE = 20  # An exponent takes five bits of a monomial's code.
MAX_ROWS = 3000
MAX_PRODUCTS = 2500
MAX_BASIS = 130
MAX_SQUARED_FACTORS = 3

Matrix: TypeAlias = Any  # sparse, with a row for each orbit of monomials
Vector = dict[int, Rational]  # a polynomial, by position in a block's monomials


class TooLargeError(Exception):
    """This degree is past the caps. Another form of the problem may not be."""


@dataclass
class Block:
    """A product of facts, to be multiplied by squares of polynomials in some monomials."""

    factors: tuple[Fact, ...]
    exponents: Integers  # [monomials, unknowns]
    monomials: list[Poly]
    zeros: list[Zero]  # those where the product does not vanish, so the squares must
    gram: Matrix  # [rows, monomials²]: from a Gram matrix to coefficients

    def term(self, vector: Vector) -> Term:
        base = sum((self.monomials[i] * c for i, c in vector.items()), algebra.ZERO)
        return Term(ONE, self.factors, base)


class Space:
    """`slack` is how far the degree may exceed that of the problem."""

    def __init__(
        self, problem: Problem, slack: int, group: list[Symmetry], zeros: Sequence[Zero]
    ) -> None:
        self.problem, self.group = problem, group
        self.plain: list[Term] = []  # without a square: products, and multiples of equations
        self.blocks: list[Block] = []
        unknowns = problem.unknowns
        polys = [fact.poly for fact in (problem.pivot, *problem.others)]
        self._homogeneous = all(map(algebra.is_homogeneous, polys)) and degree(polys[0]) > 0
        highest = min(max(map(degree, polys)), degree(polys[0]) + 2)
        self._degree = (degree(polys[0]) if self._homogeneous else highest) + slack
        if len(unknowns) > MAX_UNKNOWNS or self._degree > MAX_DEGREE:
            raise TooLargeError
        places = [[unknowns.index(g.unknowns[i]) for i in unknowns] for g in group]
        self._codes = 32 ** np.array(places, dtype=np.int64).T  # [unknowns, symmetries]
        self._rows: dict[int, int] = {}
        self._directions, self._reach = self._newton_polytope()
        self._zeros = zeros
        points = np.array([zero.point for zero in zeros]).reshape(len(zeros), len(unknowns))
        self._alive = [
            np.abs(self.shadow(fact.poly).normalised().at(points)) > 1e-10
            for fact in problem.inequalities
        ]
        for indices, poly in self._products():
            problem.remaining()
            self._add_product(indices, poly)
        for equation in problem.equations:
            for powers in self._monomials(self._degree - degree(equation.poly)):
                self.plain.append(Term(algebra.monomial(powers, unknowns), (equation,)))
        self.plain_columns = self._columns([self.shadow(term.value) for term in self.plain])

    def shadow(self, poly: Poly) -> Shadow:
        return algebra.shadow(poly, self.problem.unknowns)

    def rows(self, exponents: Integers) -> Integers:
        codes, places = np.unique((exponents @ self._codes).min(-1), return_inverse=True)
        found = [self._rows.setdefault(code, len(self._rows)) for code in codes.tolist()]
        if len(self._rows) > MAX_ROWS:
            raise TooLargeError
        return np.array(found, dtype=np.int64)[places]

    def _columns(self, polys: list[Shadow]) -> Matrix:
        rows = self.rows(np.concatenate([poly.exponents for poly in polys]))
        places = np.repeat(np.arange(len(polys)), [len(poly.exponents) for poly in polys])
        values = np.concatenate([poly.coefficients for poly in polys])
        return sparse.csc_array((values, (rows, places)), shape=(MAX_ROWS, len(polys)))

    def _products(self) -> Iterator[tuple[tuple[int, ...], Poly]]:
        """One product of inequalities from each orbit, fewest factors first."""
        facts = self.problem.inequalities
        images = [[facts.index(g.facts[fact][0]) for fact in facts] for g in self.group]
        degrees = [max(degree(fact.poly), 1) for fact in facts]
        yield (), ONE
        layer: list[tuple[tuple[int, ...], Poly, int]] = [((), ONE, 0)]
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

    def _add_product(self, indices: tuple[int, ...], poly: Poly) -> None:
        factors = tuple(self.problem.inequalities[i] for i in indices)
        zeros = [z for k, z in enumerate(self._zeros) if all(self._alive[i][k] for i in indices)]
        room = self._degree - degree(poly)
        if indices == (0,) or not (zeros or (self._homogeneous and room)):
            self.plain.append(Term(ONE, factors))
        few = len(indices) <= MAX_SQUARED_FACTORS or len(poly) == 1
        if room < 2 or not (few and self.problem.unknowns) or len(set(indices)) < len(indices):
            return
        if self._homogeneous and room % 2:
            return
        outer = self.shadow(poly)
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
            monomials = [algebra.monomial(powers, self.problem.unknowns) for powers in basis]
            self.blocks.append(Block(factors, basis, monomials, zeros, gram))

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
        reach = (self.shadow(pivot).exponents @ directions).max(0)
        return directions, reach + (self._degree - degree(pivot)) * growth


@cache
def _exponents(size: int, lowest: int, highest: int) -> Integers:
    rows = [
        [choice.count(i) for i in range(size)]
        for total in range(lowest, highest + 1)
        for choice in combinations_with_replacement(range(size), total)
    ]
    return np.array(rows, dtype=np.int64).reshape(len(rows), size)
