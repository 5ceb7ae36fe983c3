"""A goal about one ordered ring, as the facts that `algebra.cone` works with."""

from functools import cached_property

from assistant.algebra.cone.certificate import Fact, Sign
from assistant.algebra.expression import Op, view
from assistant.algebra.polynomial import Polynomial, product
from assistant.srk.engine import Query
from assistant.srk.lift import FractionLifter, Hypothesis
from lean_bridge.hypergraph.graph import EntityId

MAX_ATOMS = 16


class ConeLifter(FractionLifter):
    def __init__(self, query: Query, ring: EntityId) -> None:
        super().__init__(query)
        self.ring, self.is_field = ring, self.graph.head(ring) not in ("Int", "Nat")
        self.prefix = "" if query.has_mathlib else f"{self.graph.head(ring)}."  # of lemmas
        self.fresh = query.namer()
        mentioned = set(self.graph.visible(self.graph.target))
        for local in self.graph.context:  # Unknowns are numbered, and so written, in this order.
            if local.entity in mentioned and self.graph.type_of(local.entity) == ring:
                self.lift(local.entity)

    @cached_property
    def ring_name(self) -> str:
        return self.query.spell(self.ring) if self.query.has_mathlib else self.graph.head(self.ring)

    def squared(self) -> tuple[Polynomial, ...]:
        """The bases of the powers met so far."""
        views = (view(self.graph, term) for term in self.lifted)
        bases = (self.lifted.get(operands[0]) for op, operands in views if op is Op.POW)
        return tuple(base for base in bases if base and len(base) > 1)

    def _inverse(self, divisor: EntityId) -> Polynomial:
        """The reciprocal of a product is split, so that each factor is cleared only once."""
        lifted = self.lift(divisor)
        if len(lifted) != 1 or not lifted.unknowns.isdisjoint(self.divisors):
            return super()._inverse(divisor)
        inverse = super()._inverse
        return product(inverse(self.atoms[u]) for u in next(iter(lifted.terms))) / lifted.leading


def as_fact(said: Hypothesis) -> Fact:
    """For any relation but `≠`."""
    poly = -said.gap if said.symbol == "=" else said.gap
    return Fact(poly, Sign(said.symbol), (said.proof,), from_zero=said.against_zero)
