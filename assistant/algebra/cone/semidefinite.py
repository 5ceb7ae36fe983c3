"""Finds the squares that no short list holds.

An interior-point solver gives Gram matrices of the greatest rank. While they are singular, each
basis is cut down to the rational form of the matrix's range and the program is solved again.
The rounded Cholesky factors then go to the linear program, which makes the answer exact.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import clarabel
import flint
import numpy as np
from scipy import linalg, sparse

from assistant.algebra.cone.block import Block
from assistant.algebra.cone.certificate import Certificate
from assistant.algebra.cone.floats import Floats
from assistant.algebra.cone.linear_program import LinearProgram, equations, unit_columns
from assistant.algebra.cone.space import Space
from assistant.algebra.linear import Vector, simplest
from assistant.algebra.polynomial import Rational, TooLargeError, rational

MAX_GRAM = 45
MAX_ENTRIES = 5000
REDUCTIONS = 4
DENOMINATORS = (2, 12, 120, 5040)

Face = tuple[Block, list[Vector]]


def refutation(space: Space) -> Certificate | None:
    faces = [(block, block.basis) for block in space.blocks if block.basis]
    sizes = [len(basis) for _, basis in faces]
    if max(sizes, default=0) > MAX_GRAM or sum(n * (n + 1) // 2 for n in sizes) > MAX_ENTRIES:
        raise TooLargeError
    grams: list[Floats] = []
    for reductions in range(REDUCTIONS + 1):
        if not faces or not (grams := _solve(space, faces)):
            return None
        noise = _noise_level(grams)
        cut = [(b, _range(basis, g, noise)) for (b, basis), g in zip(faces, grams, strict=True)]
        if reductions == REDUCTIONS or all(a[1] is b[1] for a, b in zip(cut, faces, strict=True)):
            break
        faces = [face for face in cut if face[1]]
    for denominator in DENOMINATORS:
        squares = [
            (block, _rounded_squares(basis, gram, denominator))
            for (block, basis), gram in zip(faces, grams, strict=True)
        ]
        if found := LinearProgram(space, squares).refutation():
            return found
    return None


def _solve(space: Space, faces: list[Face]) -> list[Floats]:
    """A Gram matrix for each face, or none at all. The residual decides, not the status."""
    parts = [unit_columns(space.plain_columns)]
    for block, basis in faces:
        space.problem.remaining()
        vectors = block.in_floats(basis)
        i, j = np.tril_indices(len(basis))
        pairs = sparse.kron(vectors, vectors, format="csc")[:, i * len(basis) + j]
        parts.append(block.gram @ pairs @ sparse.diags(np.where(i == j, 1, np.sqrt(2))))
    identity = equations(space, sparse.hstack(parts))
    (rows, count), plain = identity.shape, len(space.plain)
    signed = [k for k, term in enumerate(space.plain) if not term.is_ideal]
    bounded = sparse.eye(count, format="csr")[signed + list(range(plain, count))]
    matrix = sparse.csc_matrix(sparse.vstack([identity, -bounded]))
    target = np.zeros(matrix.shape[0])
    target[rows - 1] = 1
    cones = [clarabel.ZeroConeT(rows), clarabel.NonnegativeConeT(len(signed))]
    cones += [clarabel.PSDTriangleConeT(len(basis)) for _, basis in faces]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-10
    settings.time_limit = space.problem.remaining()
    quadratic = sparse.csc_matrix((count, count))
    solver = clarabel.DefaultSolver(quadratic, np.zeros(count), matrix, target, cones, settings)
    entries = _entries(solver, count)
    if not np.abs(identity @ entries - target[:rows]).max() < 1e-6:
        return []
    grams, start = [], plain
    for _, basis in faces:
        i, j = np.tril_indices(len(basis))
        gram = np.zeros((len(basis), len(basis)))
        gram[i, j] = gram[j, i] = entries[start : start + len(i)] / np.where(i == j, 1, np.sqrt(2))
        grams.append(gram)
        start += len(i)
    return grams if min(np.linalg.eigvalsh(gram)[0] for gram in grams) > -1e-6 else []


def _entries(solver: Any, count: int) -> Floats:
    try:
        return np.array(solver.solve().x)
    except BaseException as error:  # A breakdown in Rust arrives as no ordinary exception.
        if type(error).__name__ != "PanicException":
            raise
        return np.zeros(count)


def _noise_level(grams: list[Floats]) -> float:
    """The middle of the widest gap among the small eigenvalues."""
    values = np.sort(np.concatenate([np.linalg.eigvalsh(gram) for gram in grams]))
    values = np.append(1e-9, values.clip(1e-9))
    gaps = np.where(values[:-1] < 1e-4 * values[-1], values[1:] / values[:-1], 1)
    widest = int(gaps.argmax())
    return float(np.sqrt(values[widest] * values[widest + 1]))


def _range(basis: list[Vector], gram: Floats, noise: float) -> list[Vector]:
    """`basis` itself if the matrix is regular, or its range has no simple rational form."""
    values, vectors = np.linalg.eigh(gram)
    span = vectors[:, values > noise].T
    if len(span) in (0, len(basis)):
        return basis if len(span) else []
    pivots = linalg.qr(span, pivoting=True)[2][: len(span)]
    echelon = np.linalg.solve(span[:, pivots], span)
    error = np.sqrt(np.abs(values[values <= noise]).max() / values[values > noise].min())
    tolerance = float(np.clip(3 * error, 1e-6, 5e-3))
    reduced = []
    for row in echelon:
        near = [simplest(entry, tolerance, int(0.3 / np.sqrt(tolerance)) + 40) for entry in row]
        if None in near:
            return basis
        reduced.append(_combined([rational(c) for c in near if c is not None], basis))
    return reduced


def _rounded_squares(basis: list[Vector], gram: Floats, denominator: int) -> list[Vector]:
    """Cholesky factors, with their sums and differences to absorb the rounding."""
    rest = gram + 1e-10 * np.eye(len(gram))
    factors = []
    for _ in basis:
        pivot = int(rest.diagonal().argmax())
        if (size := rest[pivot, pivot]) <= 0:
            break
        row = rest[pivot] / size
        rest = rest - size * np.outer(row, row)
        rounded = [flint.fmpq(round(entry * denominator), denominator) for entry in row]
        factors.append((_combined(rounded, basis), size))
    squares = [vector for vector, _ in factors]
    for (first, large), (second, small) in combinations(factors, 2):
        ratio = flint.fmpq(2) ** round(np.log2(small / large) / 2)
        squares += [_combined([1, sign * ratio], [first, second]) for sign in (1, -1)]
    return [vector for vector in squares if vector]


def _combined(weights: Iterable[Rational], vectors: list[Vector]) -> Vector:
    total: Vector = {}
    for weight, vector in zip(weights, vectors, strict=True):
        if weight:
            for index, entry in vector.items():
                total[index] = total.get(index, 0) + weight * entry
    return {index: entry for index, entry in total.items() if entry}
