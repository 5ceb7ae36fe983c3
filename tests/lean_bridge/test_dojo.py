import os
import shutil
from pathlib import Path

import psutil
import pytest

from lean_bridge import Dojo, LocalRepo

# Importing lean_dojo makes this folder, and fails if another test process makes it meanwhile.
(Path.home() / ".cache" / "lean_dojo").mkdir(parents=True, exist_ok=True)
lean_dojo = pytest.importorskip("lean_dojo", reason="lean-dojo needs Python 3.12 or earlier")


@pytest.fixture
def dojo_for(orchard):
    def make(name, file="Orchard/Branches.lean", **options):
        return Dojo(lean_dojo.Theorem(LocalRepo(orchard), file, name), **options)

    return make


def test_a_search_written_for_leandojo_runs(dojo_for):
    tactics = ["constructor", "assumption", "obtain ⟨hp, hq⟩ := h"]
    with dojo_for("bullets") as (dojo, first):
        assert first == lean_dojo.TacticState("p q : Prop\nh : p ∧ q\n⊢ q ∧ p", 0)
        queue, seen = [first], {first}
        while not dojo.is_successful:
            state = queue.pop(0)
            results = [dojo.run_tac(state, tactic) for tactic in tactics]
            fresh = {r for r in results if isinstance(r, lean_dojo.TacticState)} - seen
            queue, seen = queue + sorted(fresh, key=lambda s: s.id), seen | fresh
        assert any(isinstance(result, lean_dojo.ProofFinished) for result in results)


def test_states_have_leandojos_goals_and_our_graphs(dojo_for):
    with dojo_for("chained") as (dojo, first):
        both = dojo.run_tac(first, "constructor")
        assert both.goals == lean_dojo.parse_goals(both.pp) and both.num_goals == 2
        sides = [[g[s].label for s in g.arguments(g.target)] for g in dojo.hypergraphs(both)]
        assert sides == [["a", "b"], ["b", "a"]]
        odd = dojo.run_tac(first, 'have : "⊢" = "⊢" := rfl')
        assert odd.num_goals == 1 and odd.goals[0].conclusion == "a ≤ b ∧ b ≤ a"
        assert isinstance(dojo.run_tac(both, "all_goals omega"), lean_dojo.ProofFinished)


def test_failures_are_told_apart(dojo_for):
    with dojo_for("Orchard.hidden", "Orchard/Roots.lean", timeout=1) as (dojo, state):
        for tactic in ("exact hidden n", "exact le_double n", "exact (", "rfl", "exact _"):
            assert isinstance(dojo.run_tac(state, tactic), lean_dojo.LeanError)
        assert dojo.run_tac(state, "sorry") == lean_dojo.ProofGivenUp()
        with pytest.raises(RuntimeError):
            dojo.run_tac(lean_dojo.ProofGivenUp(), "rfl")
        with pytest.raises(lean_dojo.DojoTacticTimeoutError):
            dojo.run_tac(state, "repeat (have := n; skip; clear this; sleep 50)")
        assert not dojo.is_successful
        done = dojo.run_tac(state, "unfold double\nomega")
        assert isinstance(done, lean_dojo.ProofFinished)


def test_a_lemma_above_keeps_the_proofs_in_its_statement(dojo_for):
    with dojo_for("indexed") as (dojo, state):
        assert dojo.entry.uid.endswith("indexed") and dojo.repo.name == "an orchard"
        state = dojo.run_tac(state, "conv => lhs; rw [first_of_two a a]")
        assert isinstance(dojo.run_tac(state, "rfl"), lean_dojo.ProofFinished)


def test_a_term_proof_and_additional_imports(dojo_for):
    extra = ["Orchard.Fallen"]
    with dojo_for("applied", additional_imports=extra) as (dojo, state):
        assert "this : a < a + 1" in dojo.run_tac(state, "have := fallen a").pp


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("absent", "Orchard/Roots.lean"),
        ("Orchard.double", "Orchard/Roots.lean"),
        ("fallen", "Orchard/Absent.lean"),
    ],
)
def test_what_is_no_theorem_is_an_init_error_and_leaves_no_process(dojo_for, name, file):
    before = set(psutil.Process().children())
    with pytest.raises(lean_dojo.DojoInitError), dojo_for(name, file):
        pass
    assert set(psutil.Process().children()) <= before


def test_a_files_worker_serves_its_next_theorem_in_any_order_and_then_goes(
    orchard, tmp_path, monkeypatch
):
    monkeypatch.setattr("lean_bridge.leandojo.dojo.KEPT_SECONDS", 2)
    project = shutil.copytree(orchard, tmp_path / "orchard")
    before = set(psutil.Process().children())

    def attempt(name, tactic):
        theorem = lean_dojo.Theorem(LocalRepo(project), "Orchard/Roots.lean", f"Orchard.{name}")
        with Dojo(theorem) as (dojo, state):
            result = dojo.run_tac(state, tactic)
        (worker,) = set(psutil.Process().children()) - before
        return isinstance(result, lean_dojo.ProofFinished), worker

    is_proved, worker = attempt("le_double", "exact hidden n")
    assert is_proved and attempt("hidden", "exact le_double n") == (False, worker)
    assert attempt("double_zero", "rfl") == (True, worker)
    file = project / "Orchard/Roots.lean"
    file.write_text(file.read_text().replace("n + n", "n + 1"))
    is_proved, worker = attempt("double_zero", "rfl")
    assert not is_proved and psutil.wait_procs([worker], timeout=10)[1] == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_starts_its_own_worker(dojo_for):
    with dojo_for("applied"):
        pass
    if (child := os.fork()) == 0:
        own = []
        try:
            with dojo_for("applied"):
                own = psutil.Process().children()
        finally:
            os._exit(0 if own else 1)
    assert os.waitpid(child, 0)[1] == 0
