"""A goal as a list of binders and a conclusion. Leading `∀` and `→` count as context."""

from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from assistant.algebra.evaluator import Evaluator
from assistant.algebra.sorts import PERMUTATIONS, Sort
from assistant.algebra.universe import Universe
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.models.constructors import read_constructors
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_NUMERALS = 12
_CLASSICAL = ("Decidable", "DecidablePred", "DecidableRel", "DecidableEq")
_ANY = "DecidableEq BEq LawfulBEq Inhabited Nonempty Nontrivial"
_ORDERS = "LE LT Max Min Preorder PartialOrder LinearOrder Lattice DecidableLE DecidableLT"
_SEMIRINGS = (
    f"{_ANY} {_ORDERS} Add Mul Zero One Semigroup CommSemigroup Monoid CommMonoid AddMonoid "
    "AddCommMonoid Semiring CommSemiring IsOrderedRing IsStrictOrderedRing CharZero Infinite"
)
_RINGS = f"{_SEMIRINGS} Neg Sub AddGroup AddCommGroup Ring CommRing IsDomain IsOrderedAddMonoid"
# What may stand in for a type variable: its text, and the classes that it belongs to.
STAND_INS = {
    Sort("Fin", modulus=3): ("Fin 3", f"{_ANY} {_ORDERS} Fintype Finite".split()),
    Sort("Nat"): ("Nat", _SEMIRINGS.split()),
    Sort("Int"): ("Int", _RINGS.split()),
    Sort("Rat"): ("Rat", f"{_RINGS} Field DivisionRing".split()),
    PERMUTATIONS: ("Equiv.Perm (Fin 3)", f"{_ANY} Group Fintype Finite".split()),
}


class Role(Enum):
    TYPE = auto()
    INSTANCE = auto()
    HYPOTHESIS = auto()
    VARIABLE = auto()
    LET = auto()


class Binder(NamedTuple):
    role: Role
    variable: EntityId | None  # None if nothing refers to it
    type: EntityId
    value: EntityId | None = None

    @property
    def key(self) -> EntityId:
        """Its place in a point. A variable that nothing refers to still needs a value."""
        return self.type if self.variable is None else self.variable


class Statement:
    def __init__(self, query: Query, graph: Hypergraph, target: EntityId) -> None:
        if any(entity.form is Form.METAVARIABLE for entity in graph.entities):
            raise DeclinedError("the goal has metavariables")
        self.query, self.graph = query, graph
        self.binders = [self._named(local.entity, local.value) for local in graph.context]
        while (entity := graph[target]).form in (Form.FORALL, Form.ARROW, Form.LET):
            first, *value, target = entity.operands
            if entity.form is Form.ARROW:
                self.binders.append(Binder(self._role(first, entity.roles), None, first))
            else:
                self.binders.append(self._named(first, *value))
        self.conclusion = target
        types = (b.variable for b in self.having(Role.TYPE) if b.variable is not None)
        self.chosen = {variable: self._stand_in(variable) for variable in types}
        numerals = sorted({int(e.label) for e in graph.entities if e.form is Form.NUMBER})
        constructors = partial(read_constructors, query.state, query.vocabulary)
        self.universe = Universe(constructors, query.remaining, numerals[-MAX_NUMERALS:])
        self.evaluator = Evaluator(graph, query.remaining, self.universe.instances, self.chosen)

    def having(self, *roles: Role) -> list[Binder]:
        return [binder for binder in self.binders if binder.role in roles]

    @property
    def instances_exist(self) -> bool:
        """Whether every instance that the goal asks for is known to exist for the stand-ins."""
        return all(
            self.graph.head(binder.type) in _CLASSICAL or self._subject(binder) in self.chosen
            for binder in self.having(Role.INSTANCE)
        )

    def _named(self, variable: EntityId, value: EntityId | None = None) -> Binder:
        of = self.graph.type_of(variable)
        role = self._role(of, self.graph[variable].roles) if value is None else Role.LET
        return Binder(role, variable, of, value)

    def _role(self, of: EntityId, brackets: str) -> Role:
        if brackets == "c":
            return Role.INSTANCE
        if self.graph.is_proposition(of):
            return Role.HYPOTHESIS
        is_type = self.graph[of].form is Form.SORT and self.graph[of].label != "Prop"
        return Role.TYPE if is_type else Role.VARIABLE

    def _subject(self, instance: Binder) -> EntityId | None:
        arguments = self.graph.arguments(instance.type)
        return arguments[0] if len(arguments) == 1 else None

    def _stand_in(self, variable: EntityId) -> Sort:
        instances = self.having(Role.INSTANCE)
        wanted = {self.graph.head(b.type) for b in instances if self._subject(b) == variable}
        for sort, (_, classes) in STAND_INS.items():
            if wanted.issubset(classes):
                return sort
        raise DeclinedError("no small type has the instances")
