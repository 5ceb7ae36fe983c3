"""The Lean steps that restate facts about `EuclideanSpace ℝ (Fin 2)` in coordinates.

Lemmas are chosen by what a statement contains, since an unused `simp` argument draws a warning.
"""

from assistant.algebra.expression import Op, carrier, constant, relation, view
from assistant.srk.geometry import notation
from lean_bridge.hypergraph.graph import EntityId, Hypergraph

_SUM = "Fin.sum_univ_two"
_SCALING = ("PiLp.smul_apply", "smul_eq_mul")
_MULTIPLES = ("PiLp.smul_apply", "nsmul_eq_mul", "Nat.cast_ofNat")
_POINTS = {
    "HAdd.hAdd": ("PiLp.add_apply",),
    "HSub.hSub": ("PiLp.sub_apply",),
    "Neg.neg": ("PiLp.neg_apply",),
    "OfNat.ofNat": ("PiLp.zero_apply",),
    "HSMul.hSMul": _SCALING,
    "HVAdd.hVAdd": ("vadd_eq_add", "PiLp.add_apply"),
    "VSub.vsub": ("vsub_eq_sub", "PiLp.sub_apply"),
    "midpoint": ("midpoint_eq_smul_add", "invOf_eq_inv", "PiLp.add_apply", *_SCALING),
    "WithLp.toLp": ("Matrix.cons_val_zero", "Matrix.cons_val_one"),
}
_EXTENSIONALITY = ("PiLp.ext_iff", "Fin.forall_fin_two")
_ON_A_LINE = (
    *("mem_affineSpan_pair_iff_exists_lineMap_eq", "AffineMap.lineMap_apply_module'"),
    *(*_EXTENSIONALITY, "PiLp.add_apply", "PiLp.sub_apply", *_SCALING),
)
DISTANCE_SQUARED = ("EuclideanSpace.dist_sq_eq", _SUM, "Real.dist_eq", "sq_abs")
_SQUARES = {"Dist.dist": DISTANCE_SQUARED, "Norm.norm": ("EuclideanSpace.real_norm_sq_eq", _SUM)}
_ROOTS = {
    "EuclideanSpace.dist_sq_eq": ("EuclideanSpace.dist_eq",),
    "EuclideanSpace.real_norm_sq_eq": ("EuclideanSpace.norm_eq", "Real.norm_eq_abs", "sq_abs"),
}
_SQUARING = {
    "Eq": "← sq_eq_sq₀",
    "Ne": "ne_eq, ← sq_eq_sq₀",
    "LE.le": "← sq_le_sq₀",
    "LT.lt": "← sq_lt_sq₀",
    "GE.ge": "ge_iff_le, ← sq_le_sq₀",
    "GT.gt": "gt_iff_lt, ← sq_lt_sq₀",
}


def collinearity_lemma(name: str) -> tuple[str, ...]:
    """Equation 7, which Mathlib does not state."""
    return (
        f"have {name} (P Q R : EuclideanSpace ℝ (Fin 2)) : Collinear ℝ {{P, Q, R}} ↔",
        "    (Q 0 - P 0) * (R 1 - P 1) = (Q 1 - P 1) * (R 0 - P 0) := by",
        "  simp only [collinear_iff_of_mem (Set.mem_insert P _), Set.forall_mem_insert,"
        " Set.mem_singleton_iff, forall_eq]",
        "  simp only [PiLp.ext_iff, Fin.forall_fin_two, vadd_eq_add, PiLp.add_apply,"
        " PiLp.smul_apply, smul_eq_mul]",
        "  refine ⟨fun ⟨_, _, ⟨_, a, b⟩, _, c, d⟩ => by rw [a, b, c, d]; ring, fun _ => ?_⟩",
        "  by_cases same : Q 0 = P 0 ∧ Q 1 = P 1",
        "  · exact ⟨R - P, ⟨0, by simp⟩, ⟨0, by simpa using same⟩, 1, by simp⟩",
        "  refine ⟨Q - P, ⟨0, by simp⟩, ⟨1, by simp⟩, ?_⟩",
        "  simp only [PiLp.sub_apply]",
        "  obtain apart | apart := (not_and_or.1 same).imp sub_ne_zero.2 sub_ne_zero.2",
        "  · exact ⟨(R 0 - P 0) / (Q 0 - P 0), by constructor <;> field_simp <;> linarith⟩",
        "  · exact ⟨(R 1 - P 1) / (Q 1 - P 1), by constructor <;> field_simp <;> linarith⟩",
    )


def lemmas(graph: Hypergraph, statement: EntityId, collinear: str) -> list[str]:
    """These rewrite the square of a length, and leave a bare length as it is."""
    found: list[str] = []
    for term in graph.visible(statement):
        head, operands = graph.head(term), graph.arguments(term)
        if notation.is_length(graph, term):
            found += _SQUARES[head]
        elif notation.collinear_points(graph, term):
            found.append(collinear)
        elif notation.is_point(graph, term):
            is_multiple = head == "HSMul.hSMul" and carrier(graph, operands[0]) == "Nat"
            found += _MULTIPLES if is_multiple else _POINTS.get(head, ())
        elif operands and notation.is_point(graph, operands[-1]):
            found += {
                "Inner.inner": ("PiLp.inner_apply", _SUM, "Real.inner_apply"),
                "Eq": _EXTENSIONALITY,
                "Ne": ("ne_eq", *_EXTENSIONALITY),
                "Membership.mem": _ON_A_LINE * (graph.head(operands[0]) == "affineSpan"),
            }.get(head, ())
    return found


def with_roots(lemmas: list[str]) -> list[str]:
    """The same lemmas, but making a square root of every length."""
    return [new for lemma in lemmas for new in _ROOTS.get(lemma, (lemma,))]


def has_bare_length(graph: Hypergraph, term: EntityId) -> bool:
    """Whether some length is not directly squared."""
    parents = (parent for parent in graph.visible(term) if not _is_square(graph, parent))
    operands = (operand for parent in parents for operand in graph.arguments(parent))
    return any(notation.is_length(graph, part) for part in (term, *operands))


def _is_square(graph: Hypergraph, term: EntityId) -> bool:
    op, operands = view(graph, term)
    return op is Op.POW and graph.numeral(operands[1]) == 2


def squaring(graph: Hypergraph, statement: EntityId) -> tuple[str, list[str]] | None:
    """A rewrite that squares a relation between products of lengths, and lemmas for after."""
    if graph.head(statement) == "Not":
        return squaring(graph, graph.arguments(statement)[0])
    if not relation(graph, statement) or not has_bare_length(graph, statement):
        return None
    after: list[str] = []
    pending = list(graph.arguments(statement))
    while pending:
        op, operands = view(graph, factor := pending.pop())
        if op in (Op.MUL, Op.DIV):
            after.append("mul_pow" if op is Op.MUL else "div_pow")
            pending += operands
        elif has_bare_length(graph, factor) and not notation.is_length(graph, factor):
            return None
    return f"rw [{_SQUARING[graph.head(statement)]} (by positivity) (by positivity)]", after


def has_unknown_sign(graph: Hypergraph, statement: EntityId) -> bool:
    """Whether an equation has a side, such as a radius, that `positivity` may know nothing of."""
    return graph.head(statement) == "Eq" and any(
        constant(graph, side) is None and not has_bare_length(graph, side)
        for side in graph.arguments(statement)
    )
