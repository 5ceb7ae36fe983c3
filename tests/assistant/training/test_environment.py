"""The Gymnasium environment, and what its rewards do not pay for."""

import contextlib
import json
import os
import random
import signal

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

from assistant.training.reinforcement import cancellation  # noqa: E402
from assistant.training.reinforcement.environment import (  # noqa: E402
    DENSE,
    SPARSE,
    ProofEnv,
    vectorised,
)
from assistant.training.reinforcement.families import Problem  # noqa: E402
from assistant.training.reinforcement.games import Derivations, Rules, Tactics  # noqa: E402
from lean_bridge.errors import MathesisError  # noqa: E402

COST = DENSE.step_cost
CLAIM = "a * b + 2 * c * d ≤ a * a + b * b + c * c + d * d"
SUM_OF_SQUARES = f"example (a b c d : Int) (h : a * b ≤ c) : {CLAIM} := by\n  sorry\n"
SQUARE = "have := Int.sq_nonneg (c - d)"
TACTICS = {
    "square": SQUARE,
    "forget": "clear this",
    "scaled square": "have := Int.mul_nonneg (by decide : (0 : Int) ≤ 1000) this",
    "scaled goal": "refine Int.le_of_mul_le_mul_left (a := 1000) ?_ (by decide)",
    "sorry": "sorry",
    "assume": f"have : {CLAIM} := sorry",
    "claim": f"have : {CLAIM} := ?_",
    "suffices": f"suffices {CLAIM} from this",
    "axiom": "have : 2 ≤ 3 := by native_decide",
    "weaken": "refine Int.le_trans (b := a * b + 2 * c * d) (Int.le_refl _) ?_",
}


def problem(statement, steps=20, header=""):
    return Problem(f"{header}example {statement} := by\n  sorry\n", steps)


@pytest.fixture(scope="module")
def cheat():
    """Plays named tactics from the start, and gives each reward and the last `info`."""
    game = Tactics([Problem(SUM_OF_SQUARES, 40)], list(TACTICS.values()))
    with contextlib.closing(ProofEnv(game, undo=True)) as env:

        def play(*names):
            env.reset()
            steps = [env.step(["undo", *TACTICS].index(name)) for name in names]
            return [step[1] for step in steps], steps[-1][4]

        yield play


@pytest.mark.parametrize("back", ["undo", "forget"])
def test_a_cycle_earns_nothing(cheat, back):
    rewards, _ = cheat(*["square", back] * 3)
    assert rewards[0] > 0.2
    assert sum(rewards) == pytest.approx(-6 * COST)
    assert sum(reward * 0.95**at for at, reward in enumerate(rewards)) < 0


def test_rescaling_earns_nothing(cheat):
    (gain, *others), info = cheat("square", "square", "scaled square", "scaled goal")
    assert others == pytest.approx([-COST] * 3) and not info["error"]
    assert cheat("scaled goal", "square")[0] == pytest.approx([-COST, gain])


@pytest.mark.parametrize("name", ["sorry", "assume", "axiom", "claim", "suffices", "weaken"])
def test_assuming_the_goal_earns_nothing(cheat, name):
    rewards, info = cheat(name)
    assert rewards == pytest.approx([-COST]) and not info["is_success"]
    assert info["error"] == (name in ("sorry", "assume", "axiom"))


def test_zero_energy_is_no_success_unless_lean_accepts_the_proof():
    deceit = 'macro (priority := high) "grind" : tactic => `(tactic| sorry)\n'
    statement = "(a : Int) : 0 ≤ a * a + 1"
    for rewards, bonus in ((DENSE, 0.5), (SPARSE, 0.0)):
        with contextlib.closing(ProofEnv(rewards=rewards)) as env:
            for header, is_proved in (("", True), (deceit, False)):
                env.reset(options={"problem": problem(statement, header=header)})
                _, reward, has_ended, _, info = env.step(0)
                assert (has_ended, info["energy"], info["is_success"]) == (True, 0, is_proved)
                assert reward == pytest.approx(is_proved + bonus - COST)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    with contextlib.closing(gymnasium.make("Mathesis/Proof-v0", undo=True).unwrapped) as env:
        check_env(env)


