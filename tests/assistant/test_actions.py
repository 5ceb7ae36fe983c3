import pytest

from assistant.actions.action import Lemma, Pointer, Text, act, applied, built, is_well_typed
from assistant.actions.goal import Goal
from assistant.actions.operators import OPERATORS
from assistant.actions.render import Renderer
from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.algebra.printing import bullet
from assistant.sources.rules.induction import inductions, unblocking_cases
from assistant.sources.rules.logic import eliminations
from assistant.sources.rules.table import RULES
from assistant.writing.script import Script
from lean_bridge.protocol import Attempt, Failure

DEFINITIONS = """def half : Nat → Nat
  | 0 | 1 => 0
  | n + 2 => half n + 1
inductive Path : Nat → Prop | start : Path 0 | hop {n} : Path n → Path (n + 3)
"""


def tools(state):
    vocabulary = Vocabulary(state, available_operators(state))
    return Goal(state.graph, vocabulary), Renderer(state, vocabulary)


@pytest.mark.parametrize(
    ("statement", "tactic"),
    [
        ("(p : Prop) : ∀ n : Nat, n = n → p", "intro n h"),
        ("(p : Nat → Prop) (h : ∃ n, p n ∧ 0 < n) : False", "obtain ⟨n, h1, h2⟩ := h"),
        ("(p q : Prop) (h : p ∨ q) : False", "obtain h1 | h1 := h"),
        ("(m n : Nat) : half m ≤ n", "induction m generalizing n"),
        ("(n : Nat) : half n ≤ n", "fun_induction half"),
        ("(n : Nat) : half n ≤ n", "unfold half"),
        ("(n : Nat) (h : Path n) : 3 ∣ n", "induction h"),
        (": Path 3", "apply Path.hop"),
        ("(f : Nat → Nat) (h : ∀ x, x < f x) : f (2 + 3) ≠ 0", "have h1 := h (2 + 3)"),
        ("(m n : Nat) : ∃ k, m ≤ k ∧ n ≤ k", "refine ⟨max m n, ?_⟩"),
        ("(a b : Nat) (h : half a = b) : half a < 3", "rw [h]"),
        (
            "(f g : Nat → Nat) (h : ∀ x, f x = x + 1) (k : ∀ x, g x = 2) : g 0 ≤ f 3",
            "simp only [h, k] at *",
        ),
        ("(f g : Nat → Nat) : f = g", "funext x"),
        ("(a : Nat) : a < 2 ∨ 1 < a", "by_cases h : a < 2"),
        ("(a b : Nat) (h : (a : Int) < b) : a < b", "exact_mod_cast h"),
    ],
)
def test_the_rules_offer_the_everyday_step_and_lean_takes_it(goal_in, statement, tactic):
    state = goal_in(f"{DEFINITIONS}example {statement} := by sorry")
    goal, renderer = tools(state)
    actions = [idea.action for rule in RULES for idea in rule(goal)]
    usable = [a for a in actions if goal.vocabulary.allows(a) and is_well_typed(a, goal.graph)]
    assert tactic in map(renderer.tactic, usable)
    assert not isinstance(state.run(Attempt(tactic=tactic)), Failure)


def test_only_a_plain_conjunction_is_safe_to_take_apart(mathlib_goal_in):
    for fact, is_safe in (("IsLeast s 3", False), ("3 ∈ s ∩ s", True), ("3 ∈ s ∧ 4 ∈ s", True)):
        text = f"import Mathlib.Order.Bounds.Basic\nexample (s : Set Nat) (h : {fact}) : 5 ∈ s"
        goal, _ = tools(mathlib_goal_in(f"{text} := sorry"))
        assert [candidate.safe for candidate in eliminations(goal)] == [is_safe]


def test_induction_follows_the_patterns_of_the_goals_functions(goal_in):
    text = """def pad : Nat → Nat → Nat | acc, 0 => acc | acc, n + 1 => pad (acc + 2) n
def gap : Nat → Nat → Nat | m + 1, n + 1 => gap m n | m, _ => m
example (a n : Nat) : pad a n ≤ gap (n + 1) 0 + gap 1 n + a + n := by sorry"""
    goal, renderer = tools(goal_in(text))
    tactics = [renderer.tactic(candidate.action) for candidate in inductions(goal)]
    assert tactics[0] == "induction n generalizing a"
    assert "fun_induction gap 1 n" in tactics
    assert not {"induction a", "fun_induction pad"} & {*tactics}
    assert [renderer.tactic(c.action) for c in unblocking_cases(goal)] == ["cases n"]


def test_plain_lean_masks_mathlibs_operators(goal_in):
    available = available_operators(goal_in("example : True := sorry"))
    assert {"omega", "grind", "obtain", "fun_induction", "simp_only"} <= available
    assert not available & {"ring", "linarith", "norm_num", "interval_cases", "by_contra"}


def test_every_operator_parses_with_mathlib(mathlib_goal_in):
    tactics = "Linarith LinearCombination IntervalCases FinCases FieldSimp Group NoncommRing Bound"
    modules = [*tactics.split(), "FunProp", "Zify", "Use", "Choose", "SplitIfs", "ApplyAt"]
    modules += ["Convert", "Contrapose", "NthRewrite", "SimpRw"]
    header = "".join(f"import Mathlib.Tactic.{module}\n" for module in modules)
    assert available_operators(mathlib_goal_in(header + "example : True := sorry")) == set(
        OPERATORS
    )


def test_the_type_mask(goal_in):
    graph = goal_in("example (n : Nat) (h : n = 1) : ∃ k, k < n := sorry").graph
    n, h = (Pointer(local.entity) for local in graph.context)
    under_binder = Pointer(graph.scope(graph.target).body)
    assert is_well_typed(act("subst", h), graph) and is_well_typed(act("witness", n), graph)
    for action in (act("subst", n), act("rw", (n,)), act("witness", under_binder), act("cases")):
        assert not is_well_typed(action, graph)


def test_names_and_terms_are_spelt_so_that_they_read_back(goal_in):
    text = "theorem clash : True := trivial\nnamespace N\ntheorem clash : True := trivial\n"
    state = goal_in(text + "example (a : Int) : a < 2 - 3 := sorry")
    goal, renderer = tools(state)
    difference = Pointer(goal.sides(goal.target)[1])
    assert renderer.tactic(act("exact", Lemma("clash"))) == "exact _root_.clash"
    term = applied(Lemma("Int.natAbs"), built("{} / {}", difference, difference))
    assert "Int.natAbs ((2 - 3 : Int) / (2 - 3 : Int))" in renderer.tactic(act("witness", term))


def test_an_engines_nested_cases_run_as_an_action_and_on_one_line(goal_in):
    state = goal_in("example (p : Prop) (h : p) : (p ∧ p) ∧ p := by sorry")
    inner = [
        "constructor",
        *bullet(["have k : p := by", "  skip", "  exact h", "exact k"]),
        "· exact h",
    ]
    steps = ["constructor", *bullet(inner), *bullet(["skip", "exact h"])]
    tactic = tools(state)[1].tactic(act("srk", Text("\n".join(steps))))
    line = Script(tactic).one_line()
    assert "\n" not in line
    for text in (tactic, line):
        assert state.run(Attempt(tactic=text, certify=True)).states == ()
