"""Tactics that settle a statement once its variables have values."""

import contextlib
import math
from fractions import Fraction

from assistant.algebra.surd import Surd, square_root
from assistant.algebra.values import Point
from assistant.errors import DeclinedError
from assistant.srk.models.statement import Statement
from lean_bridge.hypergraph.graph import EntityId, Form
from lean_bridge.text.brackets import join_list

_UNCOMPUTABLE = {"Real", "NNReal", "Complex", "Set"}
_ROOT_SCALE = 10**9
_LINEAR = "first | done | linarith | (intro _; linarith)"
_WITH_ROOTS = (
    f"(try norm_num only); {_LINEAR}"
    f" | (ring_nf; simp only [*, pow_zero, pow_one]; {_LINEAR})"
    " | nlinarith | (intro _; nlinarith) | grind"
)
# Lemmas that let `simp` compute with a constant.
_LEMMAS = {
    "Finset.sum": ["Finset.sum_range_succ", "Finset.sum_Icc_succ_top"],
    "Finset.prod": ["Finset.prod_range_succ", "Finset.prod_Icc_succ_top"],
    "abs": ["abs_of_nonneg", "abs_of_nonpos"],
    "Nat.factorial": ["Nat.factorial"],
    "Set": ["Set.ext_iff", "Set.subset_def"],
    "Complex": ["Complex.ext_iff"],
}


class Checks:
    def __init__(self, statement: Statement) -> None:
        self._evaluator, self._graph = statement.evaluator, statement.graph
        self._query = statement.query
        vocabulary = self._query.vocabulary
        heads = sorted({self._graph.head(e) for e in range(len(self._graph.entities))} - {""})
        lemmas = [lemma for head in heads for lemma in _LEMMAS.get(head, ())]
        vocabulary.look_up([*heads, *lemmas])
        self._definitions = [
            found.spelling
            for head in heads
            if (found := vocabulary.constant(head))
            and found.kind == "definition"
            and not found.origin.startswith(("Init", "Std", "Lean", "Batteries", "Mathlib"))
        ]
        rules = [*self._definitions, *filter(vocabulary.constant, lemmas)]
        simp = "norm_num" if "norm_num" in vocabulary.operators else "simp"
        self._simplify = join_list(simp, rules, "")
        self._computable = _UNCOMPUTABLE.isdisjoint(heads)

    def tactic(self, statement: EntityId, point: Point, thorough: bool) -> str:
        """For the statement or its negation. Unless `thorough`, it only computes."""
        if not thorough:
            return "decide +kernel" if self._computable else f"{self._simplify} <;> done"
        options = ["decide +kernel"] if self._computable else []
        if self._query.has_mathlib and (facts := self._root_facts(statement, point)):
            options.append(f"{facts}; {_WITH_ROOTS}")
        finish = "first | omega | positivity | nlinarith" if self._query.has_mathlib else "omega"
        options.append(f"{self._simplify} <;> intros <;> {finish}")
        if self._definitions:
            options.append(f"simp only [{', '.join(self._definitions)}] <;> decide +kernel")
        options += ["intros; omega", f"grind [{', '.join(self._definitions)}]"]
        return "first | " + " | ".join(f"({option})" for option in options)

    def _radicands(self, statement: EntityId, point: Point) -> list[Fraction]:
        found: set[Fraction] = set()
        for term in self._graph.visible(statement):
            is_root = self._graph.head(term) == "Real.sqrt" and self._graph[term].operands
            if is_root or self._graph[term].form in (Form.BOUND, Form.CALL):
                # A root under a binder has no one value, and a user's definition has none here.
                with contextlib.suppress(ArithmeticError, KeyError, DeclinedError):
                    inner = self._graph[term].operands[0] if is_root else term
                    value = self._evaluator.compile(inner)(point)
                    if isinstance(value, Surd):
                        found.update(Fraction(n) for n in value.terms if n > 1)
                    elif is_root:
                        found.add(Fraction(value))
        return sorted(found)

    def _root_facts(self, statement: EntityId, point: Point) -> str:
        facts = []
        for radicand in self._radicands(statement, point):
            root = f"Real.sqrt ({radicand})"
            if radicand <= 0:
                facts.append(f"{root} = 0 := Real.sqrt_eq_zero_of_nonpos (by norm_num)")
            elif isinstance(value := square_root(radicand), Fraction):
                proof = "(Real.sqrt_eq_iff_mul_self_eq (by norm_num) (by norm_num)).2"
                facts.append(f"{root} = {value} := {proof} (by norm_num)")
            else:
                below = Fraction(math.isqrt(int(radicand * _ROOT_SCALE**2)), _ROOT_SCALE)
                above = below + Fraction(1, _ROOT_SCALE)
                facts += [
                    f"{below} ≤ {root} := Real.le_sqrt_of_sq_le (by norm_num)",
                    f"{root} ≤ {above} := Real.sqrt_le_iff.2 (by norm_num)",
                    f"{root} ^ 2 = {radicand} := Real.sq_sqrt (by norm_num)",
                    f"∀ n : ℕ, {root} ^ (n + 2) = {root} ^ n * ({radicand}) := fun n =>"
                    " (pow_add _ n 2).trans (congrArg _ this)",
                ]
        return "; ".join(f"have : {fact}" for fact in facts)
