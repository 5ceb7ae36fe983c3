"""The search algorithm, on a toy world whose states and actions are words."""

from assistant.actions.proof import Miss, Step
from assistant.budget import Clock
from assistant.search.puct import Puct
from assistant.sources.proposal import Deferred, Proposal


class Maze:
    """`moves[state][action]` gives the goals left, as letters. Other actions fail."""

    def __init__(self, moves, seconds=None, assumed=()):
        self.moves, self.seconds, self.assumed = moves, seconds or {}, assumed
        self.now = 0.0
        self.tried = []
        self.clock = Clock(lambda: self.now)

    def key(self, state):
        return state

    likeness = key

    def step(self, state, action, seconds):
        self.tried.append((state, action))
        needed = self.seconds.get(action, 0.01)
        self.now += min(needed, seconds)
        if needed > seconds:
            return Miss.TIMED_OUT
        if (goals := self.moves[state][action]) is None:
            return Miss.FAILED
        return Step(action, tuple(goals), ("axiom",) * (action in self.assumed))

    def policy(self, state, is_root):
        return [Proposal(action, 1, 1, 0.01, 1) for action in self.moves[state]]

    def prove(self, policy=None, value=lambda _: 0.5, seconds=100):
        return Puct(self, policy or self.policy, each(value)).prove("r", seconds)


def each(value):
    return lambda states: list(map(value, states))


def tactics(proof):
    return [proof.step.tactic, *(tactic for child in proof.children for tactic in tactics(child))]


def test_every_goal_of_a_step_must_be_proved():
    moves = {"r": {"split": "ab", "turn": "c"}, "a": {"end": ""}, "b": {"end": None}, "c": {}}
    assert Maze(moves).prove() is None
    assert tactics(Maze(moves | {"c": {"end": ""}}).prove()) == ["turn", "end"]
    assert tactics(Maze(moves | {"b": {"end": ""}}).prove()) == ["split", "end", "end"]


def test_a_state_reached_twice_is_worked_on_once():
    maze = Maze({"r": {"split": "ab"}, "a": {"go": "c"}, "b": {"go": "c"}, "c": {"end": ""}})
    assert tactics(maze.prove()) == ["split", "go", "end", "go", "end"]
    assert maze.tried.count(("c", "end")) == 1


def test_a_cycle_is_no_proof_and_ends_the_search_early():
    maze = Maze({"r": {"there": "a", "stay": "r"}, "a": {"on": "b"}, "b": {"back": "ra"}})
    assert maze.prove() is None
    assert len(maze.tried) == 4


def test_cost_is_weighed_against_chance():
    def policy(state, is_root):
        return [Proposal("slow", 2, 0, 1.0, 9), Proposal("quick", 1, 0, 0.01, 9)]

    assert tactics(Maze({"r": {"slow": "", "quick": ""}}).prove(policy)) == ["quick"]


def test_the_value_steers_between_equal_priors():
    moves = {"r": {"left": "a", "right": "b"}, "a": {}, "b": {}}
    moves |= {side: {f"{side}{i}": None for i in range(200)} for side in "ab"}
    for favourite in "ab":
        maze = Maze(moves)
        maze.prove(value=lambda state, good=favourite: float(state == good), seconds=0.6)
        visits = [state for state, _ in maze.tried if state != "r"]
        assert visits.count(favourite) > len(visits) / 2


def test_a_step_that_turns_out_promising_is_followed_more():
    moves = {"r": {"left": "a", "right": "b"}}
    moves |= {side: {f"{side}{i}": None for i in range(200)} for side in "ab"}
    for favourite in "ab":
        maze = Maze(moves)

        def policy(state, is_root, maze=maze):
            return [*maze.policy(state, is_root), Deferred(lambda _: [], 1, 0, first=True)]

        def promise(before, after, good=favourite):
            return 4.0 if after == good else 1.0

        Puct(maze, policy, each(lambda _: 0.1), promise).prove("r", 1.5)
        visits = [state for state, _ in maze.tried if state != "r"]
        assert visits.count(favourite) > 2 * len(visits) / 3


