"""Terms and hypotheses as polynomials, whose unknowns are the subterms that are not arithmetic."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeVar

from assistant.algebra.expression import (
    FIELDS,
    Op,
    Relation,
    assumptions,
    carrier,
    constant,
    is_ordered_field,
    relation,
    view,
)
from assistant.algebra.polynomial import Polynomial, product
from assistant.algebra.words import Words
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId, Hypergraph
from lean_bridge.text.brackets import argument

MAX_EXPONENT = 40
_TRUNCATING = ("Nat", "NNReal", "ENNReal", "ENat")

P = TypeVar("P", Polynomial, Words)
Proved = tuple[str, Relation]  # a proof, and what it says


class Hypothesis(NamedTuple):
    """`gap` is `left - right` for `=` and `≠`, and `right - left` for `≤` and `<`."""

    proof: str
    symbol: str
    left: EntityId
    right: EntityId
    gap: Polynomial
    against_zero: bool  # whether the side that is subtracted is the numeral 0

    @property
    def nonzero(self) -> str:
        """For `≠` and `<`, a proof that the gap is not zero."""
        differs = self.proof if self.symbol == "≠" else f"ne_of_gt {argument(self.proof)}"
        return differs if self.against_zero else f"sub_ne_zero.mpr {argument(differs)}"


def comparisons(query: Query) -> Iterator[Proved]:
    """What the hypotheses say with `=`, `≠`, `≤` and `<`. A negated inequality is turned round."""
    graph = query.graph
    for proof, statement in assumptions(graph):
        if said := relation(graph, statement):
            yield proof, said
        elif graph.head(statement) == "Not":
            said = relation(graph, graph.arguments(statement)[0])
            if said and said.symbol in "<≤":
                symbol, lemma = ("≤", "not_lt") if said.symbol == "<" else ("<", "not_le")
                prefix = "" if query.has_mathlib else f"{carrier(graph, said.left)}."
                yield f"{prefix}{lemma}.1 {proof}", Relation(symbol, said.right, said.left)


def ring_operation(
    graph: Hypergraph, term: EntityId, lift: Callable[[EntityId], P], max_exponent: int
) -> P | None:
    """A sum, difference, product or power, from its lifted operands. None for any other term."""
    match view(graph, term):
        case Op.ADD, (a, b):
            return lift(a) + lift(b)
        case Op.SUB, (a, b) if carrier(graph, term) not in _TRUNCATING:
            return lift(a) - lift(b)
        case Op.NEG, (a,):
            return -lift(a)
        case Op.MUL, (a, b):
            return lift(a) * lift(b)
        case Op.POW, (a, b) if carrier(graph, b) == "Nat":
            if (exponent := constant(graph, b)) is not None and exponent <= max_exponent:
                return lift(a) ** int(exponent)
    return None


class Lifter:
    """A quotient by anything but a constant is an atom."""

    def __init__(self, query: Query, graph: Hypergraph | None = None) -> None:
        """Terms of a `graph` that is not the query's have no `name`."""
        self.query, self.graph = query, graph or query.graph
        self.atoms: list[EntityId] = []  # unknown `i` stands for `atoms[i]`
        self.lifted: dict[EntityId, Polynomial] = {}
        self._coordinates: dict[tuple[EntityId, int], EntityId] = {}
        self._spell = cache(query.spell)

    def name(self, unknown: int) -> str:
        """For `Polynomial.text`."""
        return argument(self._spell(self.atoms[unknown]))

    def lift(self, term: EntityId) -> Polynomial:
        if (term := self._first_of_its_kind(term)) not in self.lifted:
            self.query.remaining()
            found = self._structure(term)
            self.lifted[term] = self._atom(term) if found is None else found
        return self.lifted[term]

    def difference(self, left: EntityId, right: EntityId) -> Polynomial:
        return self.lift(left) - self.lift(right)

    def hypothesis(self, proof: str, said: Relation) -> Hypothesis:
        first, second = (said.right, said.left) if said.symbol in "<≤" else (said.left, said.right)
        gap = self.difference(first, second)
        return Hypothesis(proof, *said, gap, self.graph.numeral(second) == 0)

    def hypotheses(self, ring: EntityId, assumed: Sequence[Proved] = ()) -> list[Hypothesis]:
        """Those about one type. One that is past the caps is left out."""
        found = []
        for proof, said in (*comparisons(self.query), *assumed):
            if self.graph.type_of(said.left) == ring:
                with suppress(DeclinedError):
                    found.append(self.hypothesis(proof, said))
        self.query.remaining()
        return found

    def _first_of_its_kind(self, term: EntityId) -> EntityId:
        """Mathlib's lemmas write one coordinate with different hidden arguments."""
        match self.graph.head(term), self.graph.arguments(term):
            case "WithLp.ofLp", (point, index) if (axis := self.graph.numeral(index)) is not None:
                return self._coordinates.setdefault((point, axis), term)
        return term

    def _atom(self, term: EntityId) -> Polynomial:
        self.atoms.append(term)
        return Polynomial.unknown(len(self.atoms) - 1)

    def _structure(self, term: EntityId) -> Polynomial | None:
        graph = self.graph
        if (value := constant(graph, term)) is not None:
            return Polynomial.constant(value)
        match view(graph, term):
            case Op.DIV | Op.INV, (*dividend, divisor) if self._is_in_a_field(term):
                inverse = self._inverse(divisor)
                return None if inverse is None else product([inverse, *map(self.lift, dividend)])
        return ring_operation(graph, term, self.lift, MAX_EXPONENT)

    def _is_in_a_field(self, term: EntityId) -> bool:
        graph = self.graph
        return carrier(graph, term) in FIELDS or is_ordered_field(graph, graph.type_of(term))

    def _inverse(self, divisor: EntityId) -> Polynomial | None:
        value = constant(self.graph, divisor)
        return None if value is None else Polynomial.constant(value and 1 / value)


