"""Propositional structure: its parts, and its truth given theirs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

Holds = Callable[[EntityId], bool]


class Condition(NamedTuple):
    statement: EntityId
    wanted: bool


def connective(graph: Hypergraph, statement: EntityId) -> str:
    if graph[statement].form is Form.ARROW:
        return "→"
    return head if (head := graph.head(statement)) in ("Not", "And", "Or", "Iff") else ""


def conjuncts(graph: Hypergraph, statement: EntityId, wanted: bool) -> Iterator[Condition]:
    head, operands = graph.head(statement), graph.arguments(statement)
    if head == "Not":
        yield from conjuncts(graph, operands[0], not wanted)
    elif head == ("And" if wanted else "Or"):
        for operand in operands:
            yield from conjuncts(graph, operand, wanted)
    else:
        yield Condition(statement, wanted)


def leaves(graph: Hypergraph, statement: EntityId) -> list[EntityId]:
    if not connective(graph, statement):
        return [statement]
    return [leaf for part in graph.arguments(statement) for leaf in leaves(graph, part)]


def truth(graph: Hypergraph, statement: EntityId, leaf_holds: Holds) -> bool:
    holds = partial(truth, graph, leaf_holds=leaf_holds)
    match connective(graph, statement), graph.arguments(statement):
        case "Not", (a,):
            return not holds(a)
        case "Iff", (a, b):
            return holds(a) == holds(b)
        case "And", (a, b):
            return holds(a) and holds(b)
        case "Or" | "→" as name, (a, b):
            return holds(a) == (name == "Or") or holds(b)
    return leaf_holds(statement)
