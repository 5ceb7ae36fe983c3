"""The linear program over a fixed list of squares, and the exact solution on its support."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from assistant.algebra.cone.block import Block, Matrix
from assistant.algebra.cone.certificate import Certificate, Term, is_refutation
from assistant.algebra.cone.floats import Floats
from assistant.algebra.cone.space import Space
from assistant.algebra.cone.symmetry import symmetrised
from assistant.algebra.linear import Vector, solve
from assistant.algebra.polynomial import TooLargeError

MAX_COLUMNS = 25_000
MAX_TERMS = 250
MIN_ENERGY = 1e-6
_NORM = -1  # the row in which the weights of the strictly positive terms add up


class LinearProgram:
    """Weights that make the columns cancel, and add up to 1 on the strictly positive ones."""

    def __init__(self, space: Space, squares: list[tuple[Block, list[Vector]]]) -> None:
        self._space = space
        self._squares = [(block, vector) for block, vectors in squares for vector in vectors]
        if len(self._squares) + len(space.plain) > MAX_COLUMNS:
            raise TooLargeError
        parts = [block.gram @ _outer_products(block, vectors) for block, vectors in squares]
        columns = unit_columns(sparse.hstack([space.plain_columns, *parts], format="csc"))
        # An equation's weight has either sign, so its column comes twice.
        self._ideal = np.flatnonzero([term.is_ideal for term in space.plain])
        matrix = equations(space, columns)
        self._matrix = sparse.hstack([matrix, -matrix[:, self._ideal]], format="csc")
        pivot = space.problem.pivot
        costs = [1 + len(t.factors) * (10 if pivot in t.factors else 0.1) for t in space.plain]
        costs += [
            1 + len(vector) / 10 + (100 if pivot in block.factors else 0)
            for block, vector in self._squares
        ]
        self._costs = np.append(costs, np.ones(len(self._ideal)))

    def refutation(self) -> Certificate | None:
        result = self._solve(self._costs, self._matrix)
        if result.status != 0:
            return None
        count = len(result.x) - len(self._ideal)
        weights = result.x[:count]
        weights[self._ideal] -= result.x[count:]
        support = np.flatnonzero(np.abs(weights) > 1e-11)
        if len(support) > MAX_TERMS:
            return None
        return _exact(self._space, [self._term(index) for index in support.tolist()])

    def energy(self) -> float:
        """The least 1-norm that is left over. Columns have norm 1, so scale plays no part."""
        rows, count = self._matrix.shape
        slack = sparse.eye(rows, rows - 1)
        costs = np.append(np.zeros(count), np.ones(2 * (rows - 1)))
        result = self._solve(costs, sparse.hstack([self._matrix, slack, -slack]))
        return float(np.clip(result.fun, MIN_ENERGY, 1)) if result.status == 0 else 1.0

    def _solve(self, costs: Floats, matrix: Matrix) -> Any:
        target = np.zeros(matrix.shape[0])
        target[-1] = 1
        options = {"time_limit": self._space.problem.remaining()}
        options["primal_feasibility_tolerance"] = 1e-9
        return linprog(costs, A_eq=matrix, b_eq=target, method="highs-ds", options=options)

    def _term(self, index: int) -> Term:
        if index < len(self._space.plain):
            return self._space.plain[index]
        block, vector = self._squares[index - len(self._space.plain)]
        return block.term(vector)


def unit_columns(matrix: Matrix) -> Matrix:
    norms = np.asarray(abs(matrix).sum(0)).ravel()
    return matrix @ sparse.diags(1 / np.where(norms > 0, norms, 1))


def equations(space: Space, columns: Matrix) -> Matrix:
    """The rows that are not empty, and last the one that adds up the strictly positive terms."""
    rows, strict = sparse.csr_array(columns), np.zeros((1, columns.shape[1]))
    strict[0, : len(space.plain)] = [term.strict for term in space.plain]
    return sparse.vstack([rows[np.flatnonzero(np.diff(rows.indptr))], strict], format="csc")


def _outer_products(block: Block, vectors: list[Vector]) -> Matrix:
    size = len(block.monomials)
    rows = block.in_floats(vectors)
    left, right = np.divmod(np.arange(size**2), size)
    return rows[left].multiply(rows[right])


def _exact(space: Space, terms: list[Term]) -> Certificate | None:
    """A vertex has independent columns, so its support decides the weights."""
    columns = []
    for term in terms:
        value = term.value
        column: Vector = defaultdict(int, {_NORM: int(term.strict)})
        rows = space.rows(space.in_floats(value).exponents).tolist()
        for row, coefficient in zip(rows, value.coefficients, strict=True):
            column[row] += coefficient
        columns.append(column)
    weights = solve(columns, {_NORM: 1}) or {}
    certificate = symmetrised([terms[i].times(w) for i, w in weights.items()], space.group)
    return certificate if is_refutation(certificate) else None
