"""Goals about notions that the user has defined, and closers that are handed many lemmas."""

from dataclasses import replace

import pytest

from assistant.actions.action import Lemma, act
from assistant.actions.goal import Goal
from assistant.sources import instances
from assistant.sources.context import Imports
from assistant.sources.rules.analogy import analogous_witnesses
from assistant.sources.source import Leaf

WORD = """inductive Word | nil | cons (letter : Nat) (rest : Word)
def Word.glue : Word → Word → Word
  | .nil, w => w
  | .cons a v, w => .cons a (v.glue w)
instance : Append Word := ⟨Word.glue⟩
instance : LE Word := ⟨fun v w => ∃ u, w = v ++ u⟩
"""
PARITY = """instance same : Setoid Nat :=
  ⟨fun a b => a % 2 = b % 2, ⟨fun _ => rfl, Eq.symm, Eq.trans⟩⟩
def Parity := Quotient same
instance : Add Parity := ⟨Quotient.lift₂ (fun a b => Quotient.mk same (a + b))
  fun a b c d (h : _ % 2 = _) (k : _ % 2 = _) => Quotient.sound (show _ % 2 = _ % 2 by omega)⟩
"""
BOUNDS = """def Below (bound : Nat) (f : Nat → Nat) (n : Nat) : Prop := f n ≤ bound
def BelowFrom (start bound : Nat) (f : Nat → Nat) : Prop := ∀ n ≥ start, Below bound f n
def Bounded (f : Nat → Nat) : Prop := ∃ start bound, BelowFrom start bound f
"""
TOTAL = """def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
theorem total_append (a b : List Nat) : total (a ++ b) = total a + total b := by
  induction a <;> grind [total]
"""


def context_for(prover, goal):
    return prover.settings.context(goal, Imports())


@pytest.mark.parametrize(
    "text",
    [
        f"{WORD}example (w : Word) : Word.nil ≤ w",
        f"{WORD}example (u v w : Word) : u ++ v ++ w = u ++ (v ++ w)",
        f"{PARITY}example (p q : Parity) : p + q = q + p",
        f"{BOUNDS}example (h : Bounded f) (k : Bounded g) : Bounded fun n => 3 * f n + g n",
    ],
    ids=["an order by an instance", "an operation", "a quotient", "layers"],
)
def test_search_sees_through_a_definition(prover, text):
    report = prover.prove_text(f"{text} := by sorry")
    assert [result.status for result in report.results] == ["proved"], report.errors


def test_the_users_lemma_is_used_in_place_of_new_helpers(prover):
    text = f"{TOTAL}example (a : List Nat) : total (a ++ a) = 2 * total a := by sorry"
    (result,) = prover.prove_text(text).results
    assert "total_append" in result.proof and "induction" not in result.proof


def test_only_the_users_notation_is_unfolded(goal_in):
    goal = goal_in(f"{WORD}example (v : Word) (n : Nat) (h : n + 1 ≤ 2) : v ++ v = v := sorry")
    assert goal.exposures() == [(None, "v.glue v = v")]


def test_a_middle_term_comes_from_a_hypothesis_or_a_lemma(goal_in):
    goal = goal_in("example (a b c : Nat) (h : a ≤ b) : a + 1 < c := sorry")
    assert ("h", "a + 1 ≤ b + 1", "b + 1 < c") in goal.middles([])
    goal = goal_in("example (a b c : Nat) : a - b ≤ c := sorry")
    assert goal.middles(["Nat.sub_le", "Nat.add_comm"]) == [("Nat.sub_le", "a - b ≤ a", "a ≤ c")]


def test_witnesses_follow_the_shape_of_the_function(prover, goal_in):
    facts = "(h : BelowFrom s a f) (k : BelowFrom t b g)"
    goal = goal_in(f"{BOUNDS}example {facts} : Bounded fun n => f n * g (n + 1) := sorry")
    context = context_for(prover, goal)
    actions = (
        act("witness", w) for w, _ in analogous_witnesses(Goal(goal.graph, context.vocabulary))
    )
    tactics = {context.world.step(goal, action, 5).tactic for action in actions}
    assert tactics & {"refine ⟨max s t, a * b, ?_⟩", "refine ⟨max t s, a * b, ?_⟩"}


@pytest.mark.parametrize("operator", ["grind", "simp"])
def test_a_hammer_keeps_only_the_lemmas_that_it_needs(prover, goal_in, operator):
    goal = goal_in(f"{TOTAL}example : total (a ++ b) + 0 = total a + total b := sorry")
    names = ["Nat.gcd_self", "Nat.zero_le", "total_append", "List.reverse_append", "Nat.le_refl"]
    action = replace(act(operator, tuple(map(Lemma, names))), is_hammer=True)
    assert (
        context_for(prover, goal).world.step(goal, action, 10).tactic
        == f"{operator} [total_append]"
    )


def test_lemmas_are_stated_at_the_goals_terms_and_hypotheses(goal_in):
    state = goal_in(
        """opaque cost : Nat → Nat
axiom cost_step {n d : Nat} (h : 0 < n) : cost (n + d) = cost n + cost d
axiom cost_le (n k : Nat) : cost n ≤ cost n + k
example (a b : Nat) (ha : 0 < a) : cost (a + b) = 3 := sorry"""
    )
    assert state.instances(["cost_step"])[0] == "@cost_step a b ha"
    assert state.instances(["cost_le", "List.length_map"]) == ["cost_le (a + b)"]


def test_a_goal_may_be_a_lemma_with_one_for_an_argument(prover, goal_in):
    goal = goal_in(
        """opaque cost : Nat → Nat
axiom cost_scaled (k n : Nat) : cost n * k ≤ k ^ n + n
example (a : Nat) : cost a ≤ 1 + a := sorry"""
    )
    context = context_for(prover, goal)
    (later,) = instances.propose(
        Leaf(goal, Goal(goal.graph, context.vocabulary), True, 1.0), context
    )
    steps = [context.world.step(goal, proposal.action, 5) for proposal in later.find(5)]
    assert "simpa using cost_scaled 1 a" in [getattr(step, "tactic", None) for step in steps]
