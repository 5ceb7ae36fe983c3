"""A whole goal as a figure: its points, what is assumed of them and what is claimed."""

import contextlib
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.sampling import solutions
from assistant.algebra.shifts import shift_groups
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.geometry.figure import Figure
from assistant.srk.geometry.predicates import Vector
from assistant.srk.models.connectives import conjuncts, leaves, truth
from assistant.srk.models.statement import Binder, Role, Statement
from lean_bridge.hypergraph.graph import EntityId

MAX_COORDINATES = 32


class Theorem:
    def __init__(self, query: Query, statement: Statement) -> None:
        self.figure = Figure(query, statement.graph)
        self._query, self._statement, self._graph = query, statement, statement.graph
        self.variables = {
            binder: self._unknowns(binder)
            for binder in statement.binders
            if binder.role is not Role.HYPOTHESIS
        }
        if (count := len(self.figure.atoms)) > MAX_COORDINATES:
            raise DeclinedError("there are too many points")
        self._hypotheses = [binder.type for binder in statement.having(Role.HYPOTHESIS)]
        self.polynomials = [
            gap
            for part in (*self._hypotheses, statement.conclusion)
            for leaf in leaves(self._graph, part)
            for _, gap in self.figure.comparisons(leaf)
        ]
        self.polynomials += self.figure.squares.values()
        if count + len(self.figure.squares) + len(self.figure.divisors) < len(self.figure.atoms):
            raise DeclinedError("some terms are not geometry")
        self.zero, self.nonzero, _ = self._polynomials(self._hypotheses)
        claims, _, says_no_more = self._polynomials([statement.conclusion])
        self.claims = claims if says_no_more else []

    def models(self, conclusion: bool) -> Iterator[list[Fraction]]:
        """Values for the figure's unknowns that satisfy the hypotheses, and `conclusion` or not."""
        for found in solutions(self.zero, list(self.variables.values()), self._query.remaining):
            values = [found.get(unknown, Fraction()) for unknown in range(len(self.figure.atoms))]
            holds = partial(self.figure.holds, coordinates=values)
            with contextlib.suppress(ArithmeticError):
                if truth(self._graph, self._statement.conclusion, holds) != conclusion:
                    continue
                if all(truth(self._graph, part, holds) for part in self._hypotheses):
                    yield values

    def points(self) -> dict[str, Vector]:
        """By name. Among plain numbers, points are known by how the whole figure can be moved."""
        graph, figure = self._graph, self.figure
        if figure.points:
            return {graph[point].label: vector for point, vector in figure.points.items()}
        axes = shift_groups([*self.zero, *self.nonzero, *self.claims])
        if len(axes) != 2 or len(axes[0]) != len(axes[1]):
            return {}
        labels = [graph[atom].label for atom in figure.atoms]
        return {
            f"({labels[x]}, {labels[y]})": Vector(Polynomial.unknown(x), Polynomial.unknown(y))
            for x, y in zip(*sorted(axes), strict=True)
        }

    def _unknowns(self, binder: Binder) -> list[int]:
        graph, start = self._graph, len(self.figure.atoms)
        if binder.role is not Role.VARIABLE or binder.variable is None:
            raise DeclinedError("the context has more than points and numbers")
        if self.figure.has_coordinates(binder.variable):
            self.figure.vector(binder.variable)
        elif graph.head(binder.type) == "Real":
            self.figure.lift(binder.variable)
        else:
            raise DeclinedError("a variable is neither a point nor a real number")
        return list(range(start, len(self.figure.atoms)))

    def _polynomials(
        self, parts: list[EntityId]
    ) -> tuple[list[Polynomial], list[Polynomial], bool]:
        """What the statements say is zero, what they say is not, and if all are equations."""
        zero, nonzero, count = [], [], 0
        for leaf, wanted in (c for part in parts for c in conjuncts(self._graph, part, True)):
            found = self.figure.comparisons(leaf) if leaves(self._graph, leaf) == [leaf] else []
            count += len(found) or 1
            if not wanted and len(found) > 1:
                nonzero.append(sum((gap**2 for _, gap in found), Polynomial()))
                continue
            for symbol, gap in found:
                if (polynomial := self.figure.without_lengths(gap)) is None:
                    continue
                if symbol == ("=" if wanted else "≠"):
                    zero.append(polynomial)
                elif symbol != ("≤" if wanted else "<") and not self.figure.has_roots(gap):
                    nonzero.append(polynomial)
        return zero, nonzero, len(zero) == count
