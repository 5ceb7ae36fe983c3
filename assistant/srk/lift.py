"""Terms as quotients of polynomials, whose unknowns are the subterms that are not arithmetic."""

from dataclasses import dataclass

from assistant.algebra.expression import Op, carrier, constant, view
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId, Hypergraph
from lean_bridge.text.brackets import is_atomic

MAX_EXPONENT = 40

_ONE = Polynomial.constant(1)
_FIELDS = ("Rat", "Real", "Complex")
_TRUNCATING = ("Nat", "NNReal", "ENNReal", "ENat")


@dataclass(frozen=True)
class Quotient:
    """Equal to the lifted term wherever none of the lifter's `divisors` is zero."""

    numerator: Polynomial
    denominator: Polynomial = _ONE


class Lifter:
    """With `clear_denominators` off, a quotient by anything but a constant is an atom."""

    def __init__(
        self, query: Query, clear_denominators: bool = True, graph: Hypergraph | None = None
    ) -> None:
        """Terms of a `graph` that is not the query's have no `name`."""
        self.atoms: list[EntityId] = []  # unknown `i` stands for `atoms[i]`
        self.divisors: list[EntityId] = []
        self._query = query
        self._graph = graph or query.graph
        self._clear_denominators = clear_denominators
        self._known: dict[EntityId, Quotient] = {}
        self._coordinates: dict[tuple[EntityId, int], EntityId] = {}
        self._names: dict[int, str] = {}

    def name(self, unknown: int) -> str:
        """For `Polynomial.text`."""
        if unknown not in self._names:
            text = self._query.spell(self.atoms[unknown])
            self._names[unknown] = text if is_atomic(text) else f"({text})"
        return self._names[unknown]

    def difference(self, left: EntityId, right: EntityId) -> Quotient:
        return _sum(self.lift(left), self.lift(right), -1)

    def lift(self, entity: EntityId) -> Quotient:
        if entity not in self._known:
            self._query.remaining()
            same = self._first_of_its_kind(entity)
            found = self._known.get(same) or self._structure(entity) or self._atom(entity)
            self._known[entity] = found
        return self._known[entity]

    def _first_of_its_kind(self, entity: EntityId) -> EntityId:
        """Mathlib's lemmas write one coordinate with different hidden arguments."""
        graph = self._graph
        if graph.head(entity) != "WithLp.ofLp" or len(graph.arguments(entity)) != 2:
            return entity
        point, index = graph.arguments(entity)
        axis = graph.numeral(index)
        return entity if axis is None else self._coordinates.setdefault((point, axis), entity)

    def _atom(self, entity: EntityId) -> Quotient:
        self.atoms.append(entity)
        return Quotient(Polynomial.unknown(len(self.atoms) - 1))

    def _structure(self, entity: EntityId) -> Quotient | None:
        graph = self._graph
        if (value := constant(graph, entity)) is not None:
            return Quotient(Polynomial.constant(value))
        domain = carrier(graph, entity)
        match view(graph, entity):
            case Op.ADD, (a, b):
                return _sum(self.lift(a), self.lift(b), 1)
            case Op.SUB, (a, b) if domain not in _TRUNCATING:
                return self.difference(a, b)
            case Op.NEG, (a,):
                return _product(self.lift(a), Quotient(-_ONE))
            case Op.MUL, (a, b):
                return _product(self.lift(a), self.lift(b))
            case Op.DIV, (a, b) if domain in _FIELDS and (inverse := self._inverse(b)):
                return _product(self.lift(a), inverse)
            case Op.INV, (a,) if domain in _FIELDS:
                return self._inverse(a)
            case Op.POW, (a, b) if carrier(graph, b) == "Nat":
                return self._power(a, b)
        return None

    def _inverse(self, divisor: EntityId) -> Quotient | None:
        if (value := constant(self._graph, divisor)) is not None:
            return Quotient(Polynomial.constant(1 / value if value else 0))
        if not self._clear_denominators:
            return None
        lifted = self.lift(divisor)
        if not lifted.numerator:
            raise DeclinedError("a divisor is zero")
        if divisor not in self.divisors:
            self.divisors.append(divisor)
        return Quotient(lifted.denominator, lifted.numerator)

    def _power(self, base: EntityId, exponent: EntityId) -> Quotient | None:
        value = constant(self._graph, exponent)
        if value is None or value > MAX_EXPONENT:
            return None
        lifted = self.lift(base)
        return Quotient(lifted.numerator ** int(value), lifted.denominator ** int(value))


def _sum(a: Quotient, b: Quotient, sign: int) -> Quotient:
    if a.denominator == b.denominator:
        return Quotient(a.numerator + b.numerator * sign, a.denominator)
    numerator = a.numerator * b.denominator + b.numerator * a.denominator * sign
    return Quotient(numerator, a.denominator * b.denominator)


def _product(a: Quotient, b: Quotient) -> Quotient:
    return Quotient(a.numerator * b.numerator, a.denominator * b.denominator)
