"""A tactic is not run again on a goal that gives it nothing new, and is run on any other."""

import pytest

from assistant.actions.action import EVERYWHERE, Pointer, act
from assistant.actions.proof import Miss, Step
from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.actions.world import LeanWorld
from assistant.budget import Clock
from lean_bridge.protocol import Attempt

GOAL = """example (f : Nat → Nat) (a b : Nat) (h : ∀ n, f n < b) (k : a = f 0) (l : 0 < a) :
    a < b := by sorry"""


@pytest.fixture
def root(goal_in):
    return goal_in(GOAL)


@pytest.fixture
def world(root):
    return LeanWorld(Clock(), Vocabulary(root, available_operators(root)))


def after(state, tactic):
    return state.run(Attempt(tactic=tactic)).states[0]


def hypothesis(state, name):
    graph = state.graph
    return next(Pointer(c.entity) for c in graph.context if graph[c.entity].label == name)


@pytest.mark.parametrize(
    ("action", "change"),
    [
        (act("omega"), "have more : ∀ n, f n ≤ b := fun n => Nat.le_of_lt (h n)"),
        (act("omega"), "clear l"),
        (act("omega"), "revert k; intro renamed"),
        (act("simp"), "specialize h 0"),
        (act("contradiction"), "apply Nat.lt_of_succ_le"),
    ],
)
def test_a_change_that_it_cannot_use_does_not_make_it_run(world, root, action, change):
    assert world.step(root, action, 5) is Miss.FAILED
    changed = after(root, change)
    assert world.step(changed, action, 5) is Miss.FAILED_BEFORE
    assert world.run(changed, action.name, 5, action.name) is Miss.FAILED


@pytest.mark.parametrize(
    ("action", "change"),
    [
        (act("omega"), "have := h 0"),
        (act("assumption"), "have : a < b := k ▸ h 0"),
        (act("simp"), "refine And.left (b := True) ?_"),
        (act("simp", (), EVERYWHERE), "have : a + 0 = a + 0 := rfl"),
    ],
)
def test_a_change_that_it_can_use_does(world, root, action, change):
    assert world.step(root, action, 5) is Miss.FAILED
    assert isinstance(world.step(after(root, change), action, 5), Step)


def test_a_hypothesis_is_known_by_what_it_says(world, root):
    assert world.step(root, act("exact", hypothesis(root, "l")), 5) is Miss.FAILED
    changed = after(root, "replace l : a < b := k ▸ h 0")
    assert world.step(changed, act("exact", hypothesis(changed, "l")), 5).states == ()
