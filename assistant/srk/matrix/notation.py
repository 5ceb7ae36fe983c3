"""How Mathlib writes matrices and statements about them."""

from enum import Enum

from assistant.algebra.expression import relation
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

MAX_EXPONENT = 12


class Predicate(Enum):
    """The paper's equations 1–4 measure these."""

    EQUAL = "Eq"
    SYMMETRIC = "Matrix.IsSymm"
    COMMUTE = "Commute"
    UNIT = "IsUnit"
    INVERTIBLE = "Invertible"
    ORTHOGONAL = "∈ orthogonalGroup"
    UNIT_DETERMINANT = "IsUnit det"
    NONZERO_DETERMINANT = "det ≠ 0"


def is_matrix(graph: Hypergraph, term: EntityId) -> bool:
    return graph.head(graph.type_of(term)) == "Matrix"


def is_square(graph: Hypergraph, term: EntityId) -> bool:
    return is_matrix(graph, term) and len(set(graph.arguments(graph.type_of(term))[:2])) == 1


def entry_ring(graph: Hypergraph, matrix: EntityId) -> EntityId:
    return graph.arguments(graph.type_of(matrix))[-1]


def predicate(
    graph: Hypergraph, statement: EntityId
) -> tuple[Predicate | None, tuple[EntityId, ...]]:
    """With the matrices that it is about."""
    head, operands = graph.head(statement), graph.arguments(statement)
    if operands and is_matrix(graph, operands[-1]):
        if head == "Membership.mem" and graph.head(operands[0]) == "Matrix.orthogonalGroup":
            return Predicate.ORTHOGONAL, operands[1:]
        return next((kind for kind in Predicate if kind.value == head), None), operands
    if head == "IsUnit" and graph.head(operands[0]) == "Matrix.det":
        return Predicate.UNIT_DETERMINANT, graph.arguments(operands[0])
    match relation(graph, statement):
        case "≠", left, right if graph.head(left) == "Matrix.det" and graph.numeral(right) == 0:
            return Predicate.NONZERO_DETERMINANT, graph.arguments(left)
    return None, ()
