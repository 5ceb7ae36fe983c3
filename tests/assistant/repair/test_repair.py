import os
import signal
from itertools import pairwise
from pathlib import Path

import pytest

from assistant import Prover
from assistant.prover import Selection
from assistant.prover.repair.job import repair
from assistant.prover.report import Report
from lean_bridge.errors import MathesisError
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.editing import keeps_comments
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Source

BROKEN = Path(__file__).with_name("Broken.lean").read_text(encoding="utf-8")
UNMENDED = {
    "false_now": "refuted",
    "bad_statement": "error",
    "bad_data": "error",
    "missing_data": "error",
}


@pytest.fixture(scope="module")
def report(prover):
    return prover.repair_text(BROKEN)


def declared(text):
    """Each with the comments that follow it."""
    found = commands(text)
    starts = [each.start + len(each.text) - len(masked(each.text).lstrip()) for each in found]
    spans = zip(found, pairwise([*starts, len(text)]), strict=True)
    return {name: text[slice(*span)] for each, span in spans for _, name in each.declared}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("renamed", "double_eq]", "double_eq_twice]"),
        ("field", "h.symmetric", "h.symm"),
        ("hypothesis", "⟨hp,", "⟨hp',"),
        ("old_tactic", "simp_arith", "simp +arith"),
        ("no_goals", "rfl /- both -/\n  rfl", "/- both -/"),
        ("no_progress", "  dsimp only\n", ""),
        ("arguments", "a b b", "a b"),
        ("pattern", "le a b h", "le h"),
        ("stuck", "rw [toggle]", "unfold toggle"),
        ("twice", "double_eq", "double_eq_twice"),
        ("renamed_arm", ".node", ".branch"),
        ("renamed_field", " pos :=", " is_pos :="),
        ("spare_field", "  small := by decide\n", ""),
        ("renamed_case", "| empty", "| nil"),
        ("unknown_step", "  skip_ahead\n", ""),
        ("bracket", "⟨hp, hq", "⟨hp, hq⟩"),
        ("lean_three", "λ h, h", "fun h => h"),
        ("stray", " with foo", ""),
        ("equations", "rw [double]", "rw [double]\n    omega"),
        ("halve", "div_lt_itself", "div_lt_self"),
        ("has_sorry", "Nat.le_rfl_old", "Nat.le_refl _"),
        ("primed", "induction' n with k ih\n  · rfl", "induction n\n  · rfl\n  rename_i k ih"),
        ("split_again", "  split\n", "  constructor\n"),
        ("ev_od", "[ev, odd]", "[ev, od]"),
        ("od_ev", "ev_odd", "ev_od"),
        ("A.«times one»", "mul_one'", "mul_one"),
        ("A.opened", "le_successor", "le_succ"),
        ("stream", "4\n  · omega", "4 := by\n    omega"),
        ("unindented", "cases h with\n| intro a b c", "  cases h with\n  | intro a b"),
        ("last", "rw [h", "rw [h]"),
    ],
)
def test_the_change_is_the_least_one(report, name, old, new):
    before = declared(BROKEN)[name]
    assert old in before and declared(report.text)[name] == before.replace(old, new)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        (
            "several",
            "  constructor\n  · rw [first]\n  · calc double n = 2 * n := by rw [double_eq_",
        ),
        ("missing_arm", "Nat.one_ne_zero -- the base\n  | Tree.branch _ _ =>"),
        ("missing_field", "n := 2 -- the least prime\n  is_pos := by "),
        ("missing_case", "| zero => exact .inl rfl\n  | succ"),
        ("term_match", "| 0 => Or.inl rfl\n  | Nat.succ _ =>"),
        ("unfocused", "\n  exact Nat.ne_of_lt h"),
        ("bridge", "\n  apply h\n  apply h -- again\n  exact z"),
        ("addMon", "op := (· + ·)\n  comm a b := by simp [Nat.add_comm]\n  assoc := Nat.add_assoc"),
        ("euclid", "else euclid b (a % b)\ntermination_by b\ndecreasing_by"),
        ("pick", "xs[0]'("),
        ("helped", ":= aux a\nwhere aux (b : Nat) : b + 0 = b :="),
    ],
)
def test_the_good_steps_and_the_data_stay(report, name, kept):
    assert kept in declared(report.text)[name]


