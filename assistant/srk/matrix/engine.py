"""Identities between matrices of any size: proved as words, refuted with small numbers."""

from assistant.algebra.completion import express
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Refutation, Witness
from assistant.srk.matrix.claims import claims
from assistant.srk.matrix.countermodels import Finder
from assistant.srk.matrix.determinants import in_determinants
from assistant.srk.matrix.facts import Facts
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.script import closers
from assistant.srk.models.countermodel import refute_with

MAX_LETTERS = 16
MAX_FACTS = 24
_LEAST_ENERGY = 1e-9  # only a certificate earns zero


def read(query: Query) -> Reading:
    if not {"linear_combination", "noncomm_ring"} <= query.vocabulary.operators:
        raise DeclinedError("Mathlib's tactics are not imported")
    lifter = MatrixLifter(query)
    if not (ways := list(claims(query.graph, lifter))):
        return Reading(1.0, (in_determinants(query),))
    facts = Facts(query, lifter)
    if len(lifter.letters) > MAX_LETTERS or len(facts.stated) > MAX_FACTS:
        raise DeclinedError("too many matrices or equations")
    known = facts.closure()
    found = express([claim.gap for claim in ways], [f.value for f in known], query.remaining)
    for claim, (rest, certificate) in zip(ways, found, strict=True):
        if not rest:
            endings = closers(query, lifter, known, certificate, claim)
            return Reading(0.0, tuple(Witness((*claim.opening, ending)) for ending in endings))
    size, whole = (sum(c * c for c in part.values()) for part in (found[0][0], ways[0].gap))
    return Reading(max(_LEAST_ENERGY, min(float(size / whole), 1.0)))


def refute(query: Query) -> Refutation | None:
    return refute_with(query, lambda query, statement: Finder(query, statement).countermodels())
