"""Small matrices that satisfy a goal's hypotheses and not its conclusion."""

import random
from collections.abc import Iterator
from functools import cache, partial
from itertools import cycle, islice, permutations, product

from flint import fmpq_mat

from assistant.algebra.sorts import Sort
from assistant.algebra.values import Point, Value
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.matrix.evaluation import MatrixEvaluator
from assistant.srk.matrix.notation import Predicate, entry_ring, is_matrix, predicate
from assistant.srk.models.countermodel import Countermodel
from assistant.srk.models.statement import Binder, Role, Statement
from lean_bridge.hypergraph.graph import EntityId

MAX_VARIABLES = 8
MAX_TRIES = 600
_ENTRIES = (0, 1, -1, 2)
_SIMPLER_VALUES = 12
_SIZES = ((2, 2), (2, 2), (1, 2), (2, 2), (2, 1), (3, 3))  # taken in turn by the index types
_RINGS = ("Int", "Rat", "Real", "Complex")
_ENTRYWISE = (
    "Matrix.IsSymm, commute_iff_eq, Matrix.isUnit_iff_isUnit_det, ne_eq, ← Matrix.ext_iff, "
    "Fin.forall_fin_one, Fin.forall_fin_two, Fin.forall_fin_succ, Fin.sum_univ_one, "
    "Fin.sum_univ_two, Fin.sum_univ_three, Matrix.mul_apply, Matrix.add_apply, Matrix.sub_apply, "
    "Matrix.neg_apply, Matrix.smul_apply, smul_eq_mul, Matrix.transpose_apply, Matrix.one_apply, "
    "Matrix.zero_apply, Matrix.ofNat_apply, Matrix.of_apply, Matrix.cons_val, pow_succ, pow_zero, "
    "Matrix.trace, Matrix.diag, Matrix.det_fin_one, Matrix.det_fin_two, Matrix.det_fin_three, "
    "Matrix.inv_def, Matrix.adjugate_fin_one, Matrix.adjugate_fin_two, Matrix.adjugate_fin_three, "
    "Matrix.mem_orthogonalGroup_iff, Fin.succ_zero_eq_one, Fin.succ_one_eq_two"
)


@cache
def _pool(rows: int, columns: int, fractions: bool) -> list[Value]:
    """Simplest first. Symmetric, skew and orthogonal ones are too rare to leave to chance."""
    rng, size = random.Random(0), rows * columns
    drawn = (rng.choices((0, 0, *_ENTRIES), k=size) for _ in range(200))
    everything = product(_ENTRIES, repeat=size) if size <= 4 else [[0] * size, *drawn]
    found = [fmpq_mat(rows, columns, list(entries)) for entries in everything]
    if rows == columns > 2:
        found += [m + sign * m.transpose() for m in found[:40] for sign in (1, -1)]
        found += [
            fmpq_mat([[signs[i] * (j == place) for j in range(rows)] for i, place in enumerate(p)])
            for p, signs in product(permutations(range(rows)), product((1, -1, 0), repeat=rows))
        ]
    found.sort(key=lambda m: sum(abs(x) + (x < 0) for x in m.entries()))
    if rows == columns == 2 and fractions:
        found += [fmpq_mat([[1, 1], [1, 1]]) / 2, fmpq_mat([[3, -4], [4, 3]]) / 5]
    return found