def test_a_timed_out_action_gets_another_turn_with_more_time():
    maze = Maze({"r": {"long": ""}}, seconds={"long": 3})
    assert tactics(maze.prove()) == ["long"] and len(maze.tried) == 2


def test_an_action_that_had_all_the_time_left_waits_for_a_call_with_more():
    maze = Maze({"r": {"go": "a"}, "a": {"long": ""}}, seconds={"long": 3})
    maze.clock = Clock(lambda: 0.0)  # as it is while another thread warms up
    search = Puct(maze, maze.policy, each(lambda _: 0.5))
    assert search.prove("r", 2) is None
    assert maze.tried.count(("a", "long")) == 2
    assert tactics(search.prove("r", 5)) == ["go", "long"]


def test_an_assured_action_waits_for_quick_ones_and_then_gets_its_whole_turn():
    def policy(state, is_root):
        assured = Proposal("long", 1, 0, 0.1, 1, first=True, assured=10)
        return [assured, Proposal("quick", 1, 0, 0.01, 1), Proposal("slow", 1, 0, 2, 5)]

    maze = Maze({"r": {"long": "", "quick": None, "slow": None}}, seconds={"long": 9})
    assert tactics(maze.prove(policy)) == ["long"]
    assert [action for _, action in maze.tried] == ["long", "quick", "long"]


def test_the_budget_holds():
    maze = Maze({"r": {"endless": ""}}, seconds={"endless": 1000})
    assert maze.prove(seconds=7) is None and maze.now == 7


def test_a_clean_proof_beats_an_earlier_conditional_one():
    moves = {"r": {"assume": "", "go": "a"}, "a": {"end": ""}}
    assert tactics(Maze(moves, assumed=["assume"]).prove()) == ["go", "end"]
    fallback = Maze(moves | {"a": {"end": None}}, assumed=["assume"]).prove()
    assert fallback.step.assumptions == ("axiom",)


def test_deferred_proposals_are_sought_only_when_needed():
    for cheap, sought in (("", 0), (None, 1)):
        calls = []

        def policy(state, is_root, calls=calls):
            def find(seconds):
                calls.append(state)
                return [Proposal("lemma", 1, 0, 0.01, 1)]

            return [Proposal("cheap", 1, 0, 0.01, 1), Deferred(find, 1, 0.2)]

        assert Maze({"r": {"cheap": cheap, "lemma": ""}}).prove(policy)
        assert len(calls) == sought


def test_an_action_that_is_proposed_again_runs_once_and_gains_weight():
    maze = Maze({"r": {"early": None, "other": None, "late": None}})
    again = [Proposal("early", 9, 9, 0.01, 1), Proposal("late", 0.2, 0.2, 0.01, 1)]
    weights = {"early": 9, "other": 0.3, "late": 0.2}
    first = [Proposal(name, weight, weight, 0.01, 1) for name, weight in weights.items()]
    maze.prove(lambda *_: [*first, Deferred(lambda _: again, 1, 0.01)])
    assert [action for _, action in maze.tried] == ["early", "late", "other"]


def test_a_steps_new_goals_are_valued_together():
    maze, seen = Maze({"r": {"split": "ab"}, "a": {"go": "b"}, "b": {"end": ""}}), []
    assert Puct(maze, maze.policy, lambda new: seen.append(new) or [0.5] * len(new)).prove("r", 100)
    assert list(filter(None, seen)) == [["r"], ["a", "b"]]


def test_a_goal_with_no_proof_comes_before_one_with_a_conditional_proof():
    failing = {f"try{n}": None for n in range(20)}
    moves = {"r": {"split": "ab"}, "a": {"lean": ""} | failing, "b": failing | {"end": ""}}
    maze = Maze(moves, assumed=["lean"])
    assert tactics(maze.prove()) == ["split", "lean", "end"]
    before = maze.tried[maze.tried.index(("a", "lean")) + 1 : maze.tried.index(("b", "end"))]
    assert {state for state, _ in before} == {"b"}
