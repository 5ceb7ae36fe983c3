"""The ways in which a goal can look proved when it is not."""

import pytest

from lean_bridge.protocol import Attempt, Failure
from lean_bridge.text.source import Edit
from tests.lean_bridge.cheats import CHEATS

FALSE = "theorem claim : 1 = 2 := by\n  sorry\n"
NO_KERNEL = "set_option debug.skipKernelTC true in\n"


def in_place(document, hole, text):
    return document.check([Edit(hole.start, hole.stop, text)])[0]


@pytest.mark.parametrize("cheat", ["forget_goals", "hide_sorry"])
def test_an_empty_goal_list_is_not_a_proof(hole_in, cheat):
    document, hole = hole_in(CHEATS + FALSE)
    assert isinstance(hole.states[0].run(Attempt(tactic=cheat)), Failure)
    assert in_place(document, hole, cheat).objection


@pytest.mark.parametrize("tactic", ["only_log", "exact no_such_lemma", "exact (0 : Nat)"])
def test_an_error_that_is_only_logged_is_a_failure(goal_in, tactic):
    state = goal_in(CHEATS + "example : True := by sorry")
    assert state.run(Attempt(tactic=tactic)).kind == "failure"
    assert state.run(Attempt(tactic="trivial")).states == ()


@pytest.mark.parametrize("cheat", ["ill_typed", "ill_typed_lemma"])
@pytest.mark.parametrize("statement", [FALSE, "example : 1 = 2 := by sorry"])
def test_the_kernel_runs_whatever_the_file_says(hole_in, cheat, statement):
    document, hole = hole_in(CHEATS + NO_KERNEL + statement)
    result = hole.states[0].run(Attempt(tactic=cheat, certify=True))
    assert isinstance(result, Failure) or result.assumptions
    verdict = in_place(document, hole, cheat)
    assert verdict.objection or verdict.assumptions


@pytest.mark.parametrize("prefix", ["", NO_KERNEL], ids=["rejected", "unchecked"])
def test_a_theorem_that_the_kernel_never_accepted_is_an_assumption(goal_in, prefix):
    state = goal_in(CHEATS + prefix + "theorem bogus : 1 = 2 := by ill_typed\n" + FALSE)
    assert state.run(Attempt(tactic="exact bogus", certify=True)).assumptions == ("bogus",)


def test_a_theorem_cannot_prove_itself(hole_in):
    document, hole = hole_in("theorem claim (n : Nat) : n * n = n := by\n  sorry\n")
    (state,) = hole.states
    state.warm_library_search()
    for tactic in ("exact?", "exact claim n", "solve_by_elim"):
        assert isinstance(state.run(Attempt(tactic=tactic, suggest=True)), Failure)
    assert in_place(document, hole, "exact claim n").objection


def test_only_the_three_standard_axioms_are_free(goal_in):
    state = goal_in("axiom lucky : 2 + 2 = 4\nexample : 2 + 2 = 4 := by sorry")

    def rests_on(tactic):
        return state.run(Attempt(tactic=tactic, certify=True)).assumptions

    assert rests_on("exact Classical.byContradiction fun h => h (by simp)") == ()
    assert rests_on("exact lucky") == ("lucky",)
    assert any("native_decide" in name for name in rests_on("native_decide"))


def test_a_sorry_is_traced_to_the_theorem_that_has_it(hole_in):
    text = "theorem a : 1 = 2 := sorry\ntheorem b : 2 = 1 := a.symm\nexample : 2 = 1 := sorry"
    document, _ = hole_in(text)
    hole = next(command for command in document.commands() if command.holes).holes[0]
    assert in_place(document, hole, "b").assumptions == ("a",)


def test_inserted_text_cannot_reach_beyond_its_hole(hole_in):
    document, hole = hole_in("example : True := by\n  sorry\n")
    assert in_place(document, hole, "trivial").objection is None
    assert in_place(document, hole, "trivial\naxiom extra : False").objection


def test_a_warning_in_the_inserted_text_is_an_objection(hole_in):
    text = '@[deprecated "no" (since := "2020")] theorem old : True := trivial\n'
    document, hole = hole_in(text + "example : True := by sorry")
    assert "deprecated" in in_place(document, hole, "exact old").objection


def test_sibling_branches_do_not_share_fresh_names(goal_in):
    root = goal_in("example : ∀ a b : Nat, a + 0 = a ∧ b = b := by sorry")
    (first,) = root.run(Attempt(tactic="intro a")).states
    (second,) = root.run(Attempt(tactic="intro x y")).states
    (deeper,) = first.run(Attempt(tactic="intro b")).states
    assert deeper.printed() == "a b : Nat\n⊢ a + 0 = a ∧ b = b"
    for state in (deeper, second):
        assert state.run(Attempt(tactic="simp", certify=True)).states == ()


def test_goals_that_share_a_metavariable_stay_together(goal_in):
    root = goal_in("example (a b c : Nat) (h : a ≤ b) (k : b ≤ c) : a ≤ c ∧ a = a := by sorry")
    ordered, _ = root.run(Attempt(tactic="constructor")).states
    (linked,) = ordered.run(Attempt(tactic="apply Nat.le_trans")).states
    assert len(linked.graphs) == 3
    (rest,) = linked.run(Attempt(tactic="exact h")).states
    assert rest.printed().endswith("⊢ b ≤ c")
