"""A goal as the arithmetic methods read it, and the scraps of Lean text that they share."""

from collections.abc import Iterable

from assistant.actions.goal import INTEGERS, Namer
from assistant.algebra.expression import Op, assumptions, carrier, view
from assistant.errors import DeclinedError
from assistant.srk.arithmetic.evaluation import Evaluator
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph
from lean_bridge.text.brackets import argument

MAX_SUBTERMS = 600
MAX_OPEN_CASES = 12
MAX_EVALUATED = 1500  # The kernel cannot be interrupted, so it is given only short jobs.
MAX_COSTLY_EVALUATED = 120
CASE_FINISHER = "first | omega | grind"
FIELD_NAMES = {"Real": "ℝ", "Rat": "ℚ", "Complex": "ℂ"}


class Problem:
    def __init__(self, query: Query) -> None:
        query.remaining()
        self.query = query
        self.graph = graph = query.graph
        self.target = graph.target
        self.facts = assumptions(graph)
        self.statements = [statement for _, statement in self.facts] + [graph.target]
        self.subterms = [e for e in graph.visible(*self.statements) if not graph.free_bound[e]]
        if len(self.subterms) > MAX_SUBTERMS:
            raise DeclinedError("the goal is too large")
        self.evaluator = Evaluator(graph)

    def namer(self) -> Namer:
        return Namer({self.graph[local.entity].label for local in self.graph.context})

    def has(self, *tactics: str) -> bool:
        return set(tactics) <= self.query.vocabulary.operators

    def knows(self, *lemmas: str) -> bool:
        self.query.vocabulary.look_up(lemmas)
        return all(map(self.query.vocabulary.constant, lemmas))

    def argument(self, entity: EntityId) -> str:
        return argument(self.query.spell(entity))

    def variables(self, *roots: EntityId) -> list[EntityId]:
        return sorted(e for e in self.graph.visible(*roots) if self.graph[e].form is Form.VARIABLE)

    def evaluation_budget(self, *statements: EntityId) -> int:
        """At how many points the kernel may be asked to evaluate the statements."""
        heads = {self.graph.head(entity) for entity in self.graph.visible(*statements)}
        is_costly = heads & {"Nat.divisors", "Nat.Prime", "Nat.factorial"}
        return MAX_COSTLY_EVALUATED if is_costly else MAX_EVALUATED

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

    def divisors_in(self, entity: EntityId) -> list[EntityId]:
        """Those that are not numbers."""
        parts = (view(self.graph, inner) for inner in self.graph.visible(entity))
        found = (operands[-1] for op, operands in parts if op in (Op.DIV, Op.INV))
        return [divisor for divisor in found if self.evaluator.at(divisor) is None]


def alternatives(term: str, values: Iterable[object]) -> str:
    return " ∨ ".join(f"{term} = {value}" for value in values)


def by_evaluation(statement: str) -> str:
    # Instance search gives up on the decision procedure of a long statement.
    is_long = sum(map(statement.count, "∀→∧∨")) > 3
    option = "set_option synthInstance.maxSize 2000 in " * is_long
    return f"(by {option}decide +kernel : {statement})"


def is_real_power(graph: Hypergraph, entity: EntityId) -> bool:
    op, inner = view(graph, entity)
    return op is Op.POW and all(carrier(graph, operand) == "Real" for operand in inner)


def is_special(graph: Hypergraph, entity: EntityId) -> bool:
    """Whether the term is a root, a real power, a logarithm to a base, or a rounding."""
    heads = ("Real.sqrt", "Real.logb", "Int.floor", "Int.ceil")
    return graph.head(entity) in heads or is_real_power(graph, entity)
