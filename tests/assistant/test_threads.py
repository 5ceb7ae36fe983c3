"""Search on several cores: of one goal's actions, and of a file's holes."""

import threading
import time
from functools import partial

import pytest

from assistant import Prover
from assistant.budget import Budget, Clock
from assistant.search.puct import Puct
from assistant.search.threads import Cores, Team
from lean_bridge import system
from lean_bridge.errors import CancelledError
from lean_bridge.protocol import Attempt
from lean_bridge.workers.lookahead import Lookahead
from tests.assistant.test_search import Maze, each, tactics
from tests.lean_bridge.test_recovery import GOAL, TROUBLE

HARD = "(a b c : Nat) (h : 0 < a * b) : a ^ 5 + b ^ 5 ≠ c ^ 5 := sorry\n"
SECRET = "opaque Secret : Nat → Prop\n"


@pytest.fixture(scope="module")
def team_prover():
    with Prover(timeout=2, threads=2, model="none") as prover:
        yield prover


def side_by_side(*calls):
    results = [None] * len(calls)
    threads = [
        threading.Thread(target=lambda at=at: results.__setitem__(at, calls[at]()))
        for at in range(len(calls))
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


class Meeting(Maze):
    """Actions named in capitals end only when another of them is running too."""

    def __init__(self, moves):
        super().__init__(moves)
        self.clock, self.barrier = Clock(), threading.Barrier(2, timeout=20)

    def step(self, state, action, seconds):
        if action.isupper():
            self.barrier.wait()
        return super().step(state, action, seconds)


def test_the_actions_of_one_goal_run_side_by_side(goal_in):
    maze = Meeting({"r": {"SPLIT": "ab", "FAIL": None}, "a": {"x": ""}, "b": {"y": ""}})
    team = Team(Cores(2), goal_in(GOAL).worker)
    proof = Puct(maze, maze.policy, each(lambda _: 0.5), team=team).prove("r", 60)
    assert tactics(proof) == ["SPLIT", "x", "y"]
    assert len(maze.tried) == len(set(maze.tried))


def test_an_error_on_any_thread_reaches_the_caller(goal_in):
    def work():
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("helper")
        with team.aside():
            time.sleep(0.01)
        return True

    team = Team(Cores(2), goal_in(GOAL).worker)
    with pytest.raises(KeyError, match="helper"):
        team.run(work, lambda: False)


def test_one_worker_runs_two_tactics_at_once(goal_in, tmp_path):
    def waiter(name, other):
        return f"""elab "{name}" : tactic => do
  IO.FS.writeFile "{(tmp_path / name).as_posix()}" ""
  until ← System.FilePath.pathExists "{(tmp_path / other).as_posix()}" do Core.checkInterrupted
"""

    root = goal_in(TROUBLE + waiter("ping", "pong") + waiter("pong", "ping") + GOAL)
    results = side_by_side(*(lambda t=t: root.run(Attempt(tactic=t)) for t in ("ping", "pong")))
    assert [len(result.states) for result in results] == [1, 1]


@pytest.mark.parametrize("culprit", ["spin", "overflow"])
def test_a_tactic_that_takes_the_worker_down_is_not_blamed_on_its_neighbour(goal_in, culprit):
    nap = 'elab "nap" : tactic => do IO.sleep 3500\n'
    root = goal_in(TROUBLE + nap + GOAL)
    spared, lost = side_by_side(
        lambda: root.run(Attempt(tactic="nap; grind", millis=30_000)),
        lambda: root.run(Attempt(tactic=culprit, millis=100)),
    )
    assert (spared.states, lost.kind) == ((), "crash")


def test_a_cancelled_tactic_is_not_waited_for_and_cannot_run_for_ever(goal_in):
    root = goal_in(TROUBLE + GOAL)
    worker, late = root.worker, time.monotonic() + 0.2
    with pytest.raises(CancelledError), worker.cancelled_by(lambda: time.monotonic() > late):
        root.run(Attempt(tactic="spin", millis=300))
    assert worker.alive
    while worker.alive:
        assert time.monotonic() < late + 30
        time.sleep(0.1)
    assert root.run(Attempt(tactic="grind")).states == ()


def test_a_tactic_that_indexing_holds_up_is_neither_killed_nor_charged(goal_in, tmp_path):
    flag = (tmp_path / "waited").as_posix()
    held = f"""elab "held" : tactic => do
  unless ← System.FilePath.pathExists "{flag}" do
    IO.FS.writeFile "{flag}" ""
    IO.sleep 5000
  Core.checkInterrupted
"""
    root = goal_in(TROUBLE + held + GOAL)
    worker, pid, started = root.worker, root.worker.pid, root.worker.clock()
    worker.expect_congestion(60)
    result = root.run(Attempt(tactic="held; exact fun h _ => h", millis=1000))
    worker.expect_congestion(0)
    assert (result.states, worker.pid) == ((), pid)
    assert worker.clock() - started < 4


def test_holes_are_searched_side_by_side_and_reported_in_order(team_prover):
    searching, cores = [], team_prover.settings.cores
    watched = team_prover.with_settings(
        search="puct", observe=lambda *_: searching.append(cores.share())
    )
    text = f"theorem a {HARD}theorem b {HARD.replace('5', '7')}theorem c : 1 < 2 := sorry\n"
    found = [(result.name, result.status) for result in watched.prove_text(text).results]
    assert found == [("a", "unproved"), ("b", "unproved"), ("c", "proved")]
    assert searching[0] == 1  # It had to share the two cores.


def test_a_hole_is_not_charged_for_the_turns_that_others_take_in_python(hole_in):
    document, _ = hole_in(GOAL * 2)
    holes = list(Lookahead(document, lambda: False, lambda: 2).holes())

    def work_within_a_second(hole):
        budget, started = Budget(1, Clock(hole.states[0].worker.clock)), time.thread_time()
        while budget.left() > 0:
            sum(range(10_000))
        return time.thread_time() - started, time.monotonic()

    started = time.monotonic()
    for worked, ended in side_by_side(*(partial(work_within_a_second, hole) for hole in holes)):
        assert worked > 0.9 or ended - started > 1.9


def test_a_proof_rests_on_what_truly_became_of_the_theorems_above(team_prover):
    text = f"""{SECRET}
theorem open_one : Secret 1 := sorry
theorem broken : Secret 2 := by omega
def Even2 (n : Nat) : Prop := n % 2 = 0
theorem easy : Even2 4 := sorry
attribute [irreducible] Even2
example : Secret 1 := sorry
example : Secret 2 := sorry
example : Even2 4 := sorry
"""
    report = team_prover.prove_text(text)
    assert [(result.status, result.assumptions) for result in report.results] == [
        ("unproved", ()),
        ("proved", ()),
        ("conditional", ("open_one",)),
        ("conditional", ("broken",)),
        ("proved", ()),
    ]
    assert [error.line for error in report.errors] == [4]


def test_a_false_theorem_above_neither_proves_nor_refutes(team_prover):
    text = """@[simp] theorem wrong (n : Nat) : n * n = 7 := sorry
example (n : Nat) : n ≤ n * n := sorry
example : 1 * 1 = 7 := sorry
"""
    statuses = [result.status for result in team_prover.prove_text(text).results]
    assert statuses == ["refuted", "proved", "refuted"]


def test_the_files_own_code_runs_once(team_prover, tmp_path):
    log = tmp_path / "log"
    append = f'IO.FS.withFile "{log.as_posix()}" .append (·.putStr "x")'
    assert team_prover.prove_text(f"#eval {append}\n{GOAL}").all_proved
    assert log.read_text() == "x"


def test_a_crash_at_one_hole_costs_the_others_nothing(team_prover):
    text = f"""{TROUBLE}{SECRET}
section
local macro_rules | `(tactic| grind) => `(tactic| overflow)
example : Secret 0 := sorry
end
theorem slow : True := by
  run_tac IO.sleep 1500
  trivial
{GOAL}"""
    report = team_prover.prove_text(text)
    assert [result.status for result in report.results] == ["unproved", "proved"]
    assert not report.errors


def test_counted_steps_repeat_on_any_number_of_cores():
    text = f"example {HARD}example (xs : List Nat) : ∃ n, xs.length < n ∧ n % 2 = 1 := sorry\n"

    def outcomes(threads):
        with Prover(steps=60, threads=threads, model="none") as prover:
            return [(r.status, r.proof, r.steps) for r in prover.prove_text(text).results]

    assert outcomes(1) == outcomes(3)


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "100000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "20000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, files, limited):
    unlimited = system.core_count(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert system.core_count(tmp_path) == (1 if limited else unlimited)
