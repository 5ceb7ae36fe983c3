"""The engine for plane geometry, through coordinates. Start from `engine.py`."""

from assistant.actions.goal import Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

_LEAST_COORDINATES = 6


def is_figure(goal: Goal) -> bool:
    """Whether the goal may be about points of the plane, perhaps given as pairs of numbers."""
    reals = sum(goal.type_name(variable) == "Real" for variable in goal.variables)
    has_points = "EuclideanSpace" in goal.types or {"Prod", "Real"} <= goal.types
    return has_points or reals >= _LEAST_COORDINATES


ENGINE = Engine(
    lambda goal: WEIGHTS["engines"]["geometry"] * is_figure(goal),
    lazy("assistant.srk.geometry.engine:read"),
    seconds=0.01,
    limit=1.0,
    has_energy=True,
    refute=lazy("assistant.srk.geometry.engine:refute"),
)
