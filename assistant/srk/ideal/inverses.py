"""Division as multiplication by a new unknown `u` with `divisor × u = 1`.

`ring` reads `a / d` as `a * d⁻¹` too, so an identity in these unknowns is one that it can check,
whereas what `field_simp` makes of an equation cannot be foreseen.
"""

from collections import defaultdict
from dataclasses import dataclass

from assistant.algebra.expression import constant
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter, Quotient
from lean_bridge.hypergraph.graph import EntityId

_ONE = Polynomial.constant(1)


@dataclass(frozen=True)
class Cleared:
    """`multiplier × original = numerator + Σ corrections[u] × (divisor of u × u - 1)`."""

    numerator: Polynomial
    multiplier: Polynomial
    factors: tuple[int, ...]  # the inverses whose divisors make up the multiplier, with repeats
    corrections: dict[int, Polynomial]


class InverseLifter(Lifter):
    """The atom of an inverse is its divisor."""

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.inverted: dict[int, Polynomial] = {}  # by unknown; inner divisors come first
        self.origins: dict[int, int] = {}  # an unknown in here is its atom less another

    def name(self, unknown: int) -> str:
        if unknown in self.origins:
            return f"({super().name(unknown)} - {super().name(self.origins[unknown])})"
        return super().name(unknown) + "⁻¹" * (unknown in self.inverted)

    def gap(self, left: EntityId, right: EntityId) -> Polynomial:
        return self.difference(left, right).numerator

    def _inverse(self, divisor: EntityId) -> Quotient | None:
        if constant(self._graph, divisor) is not None:
            return super()._inverse(divisor)
        for unknown in self.inverted:
            if self.atoms[unknown] == divisor:
                return Quotient(Polynomial.unknown(unknown))
        if not (lifted := self.lift(divisor).numerator):
            raise DeclinedError("a divisor is zero")
        self.inverted[len(self.atoms)] = lifted
        return self._atom(divisor)

    def clear(self, polynomial: Polynomial) -> Cleared:
        multiplier = _ONE
        factors: list[int] = []
        corrections: dict[int, Polynomial] = {}
        for unknown, divisor in reversed(self.inverted.items()):
            if unknown not in polynomial.unknowns:
                continue
            parts: dict[int, Polynomial] = defaultdict(Polynomial)
            for monomial, coefficient in polynomial.terms.items():
                rest = tuple(other for other in monomial if other != unknown)
                parts[monomial.count(unknown)] += Polynomial([(rest, coefficient)])
            top, unit = max(parts), divisor * Polynomial.unknown(unknown)
            scale = divisor**top
            corrections = {other: c * scale for other, c in corrections.items()}
            polynomial = corrections[unknown] = Polynomial()
            for power, part in parts.items():
                self._query.remaining()
                scaled = part * divisor ** (top - power)
                polynomial += scaled
                corrections[unknown] += scaled * sum((unit**k for k in range(power)), Polynomial())
            multiplier *= scale
            factors += [unknown] * top
        return Cleared(polynomial, multiplier, tuple(factors), corrections)
