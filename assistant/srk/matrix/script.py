"""A non-commutative certificate as a Lean tactic."""

import re

from assistant.algebra.completion import Certificate
from assistant.algebra.expression import FIELDS
from assistant.algebra.printing import total
from assistant.algebra.words import Word
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.matrix.claims import Claim
from assistant.srk.matrix.facts import Fact
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import entry_ring, is_matrix
from assistant.srk.steps import MAX_CHARACTERS
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

_NAME = re.compile(r"[\w']+")

# By operation: what carries a transpose past it, and what expands it beside a rectangular matrix.
_LAWS = {
    "*": (("transpose_mul",), ("mul_assoc",)),
    "ᵀ": (("transpose_transpose",), ()),
    "+": (("transpose_add",), ("mul_add", "add_mul")),
    "-": (("transpose_neg",), ("mul_neg", "neg_mul")),
    "•": (("transpose_smul",), ("mul_smul", "smul_mul")),
    "1": (("transpose_one",), ("mul_one", "one_mul")),
    "0": (("transpose_zero",), ("mul_zero", "zero_mul")),
}
_OPERATIONS = {"HAdd.hAdd": "+", "HSub.hSub": "+-", "Neg.neg": "-", "HSMul.hSMul": "•"}


def closers(
    query: Query, lifter: MatrixLifter, facts: list[Fact], certificate: Certificate, claim: Claim
) -> list[str]:
    """Alternatives, since only Lean knows whether expanding leaves anything for `module`."""
    graph, ring = query.graph, entry_ring(query.graph, claim.matrix)
    steps = {step: c for step, c in certificate.items() if facts[step[1]].proof}
    summands = []
    for (left, index, right), c in sorted(steps.items(), key=lambda item: item[1] < 0):
        if c.denominator != 1 and graph.head(ring) not in FIELDS:
            raise DeclinedError("the certificate divides by a number that may be zero in this ring")
        scale = [f"({abs(c)} : {query.spell(ring)})"] if abs(c) != 1 else []
        summands.append("-" * (c < 0) + _term(lifter, scale, left, facts[index], right))
    if len(text := total(summands)) > MAX_CHARACTERS:
        raise DeclinedError("the certificate is too long to write down")
    used = [facts[index] for _, index, _ in steps]
    terms = list(graph.visible(graph.target, *(term for fact in used for term in fact.terms)))
    operations = _operations(graph, terms, used) + "•" * (" • " in text)
    flips = any("transpose" in step for step in claim.opening)
    laws = _laws(graph, terms, operations, flips or any(fact.transposed for fact in used))
    expand = f"noncomm_ring [{', '.join(laws)}]" if laws else "noncomm_ring"
    endings = [f"({expand}; module)", expand] if "•" in operations else [expand]
    if not summands:
        return [ending.removeprefix("(").removesuffix(")") for ending in endings]
    return [f"linear_combination (norm := {ending}) {text}" for ending in endings]


def _term(lifter: MatrixLifter, scale: list[str], left: Word, fact: Fact, right: Word) -> str:
    assert fact.proof is not None
    scale = scale + [lifter.name(letter) for letter in left + right if letter < 0]
    if not (scale or left or right or fact.transposed):
        return fact.proof
    hole = f"${fact.proof}" if _NAME.fullmatch(fact.proof) else f"$({fact.proof})"
    hole = lifter.transposed(f"({hole})") if fact.transposed else hole
    before, after = ([lifter.name(x) for x in side if x >= 0] for side in (left, right))
    product = " * ".join([*before, hole, *after])
    product = f"({product})" if scale and (before or after) else product
    return f"congr({' • '.join([*scale, product])})"


def _operations(graph: Hypergraph, terms: list[EntityId], used: list[Fact]) -> str:
    found = "*ᵀ" + "1" * any(() in fact.value for fact in used)
    for term in terms:
        if is_matrix(graph, term):
            found += _OPERATIONS.get(graph.head(term), str(graph.numeral(term)))
    return found


def _laws(graph: Hypergraph, terms: list[EntityId], operations: str, flips: bool) -> list[str]:
    matrices = [term for term in terms if is_matrix(graph, term)]
    is_rectangular = len({graph.type_of(term) for term in matrices}) > 1
    flips |= any(graph.head(t) in ("Matrix.IsSymm", "Matrix.orthogonalGroup") for t in terms)
    flips |= any(
        graph.head(term) == "Matrix.transpose" and graph[graph.arguments(term)[0]].operands
        for term in matrices
    )
    return [
        f"Matrix.{lemma}"
        for operation, (transposing, expanding) in _LAWS.items()
        if operation in operations
        for lemma in transposing * flips + expanding * is_rectangular
    ]
