"""A product of facts, and the polynomials whose squares may multiply it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq
from scipy import sparse

from assistant.algebra.cone.certificate import Fact, Term
from assistant.algebra.cone.zeros import Radical, Zero
from assistant.algebra.linear import Vector, null_space
from assistant.algebra.polynomial import ONE, Monomial, Polynomial, Rational, rational

Matrix: TypeAlias = Any  # SciPy's, and sparse

_UNIT = fmpq(1)


@dataclass
class Block:
    """A `Vector` is a polynomial, by the places of its monomials here."""

    factors: tuple[Fact, ...]
    monomials: list[Monomial]
    zeros: list[Zero]  # those where the product does not vanish, so the squares must
    gram: Matrix  # [rows, monomials²]: from a Gram matrix to coefficients

    def term(self, vector: Vector) -> Term:
        base = Polynomial((self.monomials[place], c) for place, c in vector.items())
        return Term(ONE, self.factors, base)

    def in_floats(self, vectors: list[Vector]) -> Matrix:
        """[monomials, vectors]"""
        matrix = np.zeros((len(vectors), len(self.monomials)))
        for row, vector in zip(matrix, vectors, strict=True):
            row[list(vector)] = [float(c) for c in vector.values()]
        return sparse.csc_array(matrix.T)

    @cached_property
    def _values(self) -> list[dict[tuple[int, Radical], Rational]]:
        """For each monomial, its entries in the linear conditions that the zeros impose."""
        values = ((zero.value(monomial) for zero in self.zeros) for monomial in self.monomials)
        return [{(k, radical): c for k, (radical, c) in enumerate(row) if c} for row in values]

    @cached_property
    def basis(self) -> list[Vector]:
        """Of the polynomials that vanish at the zeros."""
        return null_space(self._values)

    def simple_squares(self, hints: tuple[Polynomial, ...]) -> list[Vector]:
        """Monomials, binomials, the basis, and what the statement squares."""
        alike: dict[object, list[tuple[int, Rational]]] = defaultdict(list)
        for index, entries in enumerate(self._values):
            scale = next(iter(entries.values()), _UNIT)
            alike[tuple((key, c / scale) for key, c in entries.items())].append((index, scale))
        found = [{index: _UNIT} for index, _ in alike[()]]
        found += [{i: _UNIT, j: _UNIT} for (i, _), (j, _) in combinations(alike[()], 2)]
        for members in alike.values():
            found += [{i: _UNIT, j: -a / b} for (i, a), (j, b) in combinations(members, 2)]
        found += [vector for vector in self.basis if len(vector) > 2]
        return found + [
            {self.monomials.index(monomial): rational(c) for monomial, c in hint.terms.items()}
            for hint in hints
            if all(monomial in self.monomials for monomial in hint.terms)
        ]
