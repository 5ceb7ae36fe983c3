"""The `mathesis` tactic, in a project that requires our Lake package."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SERVER = Path(sys.executable).with_name("mathesis-server")
LAKEFILE = """name = "user"
defaultTargets = ["User"]
[[require]]
name = "mathesis"
path = "mathesis"
[[lean_lib]]
name = "User"
"""
GOALS = """def total : Nat → Nat
  | 0 => 0
  | n + 1 => total n + (n + 1)
theorem gauss (n : Nat) : 2 * total n = n * (n + 1) := by
  mathesis 60
theorem squares (a b : Int) : 2 * a * b ≤ a ^ 2 + b ^ 2 := by mathesis 60
example (p q : Prop) : p ∧ q → q ∧ p := by
  intro
  constructor
  mathesis
  · mathesis
"""


@pytest.fixture(scope="module")
def messages(toolchain, build, tmp_path_factory):
    project = tmp_path_factory.mktemp("a user")
    workspace = Path(__file__).parents[2] / "lake-workspace"
    shutil.copytree(workspace, project / "mathesis", ignore=shutil.ignore_patterns(".lake"))
    ours = project / "mathesis" / "lakefile.toml"  # Optimising its C would take minutes.
    # The worker is built with Lean's old `do` elaborator, so this build tries the new one.
    settings = ours.read_text().replace("do.legacy = true", "do.legacy = false")
    ours.write_text(f'buildType = "debug"\n{settings}')
    (project / "lakefile.toml").write_text(LAKEFILE)
    (project / "User.lean").write_text("import MathesisTactic\n")
    build(project)

    def elaborate(text, server=SERVER):
        (project / "Goals.lean").write_text(text)
        command = [toolchain.program("lake"), "lean", "Goals.lean", "--", "--json"]
        environment = toolchain.environment() | {"MATHESIS_SERVER": os.fspath(server)}
        run = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
        found = (json.loads(line) for line in run.stdout.splitlines() if line.startswith("{"))
        return [(message["severity"], message["data"]) for message in found]

    return elaborate


def test_the_offered_proofs_work_without_mathesis(messages):
    offers = messages(f"module\nimport MathesisTactic\n{GOALS}")
    assert [severity for severity, _ in offers] == ["information"] * 4
    proofs = (text.partition("[apply] ")[2].replace("\n  ", "\n") for _, text in offers)
    assert messages(re.sub(r"mathesis( \d+)?", lambda _: next(proofs), GOALS)) == []


def test_a_goal_that_stays_open_is_an_error_with_its_cause(messages):
    goals = """import MathesisTactic
example (n : Nat) : n * n ≠ 9 := by mathesis
example (a b c : Nat) (h : 0 < a * b) : a ^ 5 + b ^ 5 ≠ c ^ 5 := by mathesis 1
example : Nat := by mathesis
"""
    causes = ["the goal is false: n = 3", "no proof was found in 1 s", "the goal is data"]
    for (severity, text), cause in zip(messages(goals), causes, strict=True):
        assert (severity, text[: len(cause)]) == ("error", cause)
    assert "MATHESIS_SERVER" in messages(goals, server="/nowhere")[0][1]


def test_our_lemmas_serve_leans_own_suggestions(messages):
    text = """import MathesisTactic
set_library_suggestions Mathesis.selector
opaque Tall : Nat → Prop
axiom tall_succ (n : Nat) (h : Tall n) : Tall (n + 1)
example (h : Tall 3) : Tall (3 + 1) := by
  fail_if_success grind
  grind +suggestions
"""
    assert messages(text) == []


def test_one_server_takes_goal_after_goal_and_is_replaced_if_it_dies(messages, tmp_path):
    starts, server = tmp_path / "starts", tmp_path / "server"
    server.write_text(f'#!/bin/sh\necho $$ >> "{starts}"\nexec "{SERVER}" "$@"\n')
    server.chmod(0o755)
    goal = "example (a b : Nat) (h : a < b) : a ≤ b := by mathesis\n"
    command = f'{{ cmd := "sh", args := #["-c", "kill $(cat {starts})"] }}'
    kill = f"#eval discard (IO.Process.run {command})\n"
    text = f"import MathesisTactic\nset_option Elab.async false\n{goal * 3}{kill}{goal}"
    assert [severity for severity, _ in messages(text, server)] == ["information"] * 4
    assert len(starts.read_text().split()) == 2
