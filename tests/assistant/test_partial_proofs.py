"""What an unproved or a false goal comes back with."""

from dataclasses import replace

import pytest

from assistant import Prover, Status
from assistant.prover.report import Report
from lean_bridge.text.source import Source

OPEN = """\
opaque Hard : Nat → Prop
def reaches : Nat → Prop
  | 0 => True
  | n + 1 => Hard n ∧ reaches n
"""
HALF = OPEN + "theorem half (n : Nat) : n + 0 = n ∧ Hard n := by\n  sorry -- later\n"


@pytest.fixture(scope="module")
def counting():
    """Counted steps, so that a busy machine grows the same tree."""
    with Prover(steps=60) as prover:
        yield prover


def only_result(prover, text):
    (result,) = prover.prove_text(text).results
    return result


def test_a_partial_proof_keeps_the_case_that_was_closed(counting):
    report = counting.prove_text(HALF)
    (result,) = report.results
    assert (result.status, result.proof) == (Status.UNPROVED, None)
    assert result.message == "no proof was found in 60 steps"
    assert result.partial.count("sorry") == 1 and result.partial.endswith("· sorry")
    assert [goal.splitlines()[-2:] for goal in result.remaining] == [["n : Nat", "⊢ Hard n"]]
    assert report.text == HALF


def test_a_written_partial_proof_leaves_the_goals_that_the_row_names(counting):
    source = Source(OPEN + "theorem all (n : Nat) : reaches n := sorry\n", "All.lean")
    with counting.open(source) as file:
        file = replace(file, write_partial=True)
        results = [r for command in file.document.commands() for r in file.prove(command)]
    written = Report(source, results).text
    assert "induction" in written and written.count("sorry") == 1
    with counting.open(Source(written, "All.lean")) as file:
        commands = file.document.commands()
        (hole,) = next(c for c in commands if c.holes or c.errors).holes
        assert (hole.states[0].printed(),) == results[0].remaining


@pytest.mark.parametrize(
    "statement",
    [
        "(n : Nat) (h : 0 < n) : Hard n",  # Ruling out zero is no progress.
        "(n : Nat) : Hard n ∨ (n = n ∧ Hard 3)",  # To choose a side may lose the proof.
    ],
)
def test_no_partial_proof_without_progress(counting, statement):
    result = only_result(counting, f"{OPEN}theorem t {statement} := by sorry\n")
    assert (result.status, result.partial, result.remaining) == (Status.UNPROVED, None, ())
    assert result.message


def test_no_partial_proof_leaves_a_false_goal(counting):
    text = OPEN + "theorem t (n : Nat) : n + 0 = n ∧ n < 7 ∧ Hard n := by sorry\n"
    assert only_result(counting, text).partial is None


def test_arrays_are_compared_by_size_and_by_element(counting):
    text = "opaque f : Nat → Nat\nexample (a : Array Nat) : a.map f = a.map (f ∘ f) := by sorry\n"
    result = only_result(counting.with_settings(steps=120), text)
    assert result.partial.startswith("apply Array.ext") and len(result.remaining) == 1


def test_an_equation_in_a_lattice_is_split_into_its_two_bounds(mathlib_prover):
    text = (
        "import Mathlib.Order.Lattice\nvariable {α : Type} [Lattice α]\n"
        "opaque f (a : α) : α := a\n"
        "example (a b : α) (h : f a ≤ a) : a ⊓ b = f a ⊓ b := by sorry\n"
    )
    result = only_result(mathlib_prover.with_settings(timeout=6), text)
    assert result.partial.startswith("apply le_antisymm")
    assert [goal.splitlines()[-1] for goal in result.remaining] == ["⊢ a ⊓ b ≤ f a ⊓ b"]


def test_a_search_that_stops_early_says_so(counting):
    prover = counting.with_settings(search="portfolio", steps=1000)
    result = only_result(prover, OPEN + "theorem t : Hard 1 := by sorry\n")
    assert result.message == "search had nothing left to try"


FALSE = {
    "(a b : Nat) : a - b + b = a": "b ≤ a",
    ": ∀ n : Nat, n / n = 1": "0 < n",
    "(a b : Nat) : a / b * b = a": "b ∣ a",
    "(xs : List Nat) : xs.tail.length + 1 = xs.length": "xs ≠ []",
    "(xs : List Nat) (i : Nat) : xs[i]! ∈ xs": "i < xs.length",
    "(f : Nat → Nat) (a b : Nat) (h : f a = f b) : a = b": "Function.Injective f",
    "(a b : Nat) : a ≤ b": None,  # `a < b` would only assume the goal.
    "(n : Nat) (h : n < 2) : n * n = 7": None,  # `2 ≤ n` would contradict `h`.
}


def test_a_false_statement_comes_with_the_hypothesis_that_it_lacks(prover):
    report = prover.prove_text("".join(f"example {each} := by sorry\n" for each in FALSE))
    assert {result.status for result in report.results} == {Status.REFUTED}
    assert [result.missing_hypothesis for result in report.results] == list(FALSE.values())
    assert report.results[0].message == "it is provable with the hypothesis `b ≤ a`"


def test_a_false_step_of_an_induction_is_refuted(prover):
    text = "example (a b : Nat) : b ≤ a := by\n  induction b\n  · omega\n  · sorry\n"
    result = only_result(prover, text)
    assert (result.status, result.refutes) == (Status.REFUTED, "subgoal")


def test_no_proof_rests_on_a_theorem_that_was_refuted(counting):
    text = (
        OPEN + "theorem wrong : 1 = 2 := sorry\ntheorem t (h : 1 = 2 → Hard 1) : Hard 1 := sorry\n"
    )
    statuses = [result.status for result in counting.prove_text(text).results]
    assert statuses == [Status.REFUTED, Status.UNPROVED]


def test_a_sorry_that_search_cannot_reach_is_no_success(prover):
    text = "theorem a : False := by stop trivial\n#exit\ntheorem b : False := sorry\n"
    report = prover.prove_text(text)
    assert [(r.line, r.status) for r in report.results] == [(1, "skipped"), (3, "skipped")]
    assert report.results[0].name == "a" and not report.all_proved


def test_the_domain_of_a_real_function_is_a_missing_hypothesis(mathlib_prover):
    text = (
        "import Mathlib.Analysis.SpecialFunctions.Pow.NNReal\n"
        "example (x : ℝ) : √x ^ 2 = x := by sorry\n"
        "example (x y : ℝ) : x / y * y = x := by sorry\n"
        "example (x y : ℝ) : x / x + y / y = 2 := by sorry\n"
    )
    found = [result.missing_hypothesis for result in mathlib_prover.prove_text(text).results]
    assert found == ["0 ≤ x", "y ≠ 0", "x ≠ 0 ∧ y ≠ 0"]
