"""The reasoning kernel's engines as search sees them: when each may help, and what it costs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from assistant.actions.goal import NUMBERS, ORDERS, Goal

MODELS = "assistant.srk.models.engine"
GEOMETRY = "assistant.srk.geometry.engine"
_MATRIX = "assistant.srk.matrix.engine"
_NONLINEAR = {"HMul.hMul", "HPow.hPow", "HDiv.hDiv", "Inv.inv", "Real.sqrt", "abs"}
_LEAST_COORDINATES = 6


@dataclass(frozen=True)
class Engine:
    """Named and not imported, since most goals never need SciPy or sympy."""

    module: str
    function: str
    weight: Callable[[Goal], float]
    cost: float
    limit: float
    first_share: float = 0.0  # of the budget, for its first goal, which is likeliest to be its own
    guides: bool = False  # whether its energies on different goals can be compared

    @property
    def name(self) -> str:
        return self.module.split(".")[-2]


def _cone_weight(goal: Goal) -> float:
    if not (goal.types & {"Real", "Rat", "Int"} and goal.heads & _NONLINEAR):
        return 0.0
    return 2.0 if goal.graph.head(goal.target) in ORDERS else 0.15


def _ideal_weight(goal: Goal) -> float:
    has_ring = "linear_combination" in goal.vocabulary.operators
    return 0.6 * bool(has_ring and goal.heads & _NONLINEAR)


def _arithmetic_weight(goal: Goal) -> float:
    return 0.6 * bool(goal.types & NUMBERS)


def _witness_weight(goal: Goal) -> float:
    return 0.8 * (goal.graph.head(goal.target) == "Exists")


def _geometry_weight(goal: Goal) -> float:
    return 3.0 * is_figure(goal)


def _matrix_weight(goal: Goal) -> float:
    return 2.0 * ("Matrix" in goal.types)


def is_figure(goal: Goal) -> bool:
    """Whether the goal may be about points of the plane, perhaps given as pairs of numbers."""
    reals = sum(goal.type_name(variable) == "Real" for variable in goal.variables)
    has_points = "EuclideanSpace" in goal.types or {"Prod", "Real"} <= goal.types
    return has_points or reals >= _LEAST_COORDINATES


def refuters(goal: Goal) -> Iterator[str]:
    """The engines that look for counterexamples of their own kind."""
    if is_figure(goal):
        yield GEOMETRY
    if "Matrix" in goal.types:
        yield _MATRIX


ENGINES = (
    Engine(GEOMETRY, "read", _geometry_weight, 0.01, 1.0, guides=True),
    Engine(_MATRIX, "read", _matrix_weight, 0.05, 1.5, first_share=0.1, guides=True),
    Engine("assistant.srk.ideal.engine", "read", _ideal_weight, 0.05, 1.5, guides=True),
    Engine(
        "assistant.srk.cone.engine", "read", _cone_weight, 0.3, 1.5, first_share=0.5, guides=True
    ),
    Engine("assistant.srk.arithmetic.engine", "read_discrete", _arithmetic_weight, 0.05, 1.5),
    Engine("assistant.srk.arithmetic.engine", "read_symbolic", _arithmetic_weight, 0.1, 2.0),
    Engine(MODELS, "read", _witness_weight, 0.05, 0.5),
)