class Cleared(NamedTuple):
    """`multiplier × original = numerator + Σ corrections[u] × (divisor of u × u - 1)`."""

    numerator: Polynomial
    multiplier: Polynomial
    factors: list[int]  # the reciprocals whose divisors make up the multiplier, with repeats
    corrections: dict[int, Polynomial]


class FractionLifter(Lifter):
    """Division is multiplication by a new unknown `u`, whose atom is the divisor.

    `ring` reads `a / d` as `a * d⁻¹` too, so an identity in these unknowns is one that it can
    check, whereas what `field_simp` makes of an equation cannot be foreseen.
    """

    def __init__(self, query: Query, graph: Hypergraph | None = None) -> None:
        super().__init__(query, graph)
        self.divisors: dict[int, Polynomial] = {}  # by unknown; inner ones come first

    def name(self, unknown: int) -> str:
        if unknown in self.divisors:
            return f"{argument(self.divisors[unknown].text(self.name))}⁻¹"
        return super().name(unknown)

    def clear(self, polynomial: Polynomial) -> Cleared:
        factors: list[int] = []
        corrections: dict[int, Polynomial] = {}
        for unknown, divisor in reversed(self.divisors.items()):
            if power := polynomial.powers.get(unknown):
                self.query.remaining()
                scale, equation = divisor**power, divisor * Polynomial.unknown(unknown) - 1
                corrections = {other: c * scale for other, c in corrections.items()}
                corrections[unknown], polynomial = (polynomial * scale).divide(equation, unknown)
                factors += [unknown] * power
        return Cleared(polynomial, product(self.divisors[u] for u in factors), factors, corrections)

    def _inverse(self, divisor: EntityId) -> Polynomial:
        lifted = self.lift(divisor)
        if (value := lifted.value) is not None:
            return Polynomial.constant(value and 1 / value)
        return self._shared_atom(divisor, lifted, self.divisors)

    def _shared_atom(
        self, term: EntityId, meaning: Polynomial, known: dict[int, Polynomial]
    ) -> Polynomial:
        """One unknown for all the terms that `known` gives the same meaning."""
        for unknown, other in known.items():
            if other == meaning:
                return Polynomial.unknown(unknown)
        known[len(self.atoms)] = meaning
        return self._atom(term)
