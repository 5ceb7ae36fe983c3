"""The engine for inequalities, as sums of squares times hypotheses. Start from `engine.py`."""

from assistant.actions.goal import NONLINEAR, ORDERS, Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS


def _weight(goal: Goal) -> float:
    if not (goal.types & {"Real", "Rat", "Int"} and goal.heads & NONLINEAR):
        return 0.0
    return WEIGHTS["engines"]["cone" if goal.graph.head(goal.target) in ORDERS else "cone_other"]


ENGINE = Engine(
    _weight, lazy("assistant.srk.cone.engine:read"), seconds=0.3, first_share=0.5, has_energy=True
)
