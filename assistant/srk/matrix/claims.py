"""The equations between matrices from which a goal would follow."""

from collections.abc import Iterator
from typing import NamedTuple

from assistant.algebra.words import Words, word
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import Predicate, is_matrix, predicate
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

_OPENINGS: dict[Predicate | None, tuple[str, ...]] = {
    Predicate.SYMMETRIC: ("rw [Matrix.IsSymm]",),
    Predicate.COMMUTE: ("rw [commute_iff_eq]",),
    Predicate.ORTHOGONAL: ("rw [Matrix.mem_orthogonalGroup_iff']",),
}


class Claim(NamedTuple):
    """After `opening`, the goal is an equation whose sides differ by `gap`."""

    opening: tuple[str, ...]
    gap: Words
    matrix: EntityId  # any of those that it is about


def claims(graph: Hypergraph, lifter: MatrixLifter) -> Iterator[Claim]:
    """The goal as it stands comes first."""
    kind, sides = predicate(graph, graph.target)
    if (gap := lifter.gap(kind, sides)) is not None:
        yield Claim(_OPENINGS.get(kind, ()), gap, sides[0])
    if graph.head(graph.target) != "Eq":
        return
    left, right = graph.arguments(graph.target)
    for this, other, flip in ((left, right, ()), (right, left, ("symm",))):
        if graph.head(this) == "Inv.inv" and is_matrix(graph, this):
            # `A⁻¹ = B` follows from `A * B = 1`, the way in when little is known of `A⁻¹`.
            product = lifter.lift(graph.arguments(this)[0]) * lifter.lift(other)
            yield Claim((*flip, "apply Matrix.inv_eq_right_inv"), product - word(), this)
        elif graph.head(this) == graph.head(other) == "Matrix.trace":
            matrix, wanted = graph.arguments(this)[0], lifter.lift(graph.arguments(other)[0])
            for law, value in _with_equal_trace(graph, lifter, matrix):
                same = "congrArg Matrix.trace ?_"
                step = f"refine {law}.trans ({same})" if law else f"refine {same}"
                yield Claim((*flip, step), value - wanted, matrix)


def _with_equal_trace(
    graph: Hypergraph, lifter: MatrixLifter, matrix: EntityId
) -> Iterator[tuple[str, Words]]:
    yield "", lifter.lift(matrix)
    yield "(Matrix.trace_transpose _).symm", lifter.lift(matrix).transpose()
    if graph.head(matrix) == "HMul.hMul":
        front, last = graph.arguments(matrix)
        yield "(Matrix.trace_mul_comm _ _)", lifter.lift(last) * lifter.lift(front)
        if graph.head(front) == "HMul.hMul":
            first, middle = map(lifter.lift, graph.arguments(front))
            yield "(Matrix.trace_mul_cycle _ _ _).symm", middle * lifter.lift(last) * first
