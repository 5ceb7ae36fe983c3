"""The exact value of a term about matrices, once its variables have rational values."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq, fmpq_mat

from assistant.algebra.expression import carrier, constant, relation
from assistant.errors import DeclinedError
from assistant.srk.matrix.lifting import MAX_EXPONENT
from assistant.srk.matrix.notation import Predicate, is_matrix, predicate
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_DIMENSION = 3

Value = Any  # flint's `fmpq` or `fmpq_mat`

_OPERATIONS: dict[str, Any] = {
    "HAdd.hAdd": operator.add,
    "HSub.hSub": operator.sub,
    "HMul.hMul": operator.mul,
    "HSMul.hSMul": operator.mul,
    "Neg.neg": operator.neg,
    "Matrix.transpose": fmpq_mat.transpose,
    "Matrix.det": fmpq_mat.det,
    "Matrix.trace": lambda a: sum(a[i, i] for i in range(a.nrows())),
}
_RELATIONS = {"=": operator.eq, "≠": operator.ne, "≤": operator.le, "<": operator.lt}


def identity(rows: int, columns: int) -> Value:
    return fmpq_mat([[int(i == j) for j in range(columns)] for i in range(rows)])


class Evaluation:
    """`sizes` is for index types that are variables, and for the `n` in `Fin n`."""

    def __init__(self, graph: Hypergraph, sizes: Mapping[EntityId, int]) -> None:
        self.values: dict[EntityId, Value] = {}
        self._graph, self._sizes = graph, sizes

    def shape(self, of: EntityId) -> tuple[int, int]:
        rows, columns, _ = self._graph.arguments(of)
        return self._size(rows), self._size(columns)

    def holds(self, statement: EntityId) -> bool:
        graph = self._graph
        kind, terms = predicate(graph, statement)
        if found := relation(graph, statement):
            if found.symbol in "<≤" and is_matrix(graph, found.left):
                raise DeclinedError("matrices have no order that the engine knows")
            return bool(_RELATIONS[found.symbol](self.value(found.left), self.value(found.right)))
        if kind is Predicate.OTHER:
            raise DeclinedError("a statement is not about matrices")
        a, b = self.value(terms[0]), self.value(terms[-1])
        if kind is Predicate.SYMMETRIC:
            return bool(a == a.transpose())
        if kind is Predicate.COMMUTE:
            return bool(a * b == b * a)
        if kind is Predicate.ORTHOGONAL:
            return bool(a.transpose() * a == identity(a.nrows(), a.nrows()))
        return self._is_unit(terms[0], a)

    def value(self, term: EntityId) -> Value:
        graph = self._graph
        if term in self.values:
            return self.values[term]
        if term in self._sizes:
            return fmpq(self._sizes[term])
        if (number := constant(graph, term)) is not None:
            scalar = fmpq(number.numerator, number.denominator)
            is_scalar = not is_matrix(graph, term)
            return scalar if is_scalar else identity(*self.shape(graph.type_of(term))) * scalar
        match graph.head(term), graph.arguments(term):
            case "HPow.hPow", (base, exponent):
                if (power := graph.numeral(exponent)) is not None and power <= MAX_EXPONENT:
                    return self.value(base) ** power
            case "Inv.inv", (a,) if is_matrix(graph, a):
                matrix = self.value(a)
                return matrix.inv() if self._is_unit(a, matrix) else matrix * 0
            case "Inv.inv", (a,):
                return 1 / divisor if (divisor := self.value(a)) else divisor
            case "HDiv.hDiv", (a, b) if carrier(graph, a) in ("Rat", "Real", "Complex"):
                return self.value(a) / divisor if (divisor := self.value(b)) else divisor
            case head, operands if head in _OPERATIONS and operands:
                arity = 2 if head.startswith("H") else 1
                if len(operands) >= arity:
                    result = _OPERATIONS[head](*map(self.value, operands[:arity]))
                    return self._entry(result, operands[arity:]) if operands[arity:] else result
            case "", (matrix, *indices) if graph[term].form is Form.CALL:
                return self._entry(self.value(matrix), indices)
        raise DeclinedError("a term has no value that the engine can compute")

    def _entry(self, matrix: Value, indices: Sequence[EntityId]) -> Value:
        match [self._graph.numeral(index) for index in indices]:
            case int(row), int(column) if isinstance(matrix, fmpq_mat):
                return matrix[row % matrix.nrows(), column % matrix.ncols()]
        raise DeclinedError("an entry's place is not a pair of numerals")

    def _size(self, index: EntityId) -> int:
        if self._graph.head(index) == "Fin":
            (index,) = self._graph.arguments(index)
        size = self._sizes.get(index) or self._graph.numeral(index)
        if not size or size > MAX_DIMENSION:
            raise DeclinedError("a matrix has a size that the engine does not try")
        return size

    def _is_unit(self, term: EntityId, matrix: Value) -> bool:
        ring = self._graph.arguments(self._graph.type_of(term))[-1]
        return bool(abs(matrix.det()) == 1 if self._graph.head(ring) == "Int" else matrix.det())
