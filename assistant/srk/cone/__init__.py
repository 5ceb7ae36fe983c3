"""The engine for inequalities, as sums of squares times hypotheses. Start from `engine.py`."""

from assistant.actions.goal import NONLINEAR, ORDERS, Goal
from assistant.algebra.expression import is_ordered_field
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS


def _weight(goal: Goal) -> float:
    is_ordered = goal.types & {"Real", "Rat", "Int"} or any(
        is_ordered_field(goal.graph, variable) for variable in goal.variables
    )
    if not (is_ordered and goal.heads & NONLINEAR):
        return 0.0
    return WEIGHTS["engines"]["cone" if goal.graph.head(goal.target) in ORDERS else "cone_other"]


ENGINE = Engine(
    _weight, lazy("assistant.srk.cone.engine:read"), seconds=0.3, first_share=0.45, has_energy=True
)
