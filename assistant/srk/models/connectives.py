"""Propositional structure: its truth, and its proof, given those of its parts."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

Holds = Callable[[EntityId], bool]


class Condition(NamedTuple):
    statement: EntityId
    wanted: bool


def _connective(graph: Hypergraph, statement: EntityId) -> str:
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
    if not _connective(graph, statement):
        return [statement]
    return [leaf for part in graph.arguments(statement) for leaf in leaves(graph, part)]


def truth(graph: Hypergraph, statement: EntityId, leaf_holds: Holds) -> bool:
    if not (connective := _connective(graph, statement)):
        return leaf_holds(statement)
    parts = [truth(graph, part, leaf_holds) for part in graph.arguments(statement)]
    a, b = parts[0], parts[-1]
    return {"Not": not a, "And": a and b, "Or": a or b, "Iff": a == b, "→": b or not a}[connective]


def by_connective(
    graph: Hypergraph, claim: Condition, holds: Holds, settle: Callable[[EntityId, bool], str]
) -> str | None:
    """A proof of the claim from `settle`'s proofs of its parts, which come in parentheses."""
    statement, wanted = claim
    match _connective(graph, statement), wanted, graph.arguments(statement):
        case "Not", True, (a,):
            return settle(a, False)
        case "Not", False, (a,):
            return f"not_not_intro {settle(a, True)}"
        case "And", True, (a, b):
            return f"And.intro {settle(a, True)} {settle(b, True)}"
        case "And", False, (a, b):
            side, part = ("right", b) if holds(a) else ("left", a)
            return f"fun both => absurd (And.{side} both) {settle(part, False)}"
        case "Or", True, (a, b):
            return f"Or.inl {settle(a, True)}" if holds(a) else f"Or.inr {settle(b, True)}"
        case "Or", False, (a, b):
            return f"not_or.2 (And.intro {settle(a, False)} {settle(b, False)})"
        case "→", False, (a, b):
            return f"fun step => absurd (step {settle(a, True)}) {settle(b, False)}"
        case "Iff", False, (a, b):
            way, true, false = ("mp", a, b) if holds(a) else ("mpr", b, a)
            found = f"(Iff.{way} same {settle(true, True)})"
            return f"fun same => absurd {found} {settle(false, False)}"
    return None
