"""Takes the determinant of each equation between matrices, for the scalar engines to finish."""

from collections.abc import Iterator

from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Witness
from assistant.srk.matrix.facts import Fact, Facts
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import is_square
from lean_bridge.hypergraph.graph import EntityId, Hypergraph
from lean_bridge.text.brackets import argument

_LAWS = {"HMul.hMul": "det_mul", "Matrix.transpose": "det_transpose", "HPow.hPow": "det_pow"}


def in_determinants(query: Query) -> Witness:
    graph = query.graph
    wanted = [
        graph.arguments(term)[0]
        for term in graph.visible(graph.target)
        if graph.head(term) == "Matrix.det"
    ]
    if not wanted:
        raise DeclinedError("the goal is about neither matrices nor their determinants")
    namer = query.namer()
    steps, places, laws = [], [], []
    for fact in Facts(query, MatrixLifter(query)).stated:
        if fact.proof and (needed := _laws_for(graph, fact)):
            places.append(namer("h"))
            steps.append(f"have {places[-1]} := congrArg Matrix.det {argument(fact.proof)}")
            laws += needed
    in_target = [law for matrix in wanted for law in _laws_in(graph, matrix)]
    if not laws + in_target:
        raise DeclinedError("no determinant is of a product")
    lemmas = ", ".join(f"Matrix.{law}" for law in dict.fromkeys(laws + in_target))
    at = f" at {' '.join(places + ['⊢'] * bool(in_target))}" if places else ""
    return Witness((*steps, f"simp only [{lemmas}]{at}"), closes=False)


def _laws_for(graph: Hypergraph, fact: Fact) -> list[str]:
    if not all(is_square(graph, term) for term in fact.terms):
        return []
    within = [law for term in fact.terms for law in _laws_in(graph, term)]
    if len(fact.terms) == 2:
        return within
    if () not in fact.value:  # Symmetry says nothing of a determinant.
        return []
    is_orthogonal = "orthogonalGroup" in (fact.proof or "")
    return ["det_mul", "det_one", *["det_transpose"] * is_orthogonal, *within]


def _laws_in(graph: Hypergraph, matrix: EntityId) -> Iterator[str]:
    head = graph.head(matrix)
    parts = graph.arguments(matrix)[: 2 if head == "HMul.hMul" else 1]
    if graph.numeral(matrix) == 1:
        yield "det_one"
    elif head in _LAWS and all(is_square(graph, part) for part in parts):
        yield _LAWS[head]
        for part in parts:
            yield from _laws_in(graph, part)
