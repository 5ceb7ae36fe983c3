"""The evaluator, extended to small matrices of rationals. Their values are FLINT's `fmpq_mat`."""

import operator

from flint import fmpq_mat

from assistant.algebra.evaluator import Evaluator, applying
from assistant.algebra.polynomial import fraction, rational
from assistant.algebra.values import Code, Operation, Point, Value, at_most
from assistant.errors import DeclinedError
from assistant.srk.matrix.notation import MAX_EXPONENT, Predicate, entry_ring, is_matrix, predicate
from lean_bridge.hypergraph.graph import EntityId, Form

MAX_DIMENSION = 3

# With the number of each one's operands. Any more are the indices of an entry.
_OPERATIONS: dict[str, tuple[int, Operation]] = {
    "": (1, lambda a: a),
    "Eq": (2, operator.eq),
    "Ne": (2, operator.ne),
    "Commute": (2, lambda a, b: a * b == b * a),
    "Matrix.IsSymm": (1, lambda a: a == a.transpose()),
    "HAdd.hAdd": (2, operator.add),
    "HSub.hSub": (2, operator.sub),
    "HMul.hMul": (2, operator.mul),
    "HSMul.hSMul": (2, lambda scale, a: a * rational(scale)),
    "HPow.hPow": (2, lambda a, exponent: a ** at_most(exponent, MAX_EXPONENT)),
    "Neg.neg": (1, operator.neg),
    "Matrix.transpose": (1, fmpq_mat.transpose),
    "Matrix.det": (1, lambda a: fraction(a.det())),
    "Matrix.trace": (1, lambda a: sum(fraction(a[i, i]) for i in range(a.nrows()))),
}


class MatrixEvaluator(Evaluator):
    """A point gives a size to each index type that is a variable, and to the `n` of `Fin n`."""

    def translate(self, term: EntityId) -> Code:
        graph, operands = self.graph, self.graph.arguments(term)
        match predicate(graph, term):
            case Predicate.UNIT | Predicate.INVERTIBLE | Predicate.UNIT_DETERMINANT, (a,):
                return applying(lambda value: self._is_unit(a, value), [self.compile(a)])
            case Predicate.ORTHOGONAL, (a,):
                return applying(lambda q: q.transpose() * q == q**0, [self.compile(a)])
        if is_matrix(graph, term):
            if graph[term].form in (Form.VARIABLE, Form.BOUND):
                return operator.itemgetter(term)
            if (number := graph.numeral(term)) is not None:
                return lambda point: _diagonal(number, *self.shape(term, point))
            if graph.head(term) == "Inv.inv":
                code = self.compile(operands[0])
                return applying(lambda a: a.inv() if self._is_unit(term, a) else a * 0, [code])
        if graph.head(term) not in _OPERATIONS or not any(is_matrix(graph, o) for o in operands):
            return super().translate(term)
        arity, meaning = _OPERATIONS[graph.head(term)]
        codes = list(map(self.compile, operands))
        code = applying(meaning, codes[:arity])
        match [graph.numeral(index) for index in operands[arity:]]:
            case []:
                return code
            case int(row), int(column):
                return applying(lambda a: fraction(a[row % a.nrows(), column % a.ncols()]), [code])
        raise DeclinedError("an entry's place is not a pair of numerals")

    def shape(self, matrix: EntityId, point: Point) -> list[int]:
        graph, sizes = self.graph, []
        for index in graph.arguments(graph.type_of(matrix))[:2]:
            bound = graph.arguments(index)[0] if graph.head(index) == "Fin" else index
            sizes.append(point.get(bound) or graph.numeral(bound) or 0)
        if not 0 < min(sizes) <= max(sizes) <= MAX_DIMENSION:
            raise DeclinedError("a matrix has a size that the engine does not try")
        return sizes

    def _is_unit(self, matrix: EntityId, value: Value) -> bool:
        is_integral = self.graph.head(entry_ring(self.graph, matrix)) == "Int"
        return bool(abs(value.det()) == 1 if is_integral else value.det())


def _diagonal(entry: int, rows: int, columns: int) -> Value:
    return fmpq_mat([[entry * (i == j) for j in range(columns)] for i in range(rows)])
