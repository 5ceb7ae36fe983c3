"""How Mathlib writes matrices and statements about them."""

from enum import Enum, auto

from assistant.algebra.expression import relation
from lean_bridge.hypergraph.graph import EntityId, Hypergraph


class Predicate(Enum):
    """The paper's equations 1–4 measure these."""

    EQUAL = auto()
    SYMMETRIC = auto()
    COMMUTE = auto()
    ORTHOGONAL = auto()
    UNIT = auto()
    UNIT_DETERMINANT = auto()
    NONZERO_DETERMINANT = auto()
    INVERTIBLE = auto()
    OTHER = auto()


_NAMED = {
    "Eq": Predicate.EQUAL,
    "Matrix.IsSymm": Predicate.SYMMETRIC,
    "Commute": Predicate.COMMUTE,
    "IsUnit": Predicate.UNIT,
    "Invertible": Predicate.INVERTIBLE,
}


def is_matrix(graph: Hypergraph, term: EntityId) -> bool:
    return graph.head(graph.type_of(term)) == "Matrix"


def is_square(graph: Hypergraph, term: EntityId) -> bool:
    return is_matrix(graph, term) and len(set(graph.arguments(graph.type_of(term))[:2])) == 1


def predicate(graph: Hypergraph, statement: EntityId) -> tuple[Predicate, tuple[EntityId, ...]]:
    """With the matrices that it is about."""
    head, operands = graph.head(statement), graph.arguments(statement)
    if operands and is_matrix(graph, operands[-1]):
        if head == "Membership.mem" and graph.head(operands[0]) == "Matrix.orthogonalGroup":
            return Predicate.ORTHOGONAL, operands[1:]
        return _NAMED.get(head, Predicate.OTHER), operands
    if head == "IsUnit" and graph.head(operands[0]) == "Matrix.det":
        return Predicate.UNIT_DETERMINANT, graph.arguments(operands[0])
    match relation(graph, statement):
        case "≠", left, right if graph.head(left) == "Matrix.det" and graph.numeral(right) == 0:
            return Predicate.NONZERO_DETERMINANT, graph.arguments(left)
    return Predicate.OTHER, ()


def is_over_a_field(graph: Hypergraph, matrix: EntityId) -> bool:
    ring = graph.arguments(graph.type_of(matrix))[-1]
    types = (graph.type_of(local.entity) for local in graph.context)
    declared = any(graph.head(t) == "Field" and graph.arguments(t) == (ring,) for t in types)
    return declared or graph.head(ring) in ("Rat", "Real", "Complex")
