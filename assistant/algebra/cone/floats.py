"""Polynomials in floating point, for the numerical solvers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError

MAX_COEFFICIENT_BITS = 600

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class FloatPolynomial(NamedTuple):
    exponents: Integers  # [terms, unknowns]
    coefficients: Floats  # [terms]

    @classmethod
    def of(cls, poly: Polynomial, unknowns: Sequence[int]) -> "FloatPolynomial":
        if any(c.height_bits() > MAX_COEFFICIENT_BITS for c in poly.coefficients):
            raise DeclinedError("a coefficient is past the range of floats")
        exponents = np.array(poly.exponents(unknowns), np.int64).reshape(len(poly), len(unknowns))
        return cls(exponents, np.array([float(c) for c in poly.coefficients]))

    def at(self, points: Floats) -> Floats:
        values: Floats = (points[..., None, :] ** self.exponents).prod(-1) @ self.coefficients
        return values

    def normalised(self) -> "FloatPolynomial":
        return self._replace(coefficients=self.coefficients / np.abs(self.coefficients).sum())

    def gradient(self) -> "FloatPolynomial":
        """Its coefficients have a column for each unknown, so it evaluates to a vector."""
        terms, unknowns = np.nonzero(self.exponents)
        unit = np.eye(self.exponents.shape[1], dtype=np.int64)[unknowns]
        slopes = self.coefficients[terms] * self.exponents[terms, unknowns]
        return FloatPolynomial(self.exponents[terms] - unit, unit * slopes[:, None])