class Finder:
    """Gives the variables values in turn, each of which keeps the hypotheses so far true."""

    def __init__(self, query: Query, statement: Statement) -> None:
        self._query, self._statement, self._graph = query, statement, statement.graph
        self._rng = random.Random(0)
        graph, rings = self._graph, dict.fromkeys(statement.chosen, Sort("Rat"))
        self._evaluator = MatrixEvaluator(graph, chosen=rings)
        types = [e for e in range(len(graph.entities)) if graph.head(e) == "Matrix"]
        parts = [graph.arguments(of) for of in types if len(graph.arguments(of)) == 3]
        indices = {x for row, column, _ in parts for i in (row, column) for x in graph.visible(i)}
        entries = {ring for *_, ring in parts}
        binders = [b for b in statement.binders if b.role not in (Role.HYPOTHESIS, Role.INSTANCE)]
        if any(b.variable is None or b.role is Role.LET for b in binders):
            raise DeclinedError("the goal has a `let` or a nameless variable")
        named = {b.variable: b for b in binders if b.variable is not None}
        sized = [v for v, b in named.items() if v in indices or b.role is Role.TYPE]
        self._indices = [v for v in sized if v not in entries]
        self._variables = [v for v in named if v not in (*self._indices, *entries)]
        if len(self._variables) > MAX_VARIABLES:
            raise DeclinedError("too many variables")
        self._hypotheses = [
            b.type
            for b in statement.binders
            if b.role is Role.HYPOTHESIS or predicate(graph, b.type)[0] is Predicate.INVERTIBLE
        ]
        self._due: dict[EntityId, list[EntityId]] = {variable: [] for variable in self._variables}
        for hypothesis in self._hypotheses:
            if within := self._due.keys() & graph.visible(hypothesis):
                self._due[max(within, key=self._variables.index)].append(hypothesis)

    def countermodels(self) -> Iterator[Countermodel]:
        for pair in islice(cycle(_SIZES), MAX_TRIES):
            point: Point = dict(zip(self._indices, cycle(pair)))
            if all(self._choose(point, v) for v in self._variables) and self._refutes(point):
                self._simplify(point)
                texts = {b: text for b in self._statement.binders if (text := self._text(b, point))}
                yield Countermodel(texts, partial(self._value, point), lambda _: self._computation)

    def _value(self, point: Point, term: EntityId) -> Value:
        try:
            return self._evaluator.compile(term)(point)
        except ArithmeticError as error:
            raise DeclinedError("a term has no exact value") from error

    @property
    def _computation(self) -> str:
        names = _ENTRYWISE.split(", ")
        self._query.vocabulary.look_up(name.removeprefix("← ") for name in names)
        known = [n for n in names if self._query.vocabulary.constant(n.removeprefix("← "))]
        return f"(try simp only [{', '.join(known)}]) <;> norm_num [Ring.inverse_eq_inv']"

    def _candidates(self, point: Point, variable: EntityId) -> list[Value]:
        graph, is_number = self._graph, not is_matrix(self._graph, variable)
        ring = graph.type_of(variable) if is_number else entry_ring(graph, variable)
        if graph.head(ring) not in _RINGS and ring not in self._statement.chosen:
            raise DeclinedError("a variable is neither a number nor a matrix of numbers")
        if is_number:
            return [*_ENTRIES, 3, -2]
        return _pool(*self._evaluator.shape(variable, point), graph.head(ring) != "Int")

    def _choose(self, point: Point, variable: EntityId) -> bool:
        self._query.remaining()
        pool = self._candidates(point, variable)
        reach = self._rng.choice((len(pool) // 4 + 1, len(pool)))
        drawn = self._rng.sample(pool[:reach], reach) + pool[reach:]
        for value in [*self._defined(point, variable), *drawn]:
            point[variable] = value
            if all(self._value(point, claim) for claim in self._due[variable]):
                return True
        return False

    def _defined(self, point: Point, variable: EntityId) -> Iterator[Value]:
        graph = self._graph
        for claim in self._due[variable]:
            if graph.head(claim) == "Eq" and variable in (sides := graph.arguments(claim)):
                yield from (
                    self._value(point, s) for s in sides if variable not in graph.visible(s)
                )

    def _refutes(self, point: Point) -> bool:
        claimed = self._value(point, self._statement.conclusion)
        return not claimed and all(self._value(point, h) for h in self._hypotheses)

    def _simplify(self, point: Point) -> None:
        for variable in self._variables:
            simple = self._candidates(point, variable)[:_SIMPLER_VALUES]
            refuting = (value for value in simple if self._refutes(point | {variable: value}))
            point[variable] = next(refuting, point[variable])

    def _text(self, binder: Binder, point: Point) -> str | None:
        if predicate(self._graph, binder.type)[0] is Predicate.INVERTIBLE:
            return f"Matrix.invertibleOfIsUnitDet _ (by {self._computation})"
        if binder.variable not in point:
            return "ℚ" if binder.role is Role.TYPE else None
        if isinstance(value := point[binder.variable], fmpq_mat):
            return f"!![{'; '.join(', '.join(map(str, row)) for row in value.tolist())}]"
        return f"Fin {value}" if binder.role is Role.TYPE else str(value)
