"""The types that models are made of, read from a graph."""

from collections.abc import Mapping
from typing import NamedTuple

from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

FIELDS = ("Rat", "Real", "NNReal", "Complex")  # ℂ is sampled on the real line only
INTEGERS = ("Nat", "Int")
RESIDUES = ("Fin", "ZMod")
NUMBERS = (*INTEGERS, *FIELDS, *RESIDUES)
SETS = ("Finset", "Set")
FUNCTION = "→"
MAX_NESTING = 6


class Sort(NamedTuple):
    name: str
    arguments: tuple["Sort", ...] = ()
    modulus: int = 0


class Constructor(NamedTuple):
    name: str
    spelling: str
    fields: tuple[Sort, ...]


PERMUTATIONS = Sort("Equiv.Perm", (Sort("Fin", modulus=3),))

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


def read_sort(graph: Hypergraph, term: EntityId, chosen: Mapping[EntityId, Sort]) -> Sort:
    """`term` is a type, and `chosen` gives the stand-ins for type variables."""
    entity, name = graph[term], graph.head(term)
    if term in chosen:
        return chosen[term]
    if entity.form is Form.SORT and entity.label == "Prop":
        return Sort("Prop")
    if name in RESIDUES and (modulus := graph.numeral(entity.operands[0])):
        return Sort(name, modulus=modulus)
    if graph.is_proposition(term) or name in RESIDUES or not (name or entity.form is Form.ARROW):
        raise DeclinedError("a type has no known values")
    return Sort(name or FUNCTION, tuple(read_sort(graph, o, chosen) for o in entity.operands))


def read_constructors(query: Query, sort: Sort) -> list[Constructor]:
    """Declines types with indices, proofs or dependent fields."""
    found = query.vocabulary.constant(sort.name)
    if found is None or found.kind != "inductive" or _nesting(sort) > MAX_NESTING:
        raise DeclinedError(f"{sort.name} has no known values")
    query.vocabulary.look_up(name for name, _ in found.constructors)
    return [_constructor(query, sort, name, count) for name, count in found.constructors]


def _nesting(sort: Sort) -> int:
    return 1 + max(map(_nesting, sort.arguments), default=0)


def _constructor(query: Query, sort: Sort, name: str, explicit_fields: int) -> Constructor:
    query.remaining()
    constant = query.vocabulary.constant(name)
    state = query.state.statement_of(name)
    graph = state.graph
    state.free([state])
    if constant is None or graph is None:
        raise DeclinedError(f"{name} cannot be read")
    binders = [local.entity for local in graph.context]
    parameters, fields = binders[: len(sort.arguments)], binders[len(sort.arguments) :]
    if len(fields) != explicit_fields or list(graph[graph.target].operands) != parameters:
        raise DeclinedError(f"{name} has an index or an implicit field")
    chosen = dict(zip(parameters, sort.arguments, strict=True))
    sorts = tuple(read_sort(graph, graph.type_of(field), chosen) for field in fields)
    return Constructor(name, constant.spelling, sorts)
