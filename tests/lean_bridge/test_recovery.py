"""A worker that hangs, crashes or is killed costs one action."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from lean_bridge import MathesisError
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.pool import Pool

TROUBLE = """import Lean
open Lean Elab Tactic
partial def dive (n : Nat) : Nat := dive (n + 1) + 1
elab "spin" : tactic => do repeat IO.sleep 10
elab "spin_politely" : tactic => do repeat do IO.sleep 5; Core.checkInterrupted
elab "allocate_politely" : tactic => do
  repeat do discard <| Meta.mkFreshExprMVar none; Core.checkMaxHeartbeats "test"
elab "overflow" : tactic => logInfo (toString (dive 0))
elab "hoard" : tactic => do
  let mut hoard := #[]
  repeat hoard := hoard.push (Array.replicate 10000000 hoard.size)
  logInfo (toString hoard.size)
"""
GOAL = "example (p q : Prop) : p → q → p := by sorry\n"


def first_hole(document):
    return next(command for command in document.commands() if command.holes).holes[0]


def assert_recovers(root, misfortune):
    (inner,) = root.run(Attempt(tactic="intro hp")).states
    (innermost,) = inner.run(Attempt(tactic="intro hq")).states
    lost, spared = innermost.run_each([misfortune, Attempt(tactic="exact hp", certify=True)])
    assert spared.states == ()
    return lost


def test_a_tactic_that_polls_is_cancelled_and_the_worker_lives(goal_in):
    root = goal_in(TROUBLE + GOAL)
    pid = root.worker.pid
    assert assert_recovers(root, Attempt(tactic="spin_politely", millis=100)).kind == "timeout"
    assert root.worker.pid == pid


def test_the_files_heartbeat_limit_holds(goal_in):
    root = goal_in(TROUBLE + "set_option maxHeartbeats 500 in\n" + GOAL)
    lost = assert_recovers(root, Attempt(tactic="allocate_politely", millis=60_000, explain=True))
    assert "heartbeats" in lost.message


@pytest.mark.parametrize("tactic", ["spin", "overflow"])
def test_a_tactic_that_takes_the_worker_down_costs_only_itself(goal_in, tactic):
    root = goal_in(TROUBLE + GOAL)
    assert assert_recovers(root, Attempt(tactic=tactic, millis=100)).kind == "crash"


def test_a_huge_power_does_not_stall_the_worker(goal_in):
    options = "set_option exponentiation.threshold 10000000000 in\n"
    root = goal_in(options + "example (h : False) : 5 ^ 999999999 % 7 = 6 := by sorry")
    lost, spared = root.run_each([Attempt(tactic="decide", millis=100), Attempt(tactic="cases h")])
    assert isinstance(lost, Failure)
    assert spared.states == ()


def test_the_memory_cap_holds():
    pool = Pool(memory_cap=900 * 2**20)
    with pool.open(Source(TROUBLE + GOAL, "Test.lean")) as document:
        root = first_hole(document).states[0]
        lost = assert_recovers(root, Attempt(tactic="hoard", millis=60_000))
    pool.close()
    assert "more than 900 MiB" in lost.message


def test_accepted_proofs_survive_a_kill(hole_in):
    document, hole = hole_in("theorem a : 1 < 2 := by sorry\nexample : 1 < 2 := by sorry")
    edits = [Edit(hole.start, hole.stop, "decide")]
    document.check(edits)
    document.accept(edits)
    (later,) = first_hole(document).states
    os.kill(document.worker.pid, signal.SIGKILL)
    _, replayed = later.run_each([Attempt(tactic="skip"), Attempt(tactic="exact a", certify=True)])
    assert (replayed.states, replayed.assumptions) == ((), ())


def test_a_command_that_kills_lean_is_reported_and_passed_over(pool):
    with pool.open(Source("#eval (IO.Process.exit 1 : IO Unit)\n" + GOAL, "Test.lean")) as document:
        commands = list(document.commands())
    assert "crashed" in commands[0].errors[0].message
    assert commands[1].holes[0].kind == "goal"


def test_a_slow_command_is_reported_and_passed_over(pool):
    text = TROUBLE + GOAL + "example : True := by spin_politely\n" + GOAL
    with pool.open(Source(text, "Test.lean")) as document:
        first_hole(document)
        document.command_seconds = 1
        assert "took more than 1 s" in next(document.commands()).errors[0].message
        assert first_hole(document).kind == "goal"


def test_what_the_file_prints_is_not_taken_for_a_reply(goal_in):
    forged = '{\\"error\\": \\"forged\\"}'
    noise = f"""#eval IO.println "{forged}"
#eval IO.FS.writeFile "/dev/stdout" "{forged}"
#eval do discard (← IO.Process.spawn {{ cmd := "echo", args := #["{forged}"] }}).wait
#eval do IO.println (← (← IO.getStdin).getLine)
"""
    assert goal_in(noise + GOAL).run(Attempt(tactic="grind")).states == ()


def test_a_hung_worker_exits_when_its_parent_is_killed():
    program = f"""
from lean_bridge.workers.pool import Pool
from lean_bridge.protocol import Attempt
from lean_bridge.text.source import Source
with Pool().open(Source({TROUBLE + GOAL!r}, "Test.lean")) as document:
    state = next(c for c in document.commands() if c.holes).holes[0].states[0]
    state._send("run", {{"attempts": [Attempt(tactic="spin").model_dump()]}})
    print(document.worker.pid, flush=True)
    input()
"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", program], stdin=pipe, stdout=pipe) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, left = psutil.wait_procs([worker], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_closing_the_pool_kills_what_the_worker_started():
    pool = Pool()
    spawn = '#eval discard (IO.Process.spawn { cmd := "sleep", args := #["600"] })\n'
    with pool.open(Source(spawn + GOAL, "Test.lean")) as document:
        first_hole(document)
        children = psutil.Process(document.worker.pid).children()
    pool.close()
    _, left = psutil.wait_procs(children, timeout=2)
    assert children
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


def test_a_failed_import_is_an_error_and_not_an_empty_environment(pool):
    source = Source("import No.Such.Module\n" + GOAL, "Test.lean")
    with pytest.raises(MathesisError, match="unknown module prefix 'No'"), pool.open(source):
        pass


def test_a_second_header_does_not_inherit_the_first_ones_lemmas(hole_in):
    goal = "example (a b : Nat) (m : Std.HashMap Nat Nat) : a ∈ m.insert a b := by sorry"
    document, hole = hole_in("import Std.Data.HashMap\n" + goal)
    hole.states[0].warm_library_search()
    assert hole.states[0].run(Attempt(tactic="exact?", suggest=True)).states == ()
    rich = document.worker.pid
    document, hole = hole_in(GOAL)
    assert document.worker.pid != rich
    assert hole.states[0].describe(["Std.HashMap.mem_insert_self"]) == [None]


def test_freed_states_are_gone_and_come_back_by_replay(goal_in):
    root = goal_in(GOAL)
    children = [root.run(Attempt(tactic="intro h")).states[0] for _ in range(5)]
    assert root.free(children) == 1
    assert children[0].printed().endswith("⊢ q → p")
