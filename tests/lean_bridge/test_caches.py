"""What one tactic or one run has learnt serves the next, and never misleads it."""

import contextlib
import shutil

import pytest

from lean_bridge.errors import MathesisError
from lean_bridge.projects import project as projects
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool

COUNT = """import Lean
open Lean Elab Tactic
elab "count" : tactic => do
  let found := (← getThe Meta.State).cache.synthInstance.toList
  throwError "{found.length}"
"""


def test_instances_that_a_failed_tactic_found_are_there_for_its_siblings(goal_in):
    root = goal_in(COUNT + "example (p q : Prop) : p ∧ q := by sorry")
    left, right = root.run(Attempt(tactic="constructor")).states
    before = int(right.run(Attempt(tactic="count", explain=True)).message)
    left.run(Attempt(tactic="have : Inhabited (Array Int) := inferInstance; fail"))
    assert int(right.run(Attempt(tactic="count", explain=True)).message) > before


def test_variables_of_different_branches_are_not_confused(goal_in):
    root = goal_in("example : (∀ n : Nat, n = n) ∧ (∀ s : String, s = s) := by sorry")
    for branch, proof in zip(
        root.run(Attempt(tactic="constructor")).states, ("Nat.succ", "String.length"), strict=True
    ):
        tactic = f"intro x; have := congrArg {proof} (Eq.refl (id x)); exact Eq.refl x"
        assert branch.run(Attempt(tactic=tactic, certify=True)).states == ()


def test_an_instance_from_classical_does_not_outlive_it(goal_in):
    root = goal_in("example (p : Prop) : True := by sorry")
    needs = "have : Decidable p := inferInstance"
    assert isinstance(root.run(Attempt(tactic=f"classical\n  {needs}\n  fail")), Failure)
    assert root.run(Attempt(tactic=f"classical\n  {needs}\n  trivial")).states == ()
    assert isinstance(root.run(Attempt(tactic=needs)), Failure)


def test_a_new_run_asks_lake_only_after_a_change(orchard, tmp_path, monkeypatch):
    folder = shutil.copytree(orchard, tmp_path / "orchard")
    asked, run_lake = [], projects._run_lake
    monkeypatch.setattr(
        projects, "_run_lake", lambda *a, **k: (asked.append(a[2]), run_lake(*a, **k))[1]
    )

    def questions_of_a_new_run():
        asked.clear()
        projects._search_paths.clear()
        projects._imported_files.cache_clear()
        with contextlib.closing(Pool(folder)) as pool:
            pool.setups.of(Source("import Orchard.Roots\n", "Work.lean"), print)
        return list(asked)

    assert questions_of_a_new_run() == ["env", "setup-file"]
    assert questions_of_a_new_run() == []
    with (folder / "Orchard" / "Roots.lean").open("a") as file:
        file.write("\ndef added := 1\n")
    with pytest.raises(MathesisError, match="not built"):
        questions_of_a_new_run()