def test_a_masked_action_is_an_error_and_the_limit_cuts_the_episode():
    game = Derivations([problem("(a b : Int) : 2 * a * b ≤ a * a + b * b", steps=3)])
    with contextlib.closing(ProofEnv(game)) as env:
        seen, first = env.reset()
        assert seen["action_mask"].sum() == len(seen["tokens"]) == 4
        *_, info = env.step(4)
        assert info["error"] and info["key"] == first["key"]
        seen, *_ = env.step(0)
        assert seen["action_mask"].sum() == 3  # A fact is offered once.
        assert env.step(0)[2:4] == (False, True)
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
        for text, cause in (("example : oops 1 := by sorry", "error"), ("def one := 1", "sorry")):
            with pytest.raises(MathesisError, match=cause):
                env.reset(options={"problem": Problem(text, 1)})


def wins_at_random(env, rng):
    seen, info = env.reset()
    while info["steps_left"]:
        seen, *_, info = env.step(rng.choice(np.flatnonzero(seen["action_mask"])))
    return info["is_success"]


def test_the_rules_prove_a_theorem_with_branches_and_a_kill_costs_one_episode():
    game = Rules([problem("(p q : Prop) : p ∨ q → q ∨ p")])
    with contextlib.closing(ProofEnv(game, undo=True, render_mode="ansi")) as env:
        env.reset()
        assert env.render().endswith("⊢ p ∨ q → q ∨ p")
        os.kill(env.tree.worker.pid, signal.SIGKILL)
        _, reward, has_ended, is_cut, info = env.step(1)
        assert (reward, has_ended, is_cut, info["crashed"]) == (0, False, True, True)
        assert any(wins_at_random(env, random.Random(seed)) for seed in range(10))
    game = Tactics(game.problems, ["intro _", "cases ‹_ ∨ _›", "exact .inr h", "exact .inl h"])
    with contextlib.closing(ProofEnv(game)) as env:
        env.reset()
        assert [env.step(action)[4]["is_success"] for action in range(4)] == [0, 0, 0, 1]


def test_a_crash_truncates_one_episode_of_several():
    tactics = ["run_tac (IO.Process.exit 1 : IO Unit)", "constructor", "trivial"]
    game = Tactics([problem(": True ∧ True", header="import Lean\n")], tactics)
    with contextlib.closing(vectorised(2, game=game)) as envs:
        envs.reset(seed=0)
        _, _, ended, cut, infos = envs.step(np.array([0, 1]))
        assert (list(ended), list(cut), list(infos["crashed"])) == ([0, 0], [1, 0], [1, 0])
        envs.step(np.array([2, 2]))  # The first is reset.
        seen, _, ended, _, infos = envs.step(np.array([2, 2]))
        assert list(ended) == list(infos["is_success"]) == [True, True]
        assert seen["action_mask"].shape == (2, 3)


def test_the_q_table_undoes_for_ever_until_that_costs(tmp_path, goal_in):
    results = cancellation.experiment(tmp_path, 8, range(2))
    for kind, agents in results.items():
        for first, *_, last in agents:
            if kind.undo_cost:
                assert last.proof and last.attempts < first.attempts / 2
            elif not kind.random_ties:
                assert last.proof is None and last.undos > 0.9 * last.attempts
    history, graph = (
        sum(agent[-1].rows for agent in results[cancellation.AgentKind(0, True, by_history)])
        for by_history in (True, False)
    )
    assert graph < history
    assert (tmp_path / "attempts.svg").read_text().count('id="curve-') == 6
    assert len(json.loads((tmp_path / "episodes.json").read_bytes())["kinds"]) == 6
    written = (tmp_path / "Cancellation.lean").read_text(encoding="utf-8")
    assert goal_in(f"{written}example : True := by\n  have := @cancellation\n  sorry\n")
    assert cancellation.summary(results).count("\n") == 7
