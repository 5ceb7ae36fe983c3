"""The paper's Algorithm 1: a goal's energy as a weighted sum over its facts, in torch.

The engines find certificates without this file, so that none of them waits for torch to load.
"""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import partial, reduce
from typing import Any

import torch

from assistant.algebra.expression import assumptions
from assistant.algebra.polynomial import Polynomial
from assistant.srk.engine import DeclinedError, Query
from assistant.srk.geometry import notation
from assistant.srk.geometry.figure import Figure
from assistant.srk.ideal.macaulay import MacaulaySystem
from assistant.srk.matrix.facts import Facts, residual
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import predicate
from assistant.srk.matrix.words import Sum
from lean_bridge.hypergraph.graph import EntityId

WITNESS = "(witness)"  # no term is spelt like this
WITNESS_DEGREE = 2

Tensor = Any
Values = Mapping[str, Tensor]


class Domain(StrEnum):
    MATRIX = "matrix"
    GEOMETRY = "geometry"
    IDEAL = "ideal"
    CONE = "cone"


@dataclass(frozen=True)
class Term:
    domain: Domain
    energy: Callable[[Values], Tensor]


class TotalEnergy:
    """Zero where all the facts and the target hold, and the witness derives the target.

    `shapes` lists the unknowns by their Lean text: `()` for a number, `(2,)` for a point, and two
    sizes for a matrix. A fact that no domain understands adds nothing, nor does a `≠`.
    """

    def __init__(self, query: Query, dimension: int = 2) -> None:
        """`dimension` is the size of every index type that has none of its own."""
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._query, self._graph, self._dimension = query, query.graph, dimension
        self._figure, self._lifter = Figure(query, query.graph), MatrixLifter(query)
        self._places: dict[int, tuple[str, int | None]] = {}
        self._letters: dict[int, str] = {}
        self.terms = list(self._polynomial_terms())
        with contextlib.suppress(DeclinedError):
            self.terms[:0] = self._matrix_terms()

    def __call__(self, values: Values, weights: Mapping[Domain, float] | None = None) -> Tensor:
        parts = ((weights or {}).get(t.domain, 1.0) * t.energy(values) for t in self.terms)
        return sum(parts, torch.zeros((), dtype=torch.float64))

    def _polynomial_terms(self) -> Iterator[Term]:
        graph, figure = self._graph, self._figure
        equations: list[Polynomial] = []
        for statement in [*(fact for _, fact in assumptions(graph)), graph.target]:
            with contextlib.suppress(DeclinedError):
                has_points = any(notation.is_point(graph, t) for t in graph.visible(statement))
                for symbol, gap in figure.comparisons(statement):
                    plain = figure.without_lengths(gap)
                    loses_sign = symbol != "=" and figure.has_roots(gap)
                    if plain is None or symbol == "≠" or loses_sign:
                        continue
                    self._declare_numbers(plain)
                    domain = Domain.IDEAL if symbol == "=" else Domain.CONE
                    energy = partial(self._violation, symbol, plain)
                    yield Term(Domain.GEOMETRY if has_points else domain, energy)
                    if symbol == "=" and statement != graph.target:
                        equations.append(plain)
                    elif symbol == "=" and plain and WITNESS not in self.shapes:
                        yield self._membership(plain, equations)

    def _declare_numbers(self, polynomial: Polynomial) -> None:
        for unknown in polynomial.unknowns:
            term = self._figure.atoms[unknown]
            name, is_point = self._query.spell(term), term in self._figure.points
            self._places[unknown] = (
                name,
                unknown - self._figure.atoms.index(term) if is_point else None,
            )
            self.shapes[name] = (2,) if is_point else ()

    def _violation(self, symbol: str, gap: Polynomial, values: Values) -> Tensor:
        def at(unknown: int) -> Tensor:
            name, axis = self._places[unknown]
            return values[name] if axis is None else values[name][axis]

        terms = (reduce(torch.mul, map(at, m), _number(c)) for m, c in gap.terms.items())
        total = sum(terms, _number(0))
        return (total if symbol == "=" else torch.relu(total)) ** 2

    def _membership(self, target: Polynomial, equations: list[Polynomial]) -> Term:
        """Equation 6 over the target's own norm. The witness holds the cofactors' coefficients."""
        degree = target.degree + WITNESS_DEGREE
        sparse, wanted = MacaulaySystem(
            target, equations, degree, self._query.remaining
        ).in_floats()
        cells, h = sparse.tocoo(), torch.from_numpy(wanted)
        places = torch.tensor([cells.row.tolist(), cells.col.tolist()], dtype=torch.int64)
        matrix = torch.sparse_coo_tensor(places, cells.data, cells.shape, check_invariants=True)
        self.shapes[WITNESS] = (matrix.shape[1],)
        return Term(Domain.IDEAL, lambda v: (h - matrix @ v[WITNESS]).square().sum() / (h @ h))

    def _matrix_terms(self) -> Iterator[Term]:
        """An inverse is an unknown of its own, which equation 4 ties to its matrix."""
        lifter = self._lifter
        goal = residual(lifter, *predicate(self._graph, self._graph.target))
        gaps = [fact.value for fact in Facts(self._query, lifter).stated] + ([goal] if goal else [])
        for letter in {letter for gap in gaps for word in gap for letter in word}:
            name = self._letters[letter] = lifter.name(letter if letter < 0 else letter & ~1)
            self.shapes[name] = () if letter < 0 else self._shape(lifter.letters[letter // 2].term)
        for gap in gaps:
            yield Term(Domain.MATRIX, partial(self._frobenius, gap))

    def _shape(self, matrix: EntityId) -> tuple[int, ...]:
        graph = self._graph
        indices = graph.arguments(graph.type_of(matrix))[:2]
        sizes = (graph.head(i) == "Fin" and graph.numeral(graph.arguments(i)[0]) for i in indices)
        return tuple(size or self._dimension for size in sizes)

    def _frobenius(self, gap: Sum, values: Values) -> Tensor:
        scaled = []
        for word, coefficient in gap.items():
            tensors = [(letter, values[self._letters[letter]]) for letter in word]
            scale = reduce(torch.mul, (t for x, t in tensors if x < 0), _number(coefficient))
            scaled.append((scale, [t.T if x % 2 else t for x, t in tensors if x >= 0]))
        size = next((len(factors[0]) for _, factors in scaled if factors), self._dimension)
        one = torch.eye(size, dtype=torch.float64)
        terms = [scale * reduce(torch.matmul, factors, one) for scale, factors in scaled]
        return torch.stack(terms).sum(0).square().sum()


def _number(value: Any) -> Tensor:
    return torch.tensor(float(value), dtype=torch.float64)
