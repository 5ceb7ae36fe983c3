"""Statements about points, as polynomials in the points' coordinates."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction

from assistant.algebra.expression import carrier, relation
from assistant.algebra.polynomial import ZERO, Polynomial, product
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.geometry import notation, predicates
from assistant.srk.geometry.predicates import Vector
from assistant.srk.lift import FractionLifter
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

_ORIGIN = Vector(ZERO, ZERO)
_ROUNDING = 1e-9

Comparison = tuple[str, Polynomial]  # a relation, and what stands in it to zero


class Figure(FractionLifter):
    """A point is two unknowns. A length is one: the root of its entry in `squares`."""

    def __init__(self, query: Query, graph: Hypergraph) -> None:
        super().__init__(query, graph)
        self.points: dict[EntityId, Vector] = {}
        self.squares: dict[int, Polynomial] = {}
        self._comparisons: dict[EntityId, list[Comparison]] = {}

    def comparisons(self, statement: EntityId) -> list[Comparison]:
        """All hold just when the statement does, provided that no divisor is zero."""
        if statement not in self._comparisons:
            self._comparisons[statement] = self._compare(statement)
        return self._comparisons[statement]

    def holds(self, statement: EntityId, coordinates: Sequence[Fraction]) -> bool:
        """A guess where irrational lengths meet, which Lean's check of a refutation covers."""
        values: list[Fraction | float] = list(coordinates)
        for unknown, square in self.squares.items():
            values[unknown] = math.sqrt(square.at(values))
        for unknown, divisor in self.divisors.items():
            if abs(value := divisor.at(values)) < _ROUNDING:
                raise ZeroDivisionError
            values[unknown] = 1 / value
        return all(_relates(symbol, gap.at(values)) for symbol, gap in self.comparisons(statement))

    def has_roots(self, gap: Polynomial) -> bool:
        return any(monomial.count(length) % 2 for monomial in gap.terms for length in self.squares)

    def without_lengths(self, gap: Polynomial) -> Polynomial | None:
        """A polynomial in coordinates alone that is zero wherever `gap` is."""
        by_roots: dict[tuple[int, ...], Polynomial] = defaultdict(Polynomial)
        for lengths, factor in gap.collect(self.squares).items():
            powers = Counter(lengths).items()
            even = product(self.squares[length] ** (power // 2) for length, power in powers)
            by_roots[tuple(length for length, power in powers if power % 2)] += factor * even
        if by_roots.keys() <= {()}:
            return by_roots[()]
        if len(by_roots) > 2:
            return None
        first, *second = (
            math.prod((self.squares[length] for length in roots), start=factor**2)
            for roots, factor in by_roots.items()
        )
        return first - sum(second, ZERO)

    def vector(self, term: EntityId) -> Vector:
        graph = self.graph
        if coordinates := notation.literal(graph, term):
            return Vector(*map(self._scalar, coordinates))
        match graph.head(term), graph.arguments(term):
            case "HAdd.hAdd" | "HVAdd.hVAdd", (a, b):
                return self.vector(a).plus(self.vector(b))
            case "HSub.hSub" | "VSub.vsub", (a, b):
                return self.vector(a).minus(self.vector(b))
            case "Neg.neg", (a,):
                return _ORIGIN.minus(self.vector(a))
            case "HSMul.hSMul", (scale, a):
                return self.vector(a).times(self._scalar(scale))
            case "midpoint", (_, a, b):
                return self.vector(a).plus(self.vector(b)).times(Fraction(1, 2))
        if graph.numeral(term) == 0:
            return _ORIGIN
        if term not in self.points:
            self.points[term] = Vector(self._atom(term), self._atom(term))
        return self.points[term]

    def has_coordinates(self, term: EntityId) -> bool:
        graph = self.graph
        return notation.is_point(graph, term) or notation.is_real_pair(graph, graph.type_of(term))

    def _scalar(self, term: EntityId) -> Polynomial:
        if not (lifted := self.lift(term)).unknowns.isdisjoint(self.divisors):
            raise DeclinedError("a coordinate divides by an unknown")
        return lifted

    def _compare(self, statement: EntityId) -> list[Comparison]:
        graph = self.graph
        if points := notation.collinear_points(graph, statement):
            return [("=", predicates.collinear(*map(self.vector, points)))]
        found = relation(graph, statement)
        if found and carrier(graph, found.left) == "Real":
            gap = self.clear(self.difference(found.left, found.right))
            keeps_sign = gap.numerator * gap.multiplier if found.symbol in "<≤" else gap.numerator
            return [(found.symbol, keeps_sign)]
        if not found or found.symbol not in "=≠" or not self.has_coordinates(found.left):
            raise DeclinedError("a statement is not about the plane")
        left, right = self.vector(found.left), self.vector(found.right)
        if found.symbol == "≠":
            return [("≠", predicates.squared_distance(left, right))]
        return [("=", gap) for gap in left.minus(right)]

    def _structure(self, entity: EntityId) -> Polynomial | None:
        graph = self.graph
        if notation.is_length(graph, entity):
            first, second, *_ = (*map(self.vector, graph.arguments(entity)), _ORIGIN)
            return self._shared_atom(
                entity, predicates.squared_distance(first, second), self.squares
            )
        match graph.head(entity), graph.arguments(entity):
            case "Inner.inner", (_, a, b) if notation.is_point(graph, a):
                return predicates.perpendicular(self.vector(a), self.vector(b))
            case "WithLp.ofLp", (a, index) if notation.is_point(graph, a):
                axis = graph.numeral(index)
                return self.vector(a)[axis] if axis in (0, 1) else None
            case "Prod.fst" | "Prod.snd" as head, (a,) if self.has_coordinates(a):
                return self.vector(a)[head == "Prod.snd"]
        return super()._structure(entity)


def _relates(symbol: str, gap: Fraction | float) -> bool:
    is_zero = abs(gap) < _ROUNDING if isinstance(gap, float) else not gap
    below = gap < 0 and not is_zero
    return {"=": is_zero, "≠": not is_zero, "<": below, "≤": below or is_zero}[symbol]
