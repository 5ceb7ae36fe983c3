"""Sorts: the simple types that values have, read from a graph."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from assistant.errors import DeclinedError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

FIELDS = ("Rat", "Real", "NNReal", "Complex")  # ℂ has values on the real line only
INTEGERS = ("Nat", "Int")
RESIDUES = ("Fin", "ZMod")
NUMBERS = (*INTEGERS, *FIELDS, *RESIDUES)
SETS = ("Finset", "Set")
FUNCTION = "→"


class Sort(NamedTuple):
    name: str
    arguments: tuple["Sort", ...] = ()
    modulus: int = 0


class Constructor(NamedTuple):
    name: str
    spelling: str
    fields: tuple[Sort, ...]


PERMUTATIONS = Sort("Equiv.Perm", (Sort("Fin", modulus=3),))


def sorts_in(sort: Sort) -> Iterator[Sort]:
    yield sort
    for argument in sort.arguments:
        yield from sorts_in(argument)


def read_sort(graph: Hypergraph, term: EntityId, chosen: Mapping[EntityId, Sort]) -> Sort:
    """`term` is a type, and `chosen` gives the sorts that type variables are taken to be."""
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
