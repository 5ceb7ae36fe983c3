import subprocess

import pytest

from assistant import MathesisError, Prover, Status
from lean_bridge.text.source import Edit

both_drivers = pytest.mark.usefixtures("both_drivers")

PLACES = """namespace Places
section
variable (a b : Nat) (h : a < b)
include h
theorem in_section : a ≤ b := by -- why it holds
  sorry -- a trailing comment
end

def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2

private theorem term_hole (p q : Prop) (h : p ∧ q) : q ∧ p := sorry

theorem in_calc (a b : Nat) (h : a ≤ b) : a + a ≤ 2 * b :=
  calc a + a = 2 * a := sorry
    _ ≤ 2 * b := by sorry

theorem in_have (n : Nat) : n < 2 * n + 1 := by
  have step : n ≤ 2 * n := sorry
  have other : ∃ k, n < k ∧ k < n + 2 := by sorry
  omega

theorem in_where (n : Nat) : n ≤ n + 2 := Nat.le_trans (helper n) sorry
where helper (n : Nat) : n ≤ n + 1 := by sorry

structure Ordered where
  low : Nat
  high : Nat
  ok : low ≤ high

def fields (n : Nat) : Ordered where
  low := n
  high := n * 2
  ok := sorry

def inline (n : Nat) : Ordered := { low := n, ok := by sorry, high := n + 3 }

theorem on_each_goal (p : Prop) (hp : p) (n : Nat) : p ∧ n < n + 1 := by
  constructor <;> sorry

theorem among_goals (n : Nat) : (∃ k, k = n + 1 ∧ n < k) ∧ True := by
  constructor
  sorry
  trivial

theorem inaccessible (f : Nat → Nat) : ∀ n, f n ≠ 0 → ∃ k, f n = k + 1 ∧ k < f n := by
  intros
  admit

theorem in_match : ∀ n : Nat, n ≤ n * n
  | 0 => sorry
  | _ + 1 => by sorry

theorem two_on_a_line (n : Nat) : n ≤ n + 1 ∧ n ≤ n + 2 := ⟨sorry, sorry⟩

def countdown (n : Nat) : Nat := if _h : n = 0 then 0 else countdown (n - 1)
termination_by n
decreasing_by sorry

macro "later" : tactic => `(tactic| sorry)
def text := "sorry" -- sorry
end Places
"""

SEVERAL_STEPS = "∀ y, ∃ x, g (f x) = y"
SURJECTIONS = "variable (f g : Nat → Nat) (hf : ∀ y, ∃ x, f x = y) (hg : ∀ y, ∃ x, g x = y)\n"


@pytest.fixture(scope="module")
def hasty_prover(driver_name):
    """The language server takes longer over each step."""
    with Prover(timeout=2 if driver_name == "worker" else 6) as prover:
        yield prover


def statuses(report):
    return [result.status for result in report.results]


@both_drivers
def test_holes_are_filled_wherever_they_stand(prover, lean_says):
    report = prover.prove_text(PLACES)
    assert [(r.name, r.message) for r in report.results if r.status is not Status.PROVED] == []
    assert len(report.results) == 18
    names = {result.name for result in report.results}
    assert {"Places.term_hole", "Places.in_where.helper", "Places.fields"} <= names
    assert lean_says(report.text) == ""
    kept = [line for line in PLACES.splitlines() if "sorry" not in line and "admit" not in line]
    assert [line for line in report.text.splitlines() if line in kept] == kept
    assert " -- a trailing comment\n" in report.text
    assert report.text.endswith('`(tactic| sorry)\ndef text := "sorry" -- sorry\nend Places\n')


@pytest.mark.parametrize(
    "frame",
    [
        "example : {} := sorry",
        "example : {} := by sorry",
        "example : {} := by\n    skip\n    sorry",
        "example : {} := by skip; sorry",
        "example : {} := id sorry",
        "example : ({0}) ∧ ({0}) := ⟨sorry, by sorry⟩",
        "example : ({0}) ∧ ({0}) := by\n  constructor\n  · sorry\n  case right => sorry",
        "example : True := by\n  have _k : {} := sorry\n  trivial",
    ],
)
def test_a_proof_of_several_lines_fits_its_place(prover, lean_says, frame):
    report = prover.prove_text(SURJECTIONS + frame.format(SEVERAL_STEPS) + "\n")
    assert set(statuses(report)) == {Status.PROVED}
    assert lean_says(report.text) == ""
    assert all(len(line) <= 100 and line == line.rstrip() for line in report.text.splitlines())


@both_drivers
def test_one_text_of_several_lines_serves_two_goals(prover, lean_says):
    frame = "example : ({0}) ∧ ({0}) := by\n  constructor <;> sorry\n"
    report = prover.prove_text(SURJECTIONS + frame.format(SEVERAL_STEPS))
    assert report.all_proved and lean_says(report.text) == ""


