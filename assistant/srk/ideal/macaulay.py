"""The linear system `target = Σ cofactor × generator` at one degree, and its two solvers."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from assistant.algebra.polynomial import Monomial, Polynomial, times
from assistant.errors import DeclinedError

MAX_COLUMNS = 1200
MAX_ROWS = 1500
MAX_ITERATIONS = 400
_PRIME = 2**31 - 1

Poll = Callable[[], object]  # raises `DeclinedError` when time is up


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for unknown in divisor:
        if unknown not in rest:
            return None
        rest.remove(unknown)
    return tuple(rest)


def _residue(value: Fraction) -> int:
    return value.numerator * pow(value.denominator, _PRIME - 2, _PRIME) % _PRIME


class MacaulaySystem:
    """A row per monomial and a column per multiple of a generator.

    Only multiples that are linked to the target by shared monomials are built. The others lie in
    a block of their own, and so change neither the residual nor the solution.
    """

    def __init__(
        self, target: Polynomial, generators: Sequence[Polynomial], degree: int, poll: Poll
    ) -> None:
        self._generators = generators
        self._poll = poll
        pending = list(target.terms)
        self._rows = {monomial: row for row, monomial in enumerate(pending)}
        room = [degree - generator.degree for generator in generators]
        found: set[tuple[int, Monomial]] = set()
        for monomial in pending:
            poll()
            for index, generator in enumerate(generators):
                for term in generator.terms:
                    shift = _quotient(monomial, term)
                    if shift is None or len(shift) > room[index] or (index, shift) in found:
                        continue
                    found.add((index, shift))
                    for product in (times(shift, other) for other in generator.terms):
                        if product not in self._rows:
                            self._rows[product] = len(pending)
                            pending.append(product)
            if len(found) > MAX_COLUMNS or len(pending) > MAX_ROWS:
                raise DeclinedError("the linear system is too large")
        # Elimination prefers early columns, so simple cofactors come first.
        self._multiples = sorted(found, key=lambda column: (len(column[1]), column))
        self._columns = [self._column(generators[i], shift) for i, shift in self._multiples]
        self._target = self._column(target, ())

    @property
    def size(self) -> int:
        return len(self._rows) * len(self._columns)

    def _column(self, polynomial: Polynomial, shift: Monomial) -> dict[int, Fraction]:
        return {self._rows[times(shift, term)]: c for term, c in polynomial.terms.items()}

    def in_floats(self) -> tuple[Any, Any]:
        """SciPy's sparse matrix and the target, each column scaled to a largest entry of one."""
        from scipy.sparse import csc_matrix

        values, rows, places = [], [], []
        for place, column in enumerate([*self._columns, self._target]):
            largest = max(column.values(), key=abs)
            values += [float(value / largest) for value in column.values()]
            rows += list(column)
            places += [place] * len(column)
        both = csc_matrix((values, (rows, places)))
        return both[:, :-1], both[:, -1].toarray().ravel()

    def residual(self) -> float:
        """The least squared distance from the target to the span, over the target's own norm."""
        import numpy
        from scipy.sparse.linalg import lsqr

        if not self._columns:
            return 1.0
        matrix, target = self.in_floats()
        solution = lsqr(matrix, target, atol=1e-10, btol=1e-10, iter_lim=MAX_ITERATIONS)[0]
        return min(1.0, float(numpy.sum((matrix @ solution - target) ** 2) / (target @ target)))

    def exact_cofactors(self) -> list[Polynomial] | None:
        """Elimination modulo a prime picks a few columns, and elimination over ℚ weighs them."""
        from flint import fmpq, fmpq_mat, nmod_mat

        def rational(value: Fraction) -> object:
            return fmpq(value.numerator, value.denominator)

        height, width = len(self._rows), len(self._columns)
        support = self._solve(nmod_mat(height, width + 1, _PRIME), range(width), _residue)
        if support is None:
            return None
        weights = self._solve(fmpq_mat(height, len(support) + 1), list(support), rational)
        if weights is None:
            return None
        cofactors = [Polynomial() for _ in self._generators]
        for place, weight in weights.items():
            index, shift = self._multiples[place]
            cofactors[index] += Polynomial([(shift, Fraction(int(weight.p), int(weight.q)))])
        return cofactors

    def _solve(
        self, matrix: Any, places: Sequence[int], convert: Callable[[Fraction], object]
    ) -> dict[int, Any] | None:
        """The weights that are not zero. `matrix` is a blank one of flint's."""
        self._poll()
        for position, column in enumerate([*(self._columns[p] for p in places), self._target]):
            for row, value in column.items():
                matrix[row, position] = convert(value)
        reduced, rank = matrix.rref()
        weights, pivot = {}, 0
        for row in range(rank):
            while reduced[row, pivot] == 0:
                pivot += 1
            if pivot == len(places):
                return None
            if (weight := reduced[row, len(places)]) != 0:
                weights[places[pivot]] = weight
        return weights
