"""A goal as the arithmetic methods read it, and the scraps of Lean text that they share."""

from collections.abc import Iterable
from fractions import Fraction

from assistant.actions.goal import INTEGERS
from assistant.algebra.expression import Op, assumptions, carrier, view
from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.values import Point, Value
from assistant.errors import DeclinedError
from assistant.srk.arithmetic.rules import rules
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_SUBTERMS = 600
MAX_OPEN_CASES = 12
_FAR = 1000  # past where subtraction on ℕ is likely to truncate
CASE_FINISHER = "first | omega | grind"
FIELD_NAMES = {"Real": "ℝ", "Rat": "ℚ", "Complex": "ℂ"}


class Problem:
    def __init__(self, query: Query) -> None:
        query.remaining()
        self.query, self.poll = query, query.remaining
        self.spell, self.argument, self.namer = query.spell, query.argument, query.namer
        self.graph = graph = query.graph
        self.target = graph.target
        self.facts = assumptions(graph)
        self.statements = [statement for _, statement in self.facts] + [graph.target]
        self.subterms = [e for e in graph.visible(*self.statements) if not graph.free_bound[e]]
        if len(self.subterms) > MAX_SUBTERMS:
            raise DeclinedError("the goal is too large")
        self.equations = [(proof, fact) for proof, fact in self.facts if graph.head(fact) == "Eq"]
        self.nonlinear = [e for e in self.subterms if self.is_nonlinear(e)]
        self.rules = list(rules(graph))
        self.evaluator = PartialEvaluator(graph, self.poll)

    def at(self, term: EntityId, point: Point | None = None) -> Value:
        """A rational number, a truth value, or else None."""
        value = self.evaluator.at(term, point)
        return value if isinstance(value, int | Fraction) else None

    def has(self, *tactics: str) -> bool:
        return set(tactics) <= self.query.vocabulary.operators

    def knows(self, *lemmas: str) -> bool:
        self.query.vocabulary.look_up(lemmas)
        return all(map(self.query.vocabulary.constant, lemmas))

    def variables(self, *roots: EntityId) -> list[EntityId]:
        return sorted(e for e in self.graph.visible(*roots) if self.graph[e].form is Form.VARIABLE)

    def heads(self, *roots: EntityId) -> set[str]:
        return {self.graph.head(entity) for entity in self.graph.visible(*roots)}

    def mentions(self, *constants: str) -> bool:
        return not self.heads(*self.statements).isdisjoint(constants)

    def is_integer(self, entity: EntityId) -> bool:
        return carrier(self.graph, entity) in INTEGERS

    def is_nonlinear(self, entity: EntityId) -> bool:
        """Whether the operation at the head is one that `omega` cannot see through."""
        head, inner = self.graph.head(entity), self.graph.arguments(entity)
        if head == "HMul.hMul":
            return all(map(self.variables, inner))
        if head in ("HMod.hMod", "HDiv.hDiv"):
            return bool(self.variables(inner[-1]))
        opaque = ("HPow.hPow", "Nat.sqrt", "Nat.gcd", "Nat.lcm", "Nat.Prime", "Nat.divisors")
        return head in (*opaque, "Nat.factorial") and bool(self.variables(entity))

    def preimage(self, pattern: EntityId, variable: EntityId, point: Point, value: Value) -> Value:
        """Where an affine pattern takes a value."""
        here, there = (self.at(pattern, {**point, variable: x}) for x in (_FAR, _FAR + 1))
        if here is None or there is None or here == there:
            return None
        root = _FAR + Fraction(value - here) / (there - here)
        found = int(root) if root.denominator == 1 else root
        fits = self.can_be(variable, found)
        return found if fits and self.at(pattern, {**point, variable: found}) == value else None

    def can_be(self, variable: EntityId, value: Value) -> bool:
        fits = value.denominator == 1 or not self.is_integer(variable)
        return fits and (value >= 0 or carrier(self.graph, variable) not in ("Nat", "NNReal"))


def alternatives(term: str, values: Iterable[object]) -> str:
    return " ∨ ".join(f"{term} = {value}" for value in values)


def is_real_power(graph: Hypergraph, entity: EntityId) -> bool:
    op, inner = view(graph, entity)
    return op is Op.POW and all(carrier(graph, operand) == "Real" for operand in inner)


def is_radical(graph: Hypergraph, entity: EntityId) -> bool:
    """Whether the term is a root, a real power, a logarithm to a base, or a rounding."""
    heads = ("Real.sqrt", "Real.logb", "Int.floor", "Int.ceil")
    return graph.head(entity) in heads or is_real_power(graph, entity)