@both_drivers
def test_each_status(hasty_prover):
    report = hasty_prover.prove_text("""set_option autoImplicit false
def data : Nat := sorry
opaque P : Nat → Prop
theorem hard : P 1 := sorry
theorem leaning : P 1 ∨ P 2 := sorry
theorem misspelt : undefined = 1 := by sorry
theorem garbled : 1 + in 2 := by sorry
example : 1 = 1 := by first | rfl | sorry
def wrong : Nat := "one"
theorem fine : 1 < 2 := sorry
""")
    assert [(result.name, result.status.value) for result in report.results] == [
        ("data", "skipped"),
        ("hard", "unproved"),
        ("leaning", "conditional"),
        ("misspelt", "error"),
        ("garbled", "error"),
        ("example", "skipped"),
        ("fine", "proved"),
    ]
    assert report.results[2].assumptions == ("hard",)
    assert "undefined" in report.results[3].message
    assert [error.line for error in report.errors] == [6, 7, 9]
    assert report.text.count("sorry") == 6


@both_drivers
def test_a_hole_outside_its_declarations_own_term_is_audited_too(hole_in):
    above = "axiom wrong (n : Nat) : n * n = 2\ndef use (n : Nat) (_ : n * n = 2) := n\n"
    for declaration in (
        "partial def loop (n : Nat) : Nat := loop (use n sorry)",
        "structure Config where\n  n : Nat := use 3 sorry",
    ):
        document, hole = hole_in(f"{above}{declaration}\n")
        (verdict,) = document.check([Edit(hole.start, hole.stop, "(wrong _)")])
        assert verdict.objection or verdict.assumptions == ("wrong",)


@both_drivers
def test_unusual_text_neither_hides_a_hole_nor_makes_an_error(prover, lean_says):
    report = prover.prove_text("""def first : Nat := #[1, 2][0]'sorry
def raw := r"C:\\"
theorem after_raw : 1 < 2 := sorry
def text := "x"
structure Span where
  end' : Nat
def opening (s : Span) : Fin (s.end' + 1) := ⟨0, by
  open Nat in
  sorry⟩
set_option warningAsError true in
theorem strict (n : Nat) : n ≤ n + 3 := sorry
namespace My
inductive And (p q : Prop) : Prop | intro : p → q → And p q
private theorem «t 2» (n : Nat) : n ≤ n + 1 ∧ n ≤ n + 2 := ⟨sorry, by sorry⟩
""")
    assert (statuses(report), report.errors) == ([Status.PROVED] * 6, ())
    assert lean_says(report.text) == ""


@both_drivers
def test_search_goes_on_past_a_conditional_proof(prover):
    text = "@[simp] axiom cheap (n : Nat) : n % 2 < 2\nexample (n : Nat) : n % 2 < 2 := sorry"
    assert statuses(prover.prove_text(text)) == [Status.PROVED]


def test_conditional_proofs_are_written_only_on_request():
    text = "opaque P : Prop\naxiom given : P\nexample : P := sorry\n"
    with Prover(timeout=1, write_conditional=True) as prover:
        report = prover.prove_text(text)
    assert statuses(report) == [Status.CONDITIONAL] and not report.all_proved
    assert report.text.endswith("example : P := given\n")


@both_drivers
def test_later_holes_use_what_this_run_has_proved(prover):
    report = prover.prove_text("""def twice (n : Nat) := n + n
theorem twice_eq (n : Nat) : twice n = 2 * n := sorry
attribute [irreducible] twice
theorem again (n : Nat) : twice n = 2 * n := twice_eq n
example (n : Nat) : twice n = 2 * n := by
  have h := again n
  sorry
""")
    assert statuses(report) == [Status.PROVED, Status.PROVED]


@both_drivers
def test_an_error_in_the_same_proof_does_not_stop_a_hole(prover):
    text = "example (n : Nat) : n = 1 ∧ n ≤ n := by\n  constructor\n  · exact oops\n  · sorry\n"
    report = prover.prove_text(text)
    assert statuses(report) == [Status.PROVED] and len(report.errors) == 1
    assert not report.all_proved


@both_drivers
def test_holes_after_a_misplaced_import_are_still_found(prover):
    report = prover.prove_text("open Nat\nimport Std\nexample : 1 < 2 := sorry\n")
    assert statuses(report) == [Status.PROVED] and report.errors


@both_drivers
def test_a_proof_never_gives_a_definition_another_argument(hasty_prover, hole_in):
    text = "opaque P : Nat → Prop\nvariable (n : Nat) (h : P n)\n"
    text += "def first : {k // P k} := ⟨n, sorry⟩\n"
    assert statuses(hasty_prover.prove_text(text)) == [Status.UNPROVED]
    document, hole = hole_in(text)
    assert "adds an argument" in document.check([Edit(hole.start, hole.stop, "h")])[0].objection


