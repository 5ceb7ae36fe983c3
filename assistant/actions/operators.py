"""The operator table. It serves rendering, type masks and the check of what Lean can parse.

Names are stable: datasets and weights refer to operators by them.
"""

from dataclasses import dataclass
from enum import Enum


class Slot(Enum):
    """What an operand may be. The value stands in for one when Lean is asked if a tactic exists."""

    HYPOTHESIS = "h"
    VARIABLE = "x"
    VARIABLES = "xs"  # Only one, since some tactics take no more.
    TERM = "1"  # A numeral, since some tactics take nothing else.
    PROPOSITION = "p"
    FACT = "f"  # a hypothesis or lemma, perhaps applied to arguments
    FACTS = "[f]"  # any number of them, in brackets that vanish when there is none
    DEFINITION = "d"
    NAME = "a"
    NAMES = "names"
    PATTERN = "⟨a, b⟩"
    WITNESS = "skip"  # the steps that the reasoning kernel or a language model has written
    LOCATION = "at h"  # a hypothesis, everywhere, or the target


_CLOSERS = (
    "assumption rfl trivial contradiction ac_rfl omega lia decide decide_kernel grind grind_only "
    "solve_by_elim library_search ring abel group noncomm_ring linarith nlinarith positivity "
    "linear_combination bound tauto aesop fun_prop exact exact_mod_cast unified_witness simpa "
    "simpa_goal simpa_goal_only simpa_with simpa_only infer_instance solve_by_elim_with aesop_with"
)
_MUST_CLOSE = frozenset(_CLOSERS.split())


@dataclass(frozen=True)
class Operator:
    name: str
    template: str
    slots: tuple[Slot, ...]
    seconds: float  # a typical cost, which search weighs against the action's chance

    @property
    def probe(self) -> str:
        return self.template.format(*(slot.value for slot in self.slots))

    @property
    def must_close(self) -> bool:
        return self.name in _MUST_CLOSE

    @property
    def may_close(self) -> bool:
        return self.must_close or self.name.startswith(("simp", "rw", "apply", "norm_num", "dsimp"))


def _table(*rows: tuple[str, str, float, *tuple[Slot, ...]]) -> dict[str, Operator]:
    return {row[0]: Operator(row[0], row[1], row[3:], row[2]) for row in rows}


