"""Each hole gets a row, and a right proof is accepted in its place."""

import pytest

from assistant import Prover, Status
from assistant.writing.placement import placements
from assistant.writing.script import Script
from lean_bridge.text.source import Edit

TOWER = """def tower : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => tower m 1
  | m + 1, n + 1 => tower m (tower (m + 1) n)
termination_by m n => (m, n)
"""
CLOSED = """structure Closed (family : (Nat → Prop) → Prop) : Prop where
  wider : ∀ {p q : Nat → Prop}, family p → (∀ n, p n → q n) → family q
"""
EVENTUALLY = CLOSED + "theorem eventually : Closed fun p => ∃ a, ∀ b, a ≤ b → p b"


def test_a_hole_that_the_parser_passes_over_has_a_row_with_the_error(hasty_prover):
    report = hasty_prover.prove_text("""theorem misplaced (a b : Nat) : a + b = b + a := by
    have same : a = a := rfl
  sorry

/-- No sorry here. -/
theorem misspelt (a : Nat) : a ≤ a + 1 := by
  intors -- nor a sorry here
  admit
theorem fine : 1 < 2 := sorry
theorem last : True := ) sorry""")
    assert [(r.name, r.line, r.status.value) for r in report.results] == [
        ("misplaced", 3, "error"),
        ("misspelt", 8, "error"),
        ("fine", 9, "proved"),
        ("last", 10, "error"),
    ]
    messages = [result.message for result in report.results]
    assert "unexpected token" in messages[0] and "unknown tactic" in messages[1]


@pytest.mark.parametrize(
    "text",
    [
        TOWER + "decreasing_by\n  · sorry\n  · sorry\n  · sorry",
        TOWER + "decreasing_by all_goals sorry",
        EVENTUALLY + " where\n  wider := sorry",
        "example : {i : Fin 3 // i = ⟨1, sorry⟩} := ⟨1, sorry⟩",
    ],
    ids=["auxiliary lemma", "one hole for three goals", "implicit", "earlier hole"],
)
def test_a_proof_that_is_found_is_accepted(prover, lean_says, text):
    report = prover.prove_text(text + "\n")
    assert [(r.status, r.message) for r in report.results if r.status is not Status.PROVED] == []
    assert lean_says(report.text) == ""


def test_proofs_do_not_wait_for_a_long_search_in_their_declaration():
    class HeardError(Exception):
        pass

    def listen(result):
        heard.append(result.status)
        if len(heard) == 3:
            raise HeardError

    heard, easy = [], "  have _h : n ≤ n + 1 := sorry\n"
    text = f"example (f : Nat → Nat) (n : Nat) : ∃ k, Hard (f k) := by\n  sleep 1000\n{easy * 3}"
    with Prover(timeout=3600, srk="off") as prover, pytest.raises(HeardError):
        prover.prove_text(f"opaque Hard : Nat → Prop\n{text}  sorry\n", on_result=listen)
    assert heard == [Status.PROVED] * 3


@pytest.mark.parametrize(
    ("text", "tactic"),
    [
        (
            "variable (n : Nat) (h : n < 9)\ndef last : Fin (n + 1) := ⟨n, sorry⟩",
            "revert n; exact Nat.lt_succ_self",
        ),
        (
            "opaque P : Prop\naxiom given : P\nvariable (given : Nat)\n"
            "def zero : {_n : Nat // P} := ⟨0, sorry⟩",
            "exact given",
        ),
    ],
    ids=["in the way", "same name"],
)
def test_a_script_is_written_around_the_variables_that_search_did_not_see(hole_in, text, tactic):
    document, hole = hole_in(text)
    options = placements(Script(tactic), hole, text, [])
    objections = [document.check([option.edit])[0].objection for option in options]
    assert objections[0] is not None and None in objections


def test_a_hole_for_many_goals_gives_the_first_no_more_than_one_budget():
    text = "opaque P : Nat → Prop\nexample (n m : Nat) : P n ∧ P m := by constructor <;> sorry"
    with Prover(steps=3) as prover:
        (result,) = prover.prove_text(text).results
    assert result.status is Status.UNPROVED and result.steps == 3


def test_a_short_proof_that_needs_parentheses_stays_on_its_line(prover):
    text = "def both (xs : Array Nat) (h : 2 < xs.size) := xs[0]'sorry + xs[1]'sorry\n"
    report = prover.prove_text(text)
    assert report.all_proved and report.text.count("\n") == 1


@pytest.mark.parametrize("hole_text", ["sorry", "by sorry"])
def test_a_proof_of_several_lines_is_indented_past_its_field(hole_in, hole_text):
    text = f"{EVENTUALLY} :=\n  {{ wider := {hole_text} }}\n"
    document, hole = hole_in(text)
    script = Script("intro p q ⟨a, h⟩ k\nexact ⟨a, fun b le => k b (h b le)⟩")
    edit = placements(script, hole, text, [])[0].edit
    assert document.check([edit])[0].objection is None and "\n" in edit.text


def test_a_proof_may_mention_the_recursive_call_that_its_goal_does(hole_in):
    document, hole = hole_in(
        "def above : (n : Nat) → {k // n ≤ k}\n  | 0 => ⟨0, Nat.le_refl 0⟩\n"
        "  | n + 1 => ⟨(above n).1 + 1, sorry⟩"
    )

    def objection_to(proof):
        return document.check([Edit(hole.start, hole.stop, proof)])[0].objection

    assert objection_to("by grind") is None
    endless = "And.left ⟨Nat.succ_le_succ (above n).2, (above (n + 1)).2⟩"
    assert "termination" in objection_to(endless)
