import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from tests.commands import COMMAND, assert_refused, problem, rows_in, write_problems

EXAMPLES = Path(__file__).parents[2] / "examples"
EASY = "theorem easy (n : Nat) : n < n + 1 := by\n  sorry\n"
HARD = "opaque P : Nat → Prop\ntheorem hard (n : Nat) (h : P 0) : P n := by\n  sorry\n"


def test_the_examples_are_proved_and_the_diff_applies(mathesis, tmp_path):
    names = [shutil.copy(file, tmp_path) for file in EXAMPLES.glob("*.lean")]
    run = mathesis("prove", *(Path(name).name for name in names), "--timeout", "30")
    assert run.returncode == 0
    assert all("  sorry" in Path(name).read_text() for name in names)
    subprocess.run(["git", "apply", "-p0"], input=run.stdout, text=True, cwd=tmp_path, check=True)
    assert not any("sorry" in Path(name).read_text() for name in names)


def test_json_with_write_prints_only_rows(mathesis, tmp_path):
    file = tmp_path / "[red]a b.lean"
    file.write_text(f'#eval IO.println "noise"\nnamespace N\n{EASY}{HARD}')
    run = mathesis("prove", file.name, "--json", "--write", "--timeout", "0.5")
    easy, hard = rows_in(run.stdout)
    assert run.returncode == 1
    assert (easy["name"], easy["status"], easy["line"]) == ("N.easy", "proved", 4)
    assert (hard["status"], hard["proof"], hard["counterexample"]) == ("unproved", None, None)
    assert easy["file"] == file.name and file.name in run.stderr
    assert f"  {easy['proof']}\n" in file.read_text() and file.read_text().count("sorry") == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--timeout", "nan"], "timeout"), (["--project", "."], "not a Lake project")],
)
def test_bad_options(mathesis, tmp_path, flags, cause):
    (tmp_path / "Good.lean").write_text(EASY)
    assert_refused(mathesis("prove", "Good.lean", *flags), cause)


@pytest.mark.parametrize("command", [["prove", "T.lean"], ["bench", "p.jsonl", "--out", "run"]])
def test_ctrl_c_leaves_no_process(tmp_path, command):
    slow = "#eval IO.sleep 600000\n"
    (tmp_path / "T.lean").write_text(EASY + slow)
    rows = problem("a", ": True"), problem("b", ": True", header=slow)
    write_problems(tmp_path / "p.jsonl", *rows)
    with subprocess.Popen(COMMAND + command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        next(line for line in process.stderr if line.startswith(b"proved"))
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert children and not any(child.is_running() for child in children)


def test_help_imports_nothing_heavy():
    timed = [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"]
    run = subprocess.run(timed, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported and not imported & {"torch", "flint", "matplotlib", "numpy", "scipy"}


def test_doctor(mathesis):
    run = mathesis("doctor")
    assert run.returncode == 0 and "a sample goal was proved" in run.stdout
    assert_refused(mathesis("doctor", "--project", "nowhere"), "not a Lake project")


def test_graph_draws_the_chosen_goal_and_keeps_text_as_text(mathesis, tmp_path):
    (tmp_path / "T.lean").write_text(
        EASY + 'example (s : String) (h : s = "<b>&") : s ≠ "" := sorry'
    )
    svg = ElementTree.fromstring(mathesis("graph", "T.lean", "--line", "3").stdout)
    assert {"<b>&", "s", "h", "⊢", "≠", "String"} <= {element.text for element in svg}
    assert mathesis("graph", "T.lean", "--line", "3", "--out", "g.html").returncode == 0
    assert "<b>" not in (tmp_path / "g.html").read_text()
    assert_refused(mathesis("graph", "T.lean", "--line", "9"), "no sorry")
    assert_refused(mathesis("graph", "T.lean", "--out", "T.lean"), ".svg or .html")


def test_bench_writes_proofs_and_resumes(mathesis, tmp_path, toolchain):
    write_problems(
        tmp_path / "p.jsonl",
        problem("easy", "(n : Nat) : n < succ n := by\n", header="import Mathlib\nopen Nat\n"),
        problem("bare", f"/- no sorry -/ {'-' * 80}\n  : 1 + 1 = 2 -- clearly"),
        problem("misspelt", ": x = x := by sorry"),
        problem("hard", ": P := sorry", header="opaque P : Prop"),
    )
    (tmp_path / "imports.lean").write_text("-- enough\nimport Init\n")
    command = ["bench", "p.jsonl", "--out", "run", "--imports", "imports.lean", "--workers", "2"]
    run = mathesis(*command, "--timeout", "1")
    assert (run.returncode, run.stdout) == (0, "2 of 4 proved, 1 unproved, 1 error\n")
    proofs = sorted((tmp_path / "run" / "proofs").iterdir())
    assert [proof.name for proof in proofs] == ["bare.lean", "easy.lean"]
    for proof in proofs:
        assert subprocess.check_output([toolchain.program("lean"), proof]) == b""

    results = tmp_path / "run" / "results.jsonl"
    *whole, last = results.read_text().splitlines(keepends=True)
    results.write_text("".join(whole) + last[:20])
    assert mathesis(*command, "--timeout", "1").stdout == run.stdout
    assert results.read_text().startswith("".join(whole))
    assert {row["name"]: row["status"] for row in rows_in(results.read_text())} == {
        "easy": "proved",
        "bare": "proved",
        "misspelt": "error",
        "hard": "unproved",
    }
    assert len(rows_in(results.read_text())) == 4
    assert_refused(mathesis(*command, "--timeout", "2"), "other settings (timeout)")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "malformed problem"),
        ("[1]", "malformed problem"),
        ('{"name": "b"}', "malformed problem: formal_statement"),
        ('{"name": " ", "formal_statement": "x"}', "the name ' ' is blank"),
        ('{"name": "a", "formal_statement": "x"}', "the name 'a' is also on line 1"),
    ],
)
def test_a_malformed_row_is_named_by_its_line(mathesis, tmp_path, line, cause):
    (tmp_path / "p.jsonl").write_text(f"{json.dumps(problem('a', ': True'))}\n\n{line}\n")
    assert_refused(mathesis("bench", "p.jsonl", "--out", "run"), f"p.jsonl:3: {cause}")
    assert not (tmp_path / "run").exists()