S = Slot
OPERATORS = _table(
    # Closers of core Lean
    ("assumption", "assumption", 0.001),
    ("rfl", "rfl", 0.005),
    ("trivial", "trivial", 0.01),
    ("contradiction", "contradiction", 0.005),
    ("ac_rfl", "ac_rfl", 0.01),
    ("omega", "omega", 0.015),
    ("decide", "decide", 0.03),
    ("decide_kernel", "decide +kernel", 0.3),
    ("grind", "grind {0}", 0.15, S.FACTS),
    ("solve_by_elim", "solve_by_elim", 0.05),
    ("solve_by_elim_with", "solve_by_elim {0}", 0.03, S.FACTS),
    ("library_search", "exact?", 1.0),
    # Mathlib's closers
    ("ring", "ring", 0.015),
    ("abel", "abel", 0.02),
    ("group", "group", 0.05),
    ("noncomm_ring", "noncomm_ring", 0.05),
    ("linarith", "linarith {0}", 0.05, S.FACTS),
    ("nlinarith", "nlinarith {0}", 0.3, S.FACTS),
    ("linear_combination", "linear_combination {0}", 0.03, S.FACT),
    ("positivity", "positivity", 0.015),
    ("bound", "bound", 0.3),
    ("tauto", "tauto", 0.1),
    ("aesop", "aesop", 0.4),
    ("aesop_with", "aesop (add unsafe {0})", 0.4, S.FACTS),
    ("fun_prop", "fun_prop", 0.05),
    ("srk", "{0}", 0.3, S.WITNESS),
    ("proposed", "{0}", 0.03, S.WITNESS),
    ("remembered", "{0}", 0.02, S.WITNESS),
    # Introduction
    ("intro", "intro {0}", 0.002, S.NAMES),
    ("constructor", "constructor", 0.002),
    ("anonymous_constructor", "refine {0}", 0.003, S.PATTERN),
    ("witness", "refine ⟨{0}, ?_⟩", 0.005, S.TERM),
    ("unified_witness", "exact ⟨_, {0}⟩", 0.003, S.FACT),
    ("left", "left", 0.002),
    ("right", "right", 0.002),
    ("ext", "ext {0}", 0.005, S.NAMES),
    ("funext", "funext {0}", 0.003, S.NAMES),
    ("congr", "congr 1", 0.01),
    ("gcongr", "gcongr", 0.05),
    ("symm", "symm", 0.003),
    ("exfalso", "exfalso", 0.002),
    ("by_contra", "by_contra! {0}", 0.01, S.NAME),
    ("by_contra_core", "refine Classical.byContradiction fun {0} => ?_", 0.003, S.NAME),
    # Elimination
    ("obtain", "obtain {0} := {1}", 0.004, S.PATTERN, S.FACT),
    ("subst", "subst {0}", 0.003, S.HYPOTHESIS),
    ("cases", "cases {0}", 0.005, S.VARIABLE),
    ("by_cases", "by_cases {0} : {1}", 0.01, S.NAME, S.PROPOSITION),
    ("split", "split {0}", 0.01, S.LOCATION),
    ("fin_cases", "fin_cases {0}", 0.05, S.VARIABLE),
    ("interval_cases", "interval_cases {0}", 0.1, S.VARIABLE),
    ("induction", "induction {0}", 0.005, S.VARIABLE),
    ("induction_generalizing", "induction {0} generalizing {1}", 0.005, S.VARIABLE, S.VARIABLES),
    ("induction_strong", "induction {0} using Nat.strongRecOn", 0.005, S.VARIABLE),
    (
        "induction_from",
        "induction {0}, {1} using Nat.le_induction",
        0.005,
        S.VARIABLE,
        S.HYPOTHESIS,
    ),
    ("fun_induction", "fun_induction {0}", 0.03, S.DEFINITION),
    ("fun_cases", "fun_cases {0}", 0.02, S.DEFINITION),
    # Using facts
    ("exact", "exact {0}", 0.003, S.FACT),
    ("apply", "apply {0}", 0.004, S.FACT),
    ("have", "have {0} := {1}", 0.005, S.NAME, S.FACT),
    ("claim", "have {0} : {1} := ?_", 0.005, S.NAME, S.PROPOSITION),
    ("revert", "revert {0}", 0.002, S.VARIABLES),
    # Rewriting
    ("rw", "rw {0} {1}", 0.005, S.FACTS, S.LOCATION),
    ("simp", "simp {0} {1}", 0.02, S.FACTS, S.LOCATION),
    ("simp_only", "simp only {0} {1}", 0.01, S.FACTS, S.LOCATION),
    ("simp_all", "simp_all {0}", 0.05, S.FACTS),
    ("simpa", "simpa using {0}", 0.02, S.FACT),
    ("unfold", "unfold {0} {1}", 0.005, S.DEFINITION, S.LOCATION),
    ("beta", "dsimp only {0}", 0.003, S.LOCATION),
    ("push_not", "push Not {0}", 0.01, S.LOCATION),
    ("norm_num", "norm_num {0} {1}", 0.04, S.FACTS, S.LOCATION),
    ("ring_nf", "ring_nf {0}", 0.03, S.LOCATION),
    ("field_simp", "field_simp {0}", 0.08, S.LOCATION),
    # Casts
    ("push_cast", "push_cast {0}", 0.015, S.LOCATION),
    ("norm_cast", "norm_cast {0}", 0.03, S.LOCATION),
    ("exact_mod_cast", "exact_mod_cast {0}", 0.02, S.FACT),
    ("zify", "zify {0}", 0.03, S.LOCATION),
    # Common in people's proofs. No rule proposes these.
    ("refine", "refine {0}", 0.004, S.FACT),
    ("function", "refine fun {0} => ?_", 0.003, S.NAMES),
    ("intros", "intros {0}", 0.002, S.NAMES),
    ("rintro", "rintro {0}", 0.004, S.NAMES),
    ("use", "use {0}", 0.01, S.TERM),
    ("exists", "exists {0}", 0.01, S.TERM),
    ("cases_term", "cases {0}", 0.005, S.TERM),
    ("cases_named", "cases {0} : {1}", 0.005, S.NAME, S.TERM),
    ("obtain_term", "obtain {0} := {1}", 0.004, S.PATTERN, S.TERM),
    ("cases_using", "cases {0} using {1}", 0.005, S.VARIABLE, S.TERM),
    ("induction_using", "induction {0} using {1}", 0.005, S.VARIABLE, S.TERM),
    ("induction_pair", "induction {0}, {1} using {2}", 0.005, S.VARIABLE, S.VARIABLE, S.TERM),
    ("choose", "choose {0} using {1}", 0.01, S.NAMES, S.FACT),
    ("split_ifs", "split_ifs {0}", 0.02, S.LOCATION),
    ("split_ifs_named", "split_ifs with {0}", 0.02, S.NAMES),
    ("injection", "injection {0}", 0.003, S.HYPOTHESIS),
    ("subst_variable", "subst {0}", 0.003, S.VARIABLE),
    ("subst_vars", "subst_vars", 0.003),
    ("specialize", "specialize {0}", 0.004, S.FACT),
    ("replace", "replace {0} := {1}", 0.005, S.NAME, S.FACT),
    ("define", "let {0} := {1}", 0.005, S.NAME, S.TERM),
    ("clear", "clear {0}", 0.002, S.VARIABLES),
    ("rename", "rename_i {0}", 0.001, S.NAMES),
    ("apply_at", "apply {0} at {1}", 0.005, S.FACT, S.HYPOTHESIS),
    ("convert", "convert {0}", 0.03, S.FACT),
    ("convert_using", "convert {0} using {1}", 0.02, S.FACT, S.TERM),
    ("change", "change {0} {1}", 0.005, S.PROPOSITION, S.LOCATION),
    ("congr_deep", "congr", 0.02),
    ("ext1", "ext1 {0}", 0.005, S.NAMES),
    ("trans", "trans {0}", 0.005, S.TERM),
    ("contrapose", "contrapose! {0}", 0.01, S.VARIABLES),
    ("contrapose_plain", "contrapose {0}", 0.005, S.VARIABLES),
    ("by_contra_plain", "by_contra {0}", 0.003, S.NAMES),
    ("infer_instance", "infer_instance", 0.005),
    ("lia", "lia", 0.03),
    ("grind_only", "grind only {0}", 0.1, S.FACTS),
    ("rewrite", "rewrite {0} {1}", 0.005, S.FACTS, S.LOCATION),
    ("erw", "erw {0} {1}", 0.01, S.FACTS, S.LOCATION),
    ("nth_rw", "nth_rw {0} {1} {2}", 0.005, S.TERM, S.FACTS, S.LOCATION),
    ("simp_rw", "simp_rw {0} {1}", 0.01, S.FACTS, S.LOCATION),
    ("simp_contextual", "simp +contextual {0} {1}", 0.03, S.FACTS, S.LOCATION),
    ("simp_all_only", "simp_all only {0}", 0.03, S.FACTS),
    ("simpa_goal", "simpa {0}", 0.02, S.FACTS),
    ("simpa_goal_only", "simpa only {0}", 0.01, S.FACTS),
    ("simpa_with", "simpa {0} using {1}", 0.02, S.FACTS, S.FACT),
    ("simpa_only", "simpa only {0} using {1}", 0.01, S.FACTS, S.FACT),
    ("dsimp", "dsimp {0} {1}", 0.01, S.FACTS, S.LOCATION),
    ("dsimp_only", "dsimp only {0} {1}", 0.005, S.FACTS, S.LOCATION),
)