def test_a_declaration_with_many_holes(prover):
    steps = "".join(f"  have _h{i} : n ≤ n + {i} := sorry\n" for i in range(1, 40))
    report = prover.prove_text(f"example (n : Nat) : True := by\n{steps}  trivial\n")
    assert statuses(report) == [Status.PROVED] * 39
    assert [result.line for result in report.results] == list(range(2, 41))


def test_the_portfolio_tries_single_tactics_only():
    text = (
        f"example (n : Nat) : n < n + 1 := sorry\n{SURJECTIONS}example : {SEVERAL_STEPS} := sorry"
    )
    with Prover(search="portfolio") as prover:
        assert statuses(prover.prove_text(text)) == [Status.PROVED, Status.UNPROVED]


def test_a_goal_that_needs_lemmas_from_the_library():
    text = "example (a b : Nat) : Nat.gcd a b * Nat.gcd a b ∣ a * b := sorry"
    with Prover(timeout=120) as prover:  # Enough for a busy machine.
        assert "Nat.mul_dvd_mul" in prover.prove_text(text).results[0].proof


def test_writing_keeps_the_line_ends_the_mode_and_the_link(prover, tmp_path):
    real, link = tmp_path / "Real.lean", tmp_path / "Link.lean"
    text = f"-- 𝓝 é\n{SURJECTIONS}example : {SEVERAL_STEPS} := by sorry\n"
    real.write_bytes(text.replace("\n", "\r\n").encode())
    real.chmod(0o640)
    link.symlink_to(real)
    prover.prove_file(link).write()
    written = real.read_bytes().decode()
    assert written.startswith("-- 𝓝 é\r\n") and "sorry" not in written
    assert written.count("\n") == written.count("\r\n") > 3
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, real]


@both_drivers
def test_writing_refuses_a_file_that_changed_meanwhile(prover, tmp_path):
    file = tmp_path / "T.lean"
    file.write_text("example : True := sorry\n")
    report = prover.prove_file(file, on_result=lambda _: file.write_text("-- mine\n"))
    with pytest.raises(MathesisError, match="changed while"):
        report.write()
    assert file.read_text() == "-- mine\n"


def test_proofs_pass_mathlibs_linters(mathlib_prover, mathlib_project, toolchain, tmp_path):
    report = mathlib_prover.prove_text("""import Mathlib.Tactic.Linarith
import Mathlib.Data.Real.Basic
import Mathlib.Algebra.BigOperators.Intervals

/-! Goals of several steps. -/

example (a b : ℝ) : 2 * a * b ≤ a ^ 2 + b ^ 2 + 1 := by sorry

example (n : ℕ) : ∑ i ∈ Finset.range n, (2 * i + 3) = n * (n + 2) := by sorry

example (f : ℝ → ℝ) (h : ∀ ε > 0, ∃ n : ℕ, f n < ε) (ε : ℝ) (hε : 0 < ε) :
    (∃ n : ℕ, 2 * f n < ε) ∧ True := by
  constructor
  sorry
  trivial
""")
    assert statuses(report) == [Status.PROVED] * 3
    (tmp_path / "Out.lean").write_text(report.text)
    lean = ["lake", "env", "lean", "-Dlinter.mathlibStandardSet=true", tmp_path / "Out.lean"]
    run = subprocess.run(
        lean, cwd=mathlib_project, env=toolchain.environment(), capture_output=True
    )
    assert run.stdout.decode() == ""


@both_drivers
def test_a_private_theorem_that_an_option_makes_public_can_be_used_there(prover):
    option = "set_option backward.privateInPublic true in\n"
    report = prover.prove_text(
        f"module\n{option}private theorem small : 0 < 2 := sorry\n"
        f"{option}@[expose] public def first : Fin 2 := ⟨0, small⟩\n"
        "example : first.val < 2 := sorry\n"
    )
    assert not report.errors and report.all_proved


def test_a_nameless_instance_variable_is_kept_by_a_theorem_and_not_taken_by_a_definition():
    text = (
        "class Pos (f : Nat → Nat) : Prop where h : ∀ x, 0 < f x\n"
        "variable (f : Nat → Nat) [Pos f]\n"
        "theorem kept (x : Nat) : 0 < f x := sorry\n"
        "variable (g : Nat → Nat) [Pos g] [Inhabited Unit]\n"
        "def alone : Fin (g 0) := ⟨0, sorry⟩\n"
    )
    with Prover(timeout=6) as prover:
        report = prover.prove_text(text)
    assert [result.status == "proved" for result in report.results] == [True, False]
