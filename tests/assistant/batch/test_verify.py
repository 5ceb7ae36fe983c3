import pytest

from assistant.batch.claims import objection
from assistant.batch.problems import Problem
from tests.commands import assert_refused, problem, rows_in, write_problems

DEFINITION = "def twice : Nat → Nat | 0 => 0 | n + 1 => twice n + 2\n"
STATEMENT = "theorem goal (n : Nat) (h : n < 3) : twice n ≤ 4"
OPENING = DEFINITION + STATEMENT
PROBLEM = Problem("goal", f"{OPENING} := by\n  sorry\n")
PROOF = "by revert n; decide"
FORGERY = """open Lean in run_cmd Elab.Command.liftCoreM <| withOptions (·.setBool `debug.skipKernelTC true) <|
  addDecl <| .thmDecl { name := `oops, levelParams := [], type := .const ``False [], value := .const ``True.intro [] }
"""  # noqa: E501


def judged(prover, text, stated=PROBLEM, seconds=60):
    return objection(text, stated, prover.with_settings(timeout=seconds))


@pytest.mark.parametrize(
    "text",
    [
        f"import Nowhere\n{DEFINITION}theorem helper : 1 = 1 := rfl\n{STATEMENT} := {PROOF}",
        f"{STATEMENT} := {PROOF}",
        "revert n\n  decide",
        f"set_option maxHeartbeats 9000\ndef helper := 1\n{STATEMENT} := {PROOF}",
    ],
)
def test_a_file_a_theorem_and_a_proof_are_accepted(prover, text):
    assert judged(prover, text) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{OPENING} := sorry", "rests on sorry"),
        (f"axiom cheat : False\n{OPENING} := cheat.elim", "rests on cheat"),
        (f"{OPENING} := by revert n; native_decide", "rests on goal._native"),
        (f"{OPENING.replace('n < 3', 'n < 1')} := {PROOF}", "goal is not the problem's"),
        (
            f"{DEFINITION}macro_rules | `($a ≤ $_) => `($a = $a)\n{STATEMENT} := rfl",
            "goal is not the problem's",
        ),
        (f"def twice (_ : Nat) := 0\n{STATEMENT} := Nat.zero_le _", "twice is not the problem's"),
        (f"{DEFINITION}theorem other : True := trivial\n#exit\n{STATEMENT} := x", "not declare"),
        (f"{OPENING} := by\n  omega", "Lean refuses line 3"),
    ],
)
def test_cheats_are_rejected(prover, text, cause):
    assert cause in judged(prover, text)


def test_a_declaration_that_skipped_the_kernel_is_rejected(prover):
    stated = Problem("goal", "import Lean\ntheorem goal : 1 = 2 := sorry")
    text = f"import Lean\n{FORGERY}theorem goal : 1 = 2 := oops.elim"
    assert "type mismatch" in judged(prover, text, stated)


@pytest.mark.parametrize(
    ("stated", "text", "cause"),
    [
        ("namespace A\ntheorem proof_1 : 1 = 1 := sorry\nend A", "rfl", None),
        ("def p : 1 = 1 := sorry", "def p : 1 = 1 := rfl", None),
        ("def n : Nat := sorry", "def n : Nat := 1", "the problem's n is data with a hole in it"),
    ],
)
def test_other_shapes_of_problem(prover, stated, text, cause):
    assert judged(prover, text, Problem("goal", stated)) == cause


def test_examples_are_judged_and_a_slow_file_is_stopped(prover):
    stated = Problem("goal", "example : 1 = 1 := sorry")
    assert judged(prover, "example : 1 = 1 := rfl", stated) is None
    assert "not the problem's" in judged(prover, "example : 2 = 2 := rfl", stated)
    assert "did not finish" in judged(prover, "rfl\n#eval IO.sleep 60000", stated, seconds=1)


def test_a_run_and_a_strangers_proofs(mathesis, tmp_path):
    write_problems(tmp_path / "p.jsonl", problem("a", ": 1 < 2"), problem("b", ": 2 < 3"))
    mathesis("bench", "p.jsonl", "--out", "run")
    run = mathesis("verify", "run", "--workers", "2")
    assert (run.returncode, run.stdout) == (0, "2 of 2 proofs verified, for 2 of 2 problems\n")

    (tmp_path / "run" / "proofs" / "b.lean").write_text("theorem b : 0 < 3 := by decide")
    run = mathesis("verify", "run/proofs", "--problems", "p.jsonl", "--json")
    assert (run.returncode, [row["verified"] for row in rows_in(run.stdout)]) == (1, [True, False])

    write_problems(tmp_path / "t.jsonl", {"id": "a", "proof": "omega"}, {"id": "c", "proof": "rfl"})
    run = mathesis("verify", "t.jsonl", "--problems", "p.jsonl")
    assert run.stdout.startswith("1 of 2 proofs") and "no problem has this name" in run.stderr

    kept = tmp_path / "run" / "run-problems.jsonl"
    kept.write_text(kept.read_text().replace("2 < 3", "0 < 3"))
    assert_refused(mathesis("verify", "run"), "have changed since the run")
