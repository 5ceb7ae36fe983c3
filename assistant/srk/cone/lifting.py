"""Hypotheses as facts about polynomials, in which each reciprocal is an unknown of its own."""

from assistant.algebra.expression import Op, Relation, assumptions, constant, relation, view
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.cone import algebra
from assistant.srk.cone.algebra import Poly
from assistant.srk.cone.facts import Fact, Sign
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter, Quotient
from lean_bridge.hypergraph.graph import EntityId, Hypergraph
from lean_bridge.text.brackets import is_atomic

MAX_FACTS = 24


def comparison(graph: Hypergraph, statement: EntityId) -> tuple[Relation, str] | None:
    """A relation, and for a negated inequality the lemma that turns it round."""
    if found := relation(graph, statement):
        return found, ""
    if graph.head(statement) == "Not" and (inner := relation(graph, graph.arguments(statement)[0])):
        turned = {"<": ("≤", "not_lt"), "≤": ("<", "not_le")}.get(inner.symbol)
        return (Relation(turned[0], inner.right, inner.left), turned[1]) if turned else None
    return None


class ConeLifter(Lifter):
    """Splits a reciprocal just as `ring` does, so that our identities are ones it can check."""

    def __init__(self, query: Query, domain: EntityId) -> None:
        super().__init__(query, clear_denominators=False)
        self.domain = domain
        self.reciprocals: dict[int, Polynomial] = {}
        self.disequalities: list[tuple[Poly, str]] = []  # each with a proof that it is not zero

    def name(self, unknown: int) -> str:
        if unknown not in self.reciprocals:
            return super().name(unknown)
        divisor = self.reciprocals[unknown]
        text = divisor.text(self.name)
        return f"{text}⁻¹" if is_atomic(text) else f"({text})⁻¹"

    def poly(self, entity: EntityId) -> Poly:
        return algebra.from_lifted(self.lift(entity).numerator)

    def fact(self, found: Relation, proof: str) -> Fact:
        poly = self.poly(found.right) - self.poly(found.left)
        from_zero = self._graph.numeral(found.left) == 0
        return Fact(poly, Sign(found.symbol), (proof,), from_zero=from_zero)

    def hypotheses(self) -> list[Fact]:
        """A hypothesis that is past the caps is left out."""
        graph, facts = self._graph, []
        prefix = "" if self._query.has_mathlib else f"{graph.head(self.domain)}."
        for proof, statement in assumptions(graph):
            read = comparison(graph, statement)
            if read is None or graph.type_of(read[0].left) != self.domain:
                continue
            found, lemma = read
            try:
                if found.symbol != "≠":
                    facts.append(self.fact(found, f"{prefix}{lemma}.1 {proof}" if lemma else proof))
                elif graph.numeral(found.right) == 0:
                    self.disequalities.append((self.poly(found.left), proof))
                else:
                    poly = self.poly(found.left) - self.poly(found.right)
                    self.disequalities.append((poly, f"(sub_ne_zero.2 {proof})"))
            except DeclinedError:
                self._query.remaining()
        return facts[-MAX_FACTS:]

    def squared(self) -> tuple[Poly, ...]:
        """The bases of the squares met so far."""
        bases = []
        for entity in list(self._known):
            op, operands = view(self._graph, entity)
            if op is Op.POW and operands[0] in self._known:
                base = self._known[operands[0]].numerator
                if len(base.terms) > 1 and max(base.unknowns) < algebra.MAX_ATOMS:
                    bases.append(algebra.from_lifted(base))
        return tuple(bases)

    def _inverse(self, divisor: EntityId) -> Quotient | None:
        if constant(self._graph, divisor) is not None:
            return super()._inverse(divisor)
        lifted = self.lift(divisor).numerator
        if len(lifted.terms) != 1 or lifted.unknowns & self.reciprocals.keys():
            return Quotient(self._reciprocal(lifted, divisor)) if lifted else None
        ((monomial, coefficient),) = lifted.terms.items()
        result = Polynomial.constant(1 / coefficient)
        for unknown in monomial:
            result = result * self._reciprocal(Polynomial.unknown(unknown), divisor)
        return Quotient(result)

    def _reciprocal(self, divisor: Polynomial, entity: EntityId) -> Polynomial:
        for unknown, known in self.reciprocals.items():
            if known == divisor:
                return Polynomial.unknown(unknown)
        self.reciprocals[len(self.atoms)] = divisor
        return self._atom(entity).numerator
