import pytest

from lean_bridge.text.metaprograms import is_mended, kernel_objection, own_metaprogram

STATEMENT = "theorem goal : 1 = 1 :="
PROBLEM = f"import Lean\n{STATEMENT} sorry\n"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ('elab "done!" : tactic => pure ()', "elab"),
        ("local elab_rules : tactic | `(tactic| rfl) => pure ()", "elab_rules"),
        ("open Lean in run_cmd pure ()", "run_cmd"),
        ("example : True := by\n  run_tac pure ()\n  trivial", "run_tac"),
        ("#eval! 1", "#eval"),
        ("def a : Nat := (by_elab pure default)", "by_elab"),
        ("dsimproc_decl p (1 + _) := fun _ => pure .continue", "simproc_decl"),
        ('macro "m" : term => pure default', "macro"),
        ('macro "m" : term => do\n  let x := 1\n  `(1)', "macro"),
        ('macro "m" : term => `($(make 1))', "macro"),
        ('macro "m" : term => `(1) >>= change', "macro"),
        ("macro_rules\n  | `(a) => `(b)\n  | `(c) => make", "macro_rules"),
        ('macro "m" : tactic => `(tactic| run_tac pure ())', "run_tac"),
        ("@[simp, local term_elab foo] def f := g", "term_elab"),
        ("attribute [tactic foo] f", "tactic"),
        ("@[norm_num _ + _] def f := g", "norm_num"),
        ('@[extern "c"] def f := 1', "extern"),
        ("@[implemented_by g] def f := 1", "implemented_by"),
        ("unsafe def f := 1", "unsafe"),
        ("def f := unsafe g", "unsafe"),
        ("@[aesop safe] def f : TacticM Unit := g", "TacticM"),
        ("set_option doc.verso true", "doc.verso"),
        ('def s := s!"a {by_elab pure default} b"', "by_elab"),
        ('def s := s!"{f "a" (by_elab g)}"', "by_elab"),
        ("def c := '\"'\nrun_cmd g\ndef d := '\"'", "run_cmd"),
        ('def s := r"\\"\nrun_cmd g\ndef t := ""', "run_cmd"),
        ("def «/-» := 1\nrun_cmd g\n-- -/", "run_cmd"),
        ("def T := {x : Int //-x < 0}\nrun_cmd g\n-- -/", "run_cmd"),
        ('notation "a--" => id\ndef x := a-- (by_elab g)', "by_elab"),
        ("def x := f 1by_elab g", "by_elab"),
    ],
)
def test_code_is_found(text, word):
    assert own_metaprogram(f"{text}\n{STATEMENT} rfl", PROBLEM)[1] == word


@pytest.mark.parametrize(
    "text",
    [
        "import Lean.Elab.Tactic\nopen Lean",
        "-- run_cmd\n/- elab /- #eval -/ unsafe -/\n/-- by_elab -/ def x := 1",
        'def s := "run_cmd \\" #eval"\ndef t := r#"elab " unsafe"#\ndef u := s!"elab {s} unsafe"',
        "def c := '\"'\n-- run_cmd",
        'notation "one" => 1\ninfixl:65 " +++ " => Nat.add\n-- elab',
        'macro "finish" : tactic => `(tactic| first | rfl | (intro x; cases x with | _ => rfl))',
        "macro_rules\n  | `(a $x) => `(b $x)\n  | `(c) => `(fun x => x)",
        "@[simp, ext, grind =] theorem is_unsafe (h_elab : p) (init : q) : p := h_elab",
        "@[aesop unsafe 50% apply] theorem t : p := by aesop (add unsafe apply h)",
        "example : p := by simp (discharger := omega) [Lean.Omega.Int.add_congr, s.initialize]",
        "#check 1\n#print axioms t\n#guard 1 < 2",
    ],
)
def test_ordinary_lean_is_not_code(text):
    assert own_metaprogram(f"{text}\n{STATEMENT} rfl", PROBLEM) is None


def test_only_code_beyond_the_problems_counts():
    stated = 'elab "say" : tactic => do\n  Lean.logInfo "a"\n\n'
    problem = f"{stated}{STATEMENT} by\n  run_tac pure ()\n  sorry"
    claim = (
        f"-- mine\n{stated}theorem helper : True := trivial\n{problem[len(stated) : -5]}say; rfl"
    )
    assert own_metaprogram(claim, problem) is None
    assert own_metaprogram(claim.replace('"a"', '"b"'), problem) == (2, "elab")
    assert own_metaprogram(claim.replace('"a"\n', '"a"\n  more\n'), problem) == (2, "elab")
    assert own_metaprogram(f"{claim}\n#eval 1", problem) == (9, "#eval")


def test_a_release_is_affected_unless_it_is_known_to_be_mended():
    mended = ["4.33.1", "4.34.0", "4.35.0-rc1", "4.36.0-nightly-2026-10-01", "5.0.0"]
    affected = ["4.9.0", "4.32.2", "4.33.0", "4.34.0-rc1", "4.35.0-nightly-2026-08-12", "unknown"]
    assert [version for version in mended + affected if is_mended(version)] == mended
    assert "Lean 4.33.0" in kernel_objection("#eval 1", PROBLEM, "4.33.0")
    assert kernel_objection("#eval 1", PROBLEM, "4.33.1") is None
