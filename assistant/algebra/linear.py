"""Linear algebra over ℚ. A matrix is a list of sparse columns, whose rows have any keys."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from flint import fmpq, fmpq_mat, nmod_mat

from assistant.algebra.polynomial import Rational, rational
from assistant.loading import load

Column = Mapping[Any, Rational | Fraction]
Vector = dict[int, Rational]  # the weights that are not zero, by the place of their column


def solve(columns: Sequence[Column], target: Column, prime: int = 0) -> Vector | None:
    """Weights on the earliest columns that can make the target, perhaps modulo a prime."""
    reduced, pivots = _echelon([*columns, target], prime)
    if len(columns) in pivots:
        return None
    return {pivot: c for row, pivot in enumerate(pivots) if (c := reduced[row, len(columns)]) != 0}


def null_space(columns: Sequence[Column]) -> list[Vector]:
    reduced, pivots = _echelon(columns)
    return [
        {free: fmpq(1)}
        | {pivot: -c for row, pivot in enumerate(pivots) if (c := reduced[row, free])}
        for free in range(len(columns))
        if free not in pivots
    ]


def in_floats(columns: Sequence[Column]) -> Any:
    """SciPy's sparse matrix, each column scaled to a largest entry of one."""
    csc_matrix = load("scipy.sparse:csc_matrix")
    rows, values, places = _rows(columns), [], []
    for place, column in enumerate(columns):
        largest = max(map(abs, column.values()))
        values += [float(value / largest) for value in column.values()]
        places += [place] * len(column)
    return csc_matrix((values, ([rows[key] for column in columns for key in column], places)))


def simplest(value: float, tolerance: float, limit: int) -> Fraction | None:
    """A fraction near `value` whose denominator is small."""
    for bound in (1, 4, 12, 40, limit):
        if abs((near := Fraction(value).limit_denominator(bound)) - value) <= tolerance:
            return near
    return None


def _rows(columns: Sequence[Column]) -> dict[Any, int]:
    return dict(zip(dict.fromkeys(key for column in columns for key in column), count()))


def _echelon(columns: Sequence[Column], prime: int = 0) -> tuple[Any, list[int]]:
    """The reduced row echelon form, and the column in which each of its rows starts."""
    rows = _rows(columns)
    shape = len(rows), len(columns)
    matrix = nmod_mat(*shape, prime) if prime else fmpq_mat(*shape)
    for place, column in enumerate(columns):
        for key, c in column.items():
            matrix[rows[key], place] = (
                c.numerator * pow(c.denominator, prime - 2, prime) % prime if prime else rational(c)
            )
    reduced, rank = matrix.rref()
    places = count()
    return reduced, [next(c for c in places if reduced[row, c] != 0) for row in range(rank)]
