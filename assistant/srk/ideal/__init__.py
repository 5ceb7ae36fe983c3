"""The engine for goals that follow from polynomial equations. Start from `engine.py`."""

from assistant.actions.goal import NONLINEAR, Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS


def _weight(goal: Goal) -> float:
    has_ring = "linear_combination" in goal.vocabulary.operators
    return WEIGHTS["engines"]["ideal"] * bool(has_ring and goal.heads & NONLINEAR)


ENGINE = Engine(_weight, lazy("assistant.srk.ideal.engine:read"), has_energy=True)
