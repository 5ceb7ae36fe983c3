"""Identities between matrices of any size: proved as words, refuted with small numbers."""

from collections.abc import Iterator
from typing import NamedTuple

from assistant.srk.engine import DeclinedError, Query, Reading, Witness
from assistant.srk.matrix.completion import express
from assistant.srk.matrix.facts import Facts, residual
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import Predicate, predicate
from assistant.srk.matrix.script import closers
from assistant.srk.matrix.words import Sum, add, multiply, word
from assistant.srk.models.concrete import refute_with
from assistant.srk.models.refutation import Refutation

MAX_LETTERS = 16
MAX_FACTS = 24
_LEAST_ENERGY = 1e-9  # only a certificate earns zero
_OPENINGS = {
    Predicate.SYMMETRIC: ("rw [Matrix.IsSymm]",),
    Predicate.COMMUTE: ("rw [commute_iff_eq]",),
    Predicate.ORTHOGONAL: ("rw [Matrix.mem_orthogonalGroup_iff']",),
}


class _Claim(NamedTuple):
    """After `opening`, the goal is an equation whose sides differ by `gap`."""

    opening: tuple[str, ...]
    gap: Sum


def read(query: Query) -> Reading:
    if not {"linear_combination", "noncomm_ring"} <= query.vocabulary.operators:
        raise DeclinedError("Mathlib's tactics are not imported")
    kind, sides = predicate(query.graph, query.graph.target)
    lifter = MatrixLifter(query)
    if (gap := residual(lifter, kind, sides)) is None:
        raise DeclinedError("the goal is no equation between matrices")
    facts = Facts(query, lifter)
    if len(lifter.letters) > MAX_LETTERS or len(facts.stated) > MAX_FACTS:
        raise DeclinedError("too many matrices or equations")
    claims = [_Claim(_OPENINGS.get(kind, ()), gap), *_inversions(query, lifter)]
    known = facts.closure()
    found = express([claim.gap for claim in claims], [f.value for f in known], query.remaining)
    for claim, (rest, certificate) in zip(claims, found, strict=True):
        if not rest:
            endings = closers(query, lifter, known, certificate, sides)
            return Reading(0.0, tuple(Witness((*claim.opening, ending)) for ending in endings))
    size, whole = (sum(c * c for c in part.values()) for part in (found[0][0], gap))
    return Reading(max(_LEAST_ENERGY, min(float(size / whole), 1.0)))


def refute(query: Query) -> Refutation | None:
    from assistant.srk.matrix.countermodels import Finder

    return refute_with(query, lambda query, statement: Finder(query, statement).countermodels())


def _inversions(query: Query, lifter: MatrixLifter) -> Iterator[_Claim]:
    """`A⁻¹ = B` follows from `A * B = 1`, which is the way in when little is known of `A⁻¹`."""
    graph = query.graph
    if graph.head(graph.target) != "Eq":
        return
    left, right = graph.arguments(graph.target)
    for inverse, other, turn in ((left, right, ()), (right, left, ("symm",))):
        if graph.head(inverse) == "Inv.inv":
            product = multiply(lifter.lift(graph.arguments(inverse)[0]), lifter.lift(other))
            yield _Claim((*turn, "apply Matrix.inv_eq_right_inv"), add(product, word(), -1))
