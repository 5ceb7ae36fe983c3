import subprocess

import pytest

from assistant import Proposer, Prover
from assistant.proposer.replies import tactics_in

# Search has no way to guess the witness.
SECRET = """opaque P : Nat → Prop
theorem goal (q : Prop) (hq : q) (h : ∀ n, n * n = 1522756 → P (n % 1000)) : q ∧ P 234 := by
  sorry
"""
KEY = "exact h 1234 rfl"


@pytest.fixture(scope="module")
def repairer(listener):
    with Prover(timeout=6, srk="off", proposer=Proposer(listener.url, "m", "proofs", None, 1)) as p:
        yield p


@pytest.mark.parametrize(
    "reply",
    [
        "have h : p := by\n  simp\nexact h",
        "  have h : p := by\n    simp\n  exact h\n```\nThat proves it with\n```\nsimp\n```",
        "have h : p := by\n    simp -- easy\n  exact h",
        "by\n  have h : p := by\n    simp\n  exact h",
        "<think>```lean\nno\n```</think>So:\n```lean4\nimport Std\ntheorem t (a := 1) : p := by\n"
        "  /- first -/\n  have h : p := by\n    simp\n  exact <a>h</a>\n#print axioms t\n```",
        "\n  have h : p := by\n    simp\n  exact h\n\ntheorem next_one : q := by\n  omega",
    ],
)
def test_tactics_are_found_in_any_wrapping(reply):
    assert tactics_in(reply) == "have h : p := by\n  simp\nexact h"


def test_only_harmless_syntax_passes(goal_in):
    state = goal_in("import Lean\nexample (n : Nat) : n = n := by sorry")
    harmless = [
        'have h : "run_tac" = "run_tac" := rfl',
        "simp +arith (maxSteps := 10) only [Nat.add_comm] at *",
        "induction n with\n| zero => decide\n| succ k ih => first | omega | exact (fun x => x) rfl",
    ]
    harmful = [
        'run_tac IO.FS.writeFile "x" ""',
        "exact by_elab pure (Lean.mkConst `x)",
        "native_decide",
        "decide +native",
        "decide (native := true)",
        "decide +native.«_@»._hyg",
        "bv_decide",
        "simp (maxSteps := unsafe unsafeBaseIO (pure 1))",
        "simp (config := { maxSteps := 1 })",
        "simp (maxSteps := id 1)",
        "set_option debug.skipKernelTC true in rfl",
        'exact include_str "x"',
        "exact sorryAx _ false",
        "exact Lean.ofReduceBool _ _ rfl",
        "all_goals sorry",
        "rfl\naxiom cheat : False",
        "rfl\n#eval 1",
        "let rec loop : False := loop",
    ]
    assert state.vet(harmless) == [None] * len(harmless)
    assert [
        text for text, fault in zip(harmful, state.vet(harmful), strict=True) if not fault
    ] == []


def test_a_proposed_step_does_what_search_cannot(server):
    with Prover(timeout=2, srk="off") as prover:
        assert not prover.prove_text(SECRET).all_proved
    server.replies = [KEY]
    with Prover(srk="off", proposer=Proposer(server.url, "m", template="{goal} {x}")) as prover:
        assert KEY in prover.prove_text(SECRET).text
    prompt = server.requests[0][2]["messages"][0]["content"]
    assert prompt.startswith("q : Prop\n") and prompt.endswith("P 234 {x}")


@pytest.mark.parametrize(
    "proof",
    [
        f"constructor\n· exact hq\n· {KEY}",
        f"constructor\n· exact no_such_lemma\n· {KEY}",
        f"constructor\nsorry\n{KEY}",
        f"have wrong : 1 = 2 := by simp\nhave key : P 234 := by\n  rw [nothing]\n  {KEY}\nlinarith",
        f"have key : P 234 := by\n  {KEY}\nexact ⟨hq, (key\ndone",
        f"exact ⟨by native_decide, by {KEY}⟩",
        f"refine ⟨hq, ?_⟩\ncases hq' : 0 with\n| zero =>\n  {KEY}\n| succ k => exact?",
        f"have first : q := oops\nexact ⟨first, by {KEY}⟩",
        f"oops\n{KEY}",
        f"{KEY}\n" + "try skip\n" * 400,
    ],
)
def test_the_good_part_of_a_proof_is_kept(server, repairer, toolchain, proof):
    server.replies = [proof]
    report = repairer.prove_text(SECRET)
    assert report.all_proved and "1234" in report.text and "_hole" not in report.text
    lean = [toolchain.program("lean"), "--stdin"]
    assert subprocess.check_output(lean, input=report.text.encode()) == b""


def test_proposed_code_never_runs(server, repairer, tmp_path):
    mark = tmp_path / "mark"
    code = f'run_tac IO.FS.writeFile "{mark}" ""'
    server.replies = [f"{code}\nconstructor\n· {code}\n· have a : True := by {code}\n  {KEY}"]
    assert repairer.prove_text("import Lean\n" + SECRET).all_proved and not mark.exists()


def test_an_easy_goal_never_waits_for_the_model(server, repairer):
    assert repairer.prove_text("example : 1 = 1 := sorry").all_proved and not server.requests
