"""Steps that split a goal about numbers, or add a fact to it. Start from `methods.py`."""

from assistant.actions.goal import NUMBERS, Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS


def _weight(goal: Goal) -> float:
    return WEIGHTS["engines"]["arithmetic"] * bool(goal.types & NUMBERS)


DISCRETE = Engine(_weight, lazy("assistant.srk.arithmetic.engine:read_discrete"))
SYMBOLIC = Engine(_weight, lazy("assistant.srk.arithmetic.engine:read_symbolic"), 0.1, limit=2.0)
