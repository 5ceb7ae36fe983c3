"""`conjecture lemmas`, and helper lemmas inside `prove`."""

import subprocess

import pytest

from assistant import Prover
from assistant.conjecture.lemmas import conjecture_lemmas
from assistant.training.shards import example_of
from assistant.training.sources import sources_in
from lean_bridge.errors import MathesisError
from lean_bridge.text.source import Source
from tests.commands import assert_refused, rows_in

AMPLE = 600.0  # Each run ends long before, when it has no conjecture left.
TOTAL = "def total : List Nat → Nat\n  | [] => 0\n  | x :: xs => x + total xs\n"
TOTAL_FROM = f"""{TOTAL}
def totalFrom : List Nat → Nat → Nat
  | [], n => n
  | x :: xs, n => totalFrom xs (n + x)
"""
LEFT_OPEN = """module
namespace Garden
public section
universe u
variable {α : Type u} (unused : 0 < 1)
inductive Plant (α : Type u) | seed | fork (l : Plant α) (r : Plant α)
def Plant.flip : Plant α → Plant α | .seed => .seed | .fork l r => .fork r.flip l.flip
private def Plant.tips : Plant α → Nat | .seed => 1 | .fork l r => l.tips + r.tips
theorem Plant.flip_flip : True := trivial
"""


@pytest.fixture(scope="module")
def conjecture():
    notes = []

    def run(text, limit=3, out=None):
        rows = []
        notes.clear()
        conjecture_lemmas(prover, Source(text, "Test.lean"), rows.append, limit, out)
        return rows, notes

    with Prover(timeout=AMPLE, model="none", notify=notes.append) as prover:
        yield run


@pytest.fixture
def assert_compiles(toolchain):
    def check(*parts):
        command, text = [toolchain.program("lean"), "--stdin"], "\n\n".join(parts).encode()
        run = subprocess.run(command, input=text, env=toolchain.environment(), capture_output=True)
        assert (run.returncode, run.stdout.decode()) == (0, "")

    return check


def test_the_command_prints_rows_that_compile(mathesis, tmp_path, assert_compiles):
    (tmp_path / "Total.lean").write_bytes(TOTAL.replace("\n", "\r\n").encode())
    options = ["--json", "--limit", "2", "--model", "none", "--timeout", str(AMPLE)]
    run = mathesis("conjecture", "lemmas", "Total.lean", *options)
    rows = rows_in(run.stdout)
    assert run.returncode == 0
    assert {(row["name"], row["status"]) for row in rows} == {
        ("total_append", "proved"),
        ("total_reverse", "proved"),
    }
    assert_compiles(TOTAL, *(row["lean"] for row in rows))


def test_a_bad_timeout_is_refused(mathesis):
    assert_refused(mathesis("conjecture", "lemmas", "A.lean", "--timeout", "0"), "timeout")


def test_a_module_with_open_scopes_private_names_and_a_clash(conjecture, assert_compiles):
    rows, _ = conjecture(LEFT_OPEN)
    texts = {row.name: row.lean for row in rows if row.status == "proved"}
    assert texts["Garden.Plant.flip_flip_2"].startswith("theorem Plant.flip_flip_2 {α : Type _}")
    assert texts["Garden.Plant.tips_flip"].startswith("private theorem")
    assert_compiles(LEFT_OPEN, *texts.values())


def test_a_known_theorem_is_generalised_and_not_repeated(conjecture):
    theorems = (
        "theorem a (xs : List Nat) : total (xs ++ xs) = total xs + total xs := sorry\n"
        "theorem b (xs : List Nat) : total xs.reverse = total xs := sorry\n"
    )
    rows, _ = conjecture(TOTAL + theorems, limit=1)
    assert (rows[0].name, rows[0].origin) == ("total_append", "generalisation")
    assert "total_reverse" not in [row.name for row in rows]


def test_a_conjecture_that_search_cannot_settle_is_reported_unproved():
    text = "opaque f : Nat → Nat\ntheorem t (n : Nat) (h : f n = 1) : f n < 2 := by omega"
    rows = []
    with Prover(timeout=90, model="none") as prover:
        conjecture_lemmas(prover, Source(text, "Test.lean"), rows.append, 1, None)
    assert [(row.status, row.origin) for row in rows] == [("unproved", "generalisation")]
    assert rows[0].lean.endswith("f n < 2 := by\n  sorry")


def test_errors_are_reported_and_the_rest_is_explored(conjecture, tmp_path):
    rows, notes = conjecture(f'def bad : Nat := "x"\n{TOTAL}', limit=1, out=tmp_path)
    assert notes[0].startswith("Test.lean:1:")
    assert rows and all(row.status == "proved" for row in rows)
    (source,), _ = sources_in([tmp_path])
    lessons = [lesson for lesson in source.samples() if lesson.action]
    assert "induction" in [lesson.action.name.partition("_")[0] for lesson in lessons]
    assert all(example_of(lesson).labels.operator.size for lesson in lessons)


def test_a_file_without_definitions_gives_nothing(conjecture):
    rows, (note,) = conjecture("theorem t (n : Nat) : n + 0 = n := rfl")
    assert rows == [] and "no definition" in note


def test_a_file_that_cannot_be_appended_to_is_refused(conjecture):
    with pytest.raises(MathesisError, match="end of this file"):
        conjecture(f"{TOTAL}/- never closed")


def test_the_timeout_covers_reading_the_file():
    with Prover(timeout=1) as prover, pytest.raises(MathesisError, match="longer --timeout"):
        conjecture_lemmas(prover, Source("#eval IO.sleep 600000", "Test.lean"), print, 1, None)


def test_a_stuck_induction_gets_a_have(assert_compiles):
    text = f"{TOTAL_FROM}theorem t (xs : List Nat) : totalFrom xs 0 = total xs := by\n  sorry\n"
    with Prover(steps=80, model="none", srk="off", helpers=False) as prover:
        assert prover.prove_text(text).results[0].status == "unproved"
    with Prover(steps=80, model="none", srk="off") as prover:
        report = prover.prove_text(text)
    assert report.results[0].proof.startswith("have totalFrom_")
    assert_compiles(report.text)


def test_a_quantified_goal_gets_a_have_too(assert_compiles):
    text = f"{TOTAL_FROM}theorem t : ∀ xs, totalFrom xs 0 = total xs := by\n  sorry\n"
    with Prover(steps=80, model="none", srk="off") as prover:
        report = prover.prove_text(text)
    assert "have totalFrom_" in report.results[0].proof
    assert_compiles(report.text)


def test_easy_goals_and_those_without_recursion_get_no_helper(prover, hasty_prover, monkeypatch):
    monkeypatch.delattr("assistant.search.helpers.haves.prove_with_helpers")
    assert prover.prove_text(f"{TOTAL}example : total [] = 0 := sorry").all_proved
    hard = "def f (n : Nat) := n ^ 3\nexample (a b c : Nat) : f (a + 1) + f (b + 1) ≠ f c := sorry"
    assert hasty_prover.prove_text(hard).results[0].status == "unproved"
