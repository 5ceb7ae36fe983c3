"""How Mathlib writes points of the plane and statements about them."""

from lean_bridge.hypergraph.graph import EntityId, Hypergraph

LENGTHS = ("Dist.dist", "Norm.norm")


def is_plane(graph: Hypergraph, of: EntityId) -> bool:
    """Whether a type is `EuclideanSpace ℝ (Fin 2)`."""
    if graph.head(of) != "EuclideanSpace":
        return False
    field, index = graph.arguments(of)
    is_pair = graph.head(index) == "Fin" and graph.numeral(graph.arguments(index)[0]) == 2
    return is_pair and graph.head(field) == "Real"


def is_real_pair(graph: Hypergraph, of: EntityId) -> bool:
    """`ℝ × ℝ` has coordinates, but its `dist` is not Euclid's."""
    return graph.head(of) == "Prod" and {graph.head(o) for o in graph.arguments(of)} == {"Real"}


def is_point(graph: Hypergraph, term: EntityId) -> bool:
    of = graph.type_of(term)
    return is_plane(graph, of) or literal(graph, term) is not None


def is_length(graph: Hypergraph, term: EntityId) -> bool:
    operands = graph.arguments(term)
    return graph.head(term) in LENGTHS and bool(operands) and is_point(graph, operands[0])


def literal(graph: Hypergraph, term: EntityId) -> tuple[EntityId, ...] | None:
    """The coordinates of `!₂[x, y]`."""
    if graph.head(term) != "WithLp.toLp" or graph.numeral(graph.arguments(term)[0]) != 2:
        return None
    rest, found = graph.arguments(term)[-1], []
    while graph.head(rest) == "Matrix.vecCons":
        first, rest = graph.arguments(rest)
        found.append(first)
    return tuple(found) if len(found) == 2 and graph.head(rest) == "Matrix.vecEmpty" else None


def collinear_points(graph: Hypergraph, statement: EntityId) -> tuple[EntityId, ...] | None:
    """The points of `Collinear ℝ {A, B, C}`."""
    if graph.head(statement) != "Collinear":
        return None
    rest, found = graph.arguments(statement)[-1], []
    while graph.head(rest) == "Insert.insert":
        first, rest = graph.arguments(rest)
        found.append(first)
    if len(found) != 2 or graph.head(rest) != "Singleton.singleton":
        return None
    return (*found, *graph.arguments(rest)) if is_point(graph, found[0]) else None