def test_only_what_cannot_be_mended_is_left(report, prover):
    statuses = {result.name: result.status for result in report.results if not result._edit}
    assert statuses == UNMENDED | {"example": "refuted"}
    assert [(error.line, error.message) for error in report.errors] == [
        (BROKEN[: BROKEN.index("#check")].count("\n") + 1, "Unknown identifier `nothing`")
    ]
    with prover.open(Source(report.text, "Mended.lean")) as file:
        assert sum(bool(command.errors) for command in file.document.commands()) == 6


def test_statements_comments_and_sorries_stay(report):
    old, new = declared(BROKEN), declared(report.text)
    assert {name: split_proof(text)[0] for name, text in old.items()} == {
        name: split_proof(text)[0] for name, text in new.items()
    }
    assert all(old[name] == new[name] for name in [*UNMENDED, "double_eq_twice", "untouched"])
    assert keeps_comments(BROKEN, report.text) and "fail" not in report.text
    assert report.text.count("sorry") == BROKEN.count("sorry")


def test_rows_say_what_happened(report):
    rows = {result.name: result for result in report.results}
    assert "untouched" not in rows and "double_eq_twice" not in rows
    assert rows["instAddEven"].status == rows["builds_on"].status == "proved"
    assert (rows["field"].original, rows["field"].proof) == ("h.symmetric", "h.symm")
    assert BROKEN.split("\n")[rows["field"].line - 1][rows["field"].column :] == "symmetric"
    assert (rows["has_sorry"].status, rows["has_sorry"].assumptions) == ("conditional", ("sorry",))
    assert rows["false_now"].counterexample and rows["false_now"].missing_hypothesis == "b ≤ a"
    assert rows["bad_data"].message.startswith("Type mismatch")


def test_a_mend_brings_in_no_sorry_and_no_variable(hasty_prover):
    text = """opaque P : Nat → Prop
theorem open_problem : P 0 := sorry
theorem cites : P 0 ∧ True := ⟨open_problem, trivia⟩
theorem would_cite : P 0 := by simp
variable (h : P 1)
theorem needs : P 1 := by exact h
"""
    report = hasty_prover.with_settings(timeout=2).repair_text(text)
    cites, would_cite, needs = report.results
    assert (cites.status, cites.assumptions) == ("conditional", ("open_problem",))
    assert would_cite.status in ("conditional", "unproved") and needs.status == "unproved"
    assert "Unknown identifier `h`" in needs.message
    assert report.text == text.replace("trivia", "trivial")


TWO = "theorem α₁ (a : Nat) : a ≤ a := by\n  exact Nat.le_reflexive a -- ≤\n" + (
    "theorem α₂ : 1 ≤ 1 := by\n  dsimp\n  exact α₁ 1"
)


def test_line_ends_stay_and_a_selection_is_kept_to(prover):
    source = Source(TWO.replace("\n", "\r\n"), "Two.lean")
    report = prover.report(source, only=Selection(lines=frozenset({2})), job="repair")
    assert report.text == source.raw.replace("le_reflexive", "le_refl") and not report.errors


def test_a_mend_outlives_the_worker(prover):
    source = Source(TWO, "Two.lean")
    with prover.open(source) as file:
        events = repair(file)
        first = next(events)
        os.kill(file.document.worker.pid, signal.SIGTERM)
        report = Report(source, [first, *events])
    assert [result.status for result in report.results] == ["proved", "proved"]


def test_it_needs_the_worker(monkeypatch):
    monkeypatch.setenv("MATHESIS_WORKER", "off")
    with Prover() as prover, pytest.raises(MathesisError, match="needs the Lean worker"):
        prover.repair_text(TWO)


def test_a_statement_in_an_old_notation_is_kept_and_shown_in_todays(prover):
    text = "theorem old :\n    (λ n, n + 1) 1 = 2 := by\n  rfl\n"
    report = prover.repair_text(text)
    (row,) = report.results
    assert row.status == "error" and report.text == text
    assert row.message.endswith("; Lean accepts the statement with `(fun n => n + 1) 1 = 2`")
