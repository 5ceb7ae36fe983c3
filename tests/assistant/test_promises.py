"""Search is never worse than `grind` or `exact?`, and with `steps` it repeats."""

import json
import os
import subprocess
import sys

import pytest

from assistant import Prover
from assistant.budget import StepClock
from assistant.search.puct import Puct
from assistant.sources.proposal import Proposal
from lean_bridge.workers.state import State
from tests.assistant.test_search import Maze, each, tactics

TOTALS = """
def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs
"""


@pytest.mark.parametrize("winner", ["grind", "exact?"])
def test_a_pause_waits_for_the_assured_actions(winner):
    def policy(state, is_root):
        busy = [Proposal(f"busy {n}", 5, 0, 0.01, 1) for n in range(100)]
        grind = Proposal("grind", 1, 0, 0.1, 1.5, first=True, assured=3.3)
        return [*busy, grind, Proposal("exact?", 1, 0, 1, 3.3, assured=3.3)]

    moves = {f"busy {n}": None for n in range(100)} | {"grind": None, "exact?": None, winner: ""}
    maze = Maze({"r": moves}, dict.fromkeys(moves, 0.2) | {"grind": 3, "exact?": 3})
    assert tactics(Puct(maze, policy, each(lambda _: 0.5)).prove("r", 10, pause=1)) == [winner]
    assert not any(action.startswith("busy") for _, action in maze.tried)


def test_a_pause_gives_an_assured_action_one_whole_turn_and_no_more():
    maze = Maze({"r": {"slow": ""}}, {"slow": 4})
    tree = Puct(maze, lambda *_: [Proposal("slow", 1, 0, 1, 3, assured=3)], each(lambda _: 0.5))
    assert tree.prove("r", 10, pause=1) is None and maze.now == 3
    assert tactics(tree.prove("r", 7)) == ["slow"]


def test_a_pause_that_is_over_at_once_still_waits():
    maze = Maze({"r": {"grind": ""}}, {"grind": 1})
    tree = Puct(maze, lambda *_: [Proposal("grind", 1, 0, 1, 3, assured=3)], each(lambda _: 0.5))
    assert tactics(tree.prove("r", 10, pause=0)) == ["grind"]


def test_helpers_that_use_all_their_time_do_not_starve_library_search(monkeypatch):
    def use_up_every_step(root, goal, budget, *_):
        budget.clock.steps += 1000

    monkeypatch.setattr("assistant.search.helpers.haves.prove_with_helpers", use_up_every_step)
    goal = "example (a b : List Nat) : total a ∣ Nat.lcm (total a) (total b) := sorry"
    with Prover(steps=30, timeout=60, model="none", srk="off") as prover:
        assert "Nat.dvd_lcm_left" in prover.prove_text(TOTALS + goal).text


def test_with_steps_heartbeats_stop_the_tidying_of_helpers(monkeypatch):
    attempts, run_each = [], State.run_each
    monkeypatch.setattr(State, "run_each", lambda s, a: (attempts.extend(a), run_each(s, a))[1])
    text = f"""{TOTALS}
def totalFrom : List Nat → Nat → Nat
  | [], n => n
  | x :: xs, n => totalFrom xs (n + x)
example (xs : List Nat) : totalFrom xs 0 = total xs := sorry
"""
    with Prover(steps=150, timeout=30, model="none", srk="off") as prover:
        assert "have " in prover.prove_text(text).text
    inductions = [attempt for attempt in attempts if attempt.tactic.startswith("induction")]
    assert any("<;>" in attempt.tactic for attempt in inductions)
    assert all(attempt.heartbeats for attempt in inductions)


def test_with_steps_an_engines_checks_use_up_its_time(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 0.0)
    clock = StepClock(10, 100).for_engine()
    for _ in range(100):
        clock.attempt("rfl", 0.25)
    assert clock.now() > 0.3


RECORDER = """
import json, sys
from assistant import Prover
from assistant.algebra.values import Data
from lean_bridge.workers.worker import Worker

sent, send = [], Worker.send
Worker.send = lambda *given: (sent.append(given[1:]), send(*given))
with Prover(steps=60, model="none") as prover:
    results = prover.prove_text(sys.stdin.buffer.read().decode()).results
order = [v.constructor for v in {Data(name) for name in "abcdefgh"}]
names = [fields["names"] for request, fields in sent if request == "describe"]
runs = [a for request, fields in sent if request == "run" for a in fields["attempts"]]
checks = [bool(attempt["heartbeats"]) for attempt in runs if attempt["certify"]]
rows = [(r.status, r.steps, r.proof, r.counterexample) for r in results]
print(json.dumps(dict(names=names, rows=rows, order=order, checks=checks)))
"""


def test_steps_repeat_under_any_hash_seed():
    text = """
inductive Colour | red | green | blue deriving DecidableEq
example (xs : List Nat) (n : Int) (h : xs.length < n) : 0 < n ∧ xs ++ [] = xs := sorry
example (cs : List Colour) : ∀ c ∈ cs, c = .red := sorry
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", RECORDER],
            input=text.encode(),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert (run := json.loads(first)) == json.loads(second)
    assert [row[0] for row in run["rows"]] == ["proved", "refuted"]
    assert run["checks"] and all(run["checks"])  # Heartbeats stop them, whatever the load.
