"""The engine for comparisons with `√`, `exp`, `log`, powers, sines, `|·|`, sums or derivatives.

Start from `prover.py`. The engines for limits, induction and enumeration are built on it.
"""

from assistant.actions.goal import ORDERS, Goal
from assistant.algebra.expression import is_ordered_field
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

W = WEIGHTS["engines"]
TRANSCENDENTAL = frozenset(
    f"Real.{name}"
    for name in ["exp", "log", "logb", "sin", "cos", "tan", "pi", "arcsin", "arccos", "sqrt"]
)
_OWN = TRANSCENDENTAL | {"Finset.sum", "Finset.prod", "ConvexOn", "ConcaveOn"}
_METRIC = {"Dist.dist", "Metric.ball", "Metric.closedBall"}
_SMOOTHNESS = {"HasDerivAt", "Differentiable", "DifferentiableAt", "DifferentiableOn"}
_OWN |= _METRIC | _SMOOTHNESS | {"deriv"}
_ORDERED = {"Nat", "Int", "Rat", "Real"}
_SHARED = {"abs", "HMul.hMul", "HDiv.hDiv", "HPow.hPow", "Inv.inv", "Nat.factorial"}
_CLAIMS = {"LE.le", "LT.lt", "GE.ge", "GT.gt", "Eq", "Ne", "And", "Or", "Not", "False", "Iff", ""}
_CLAIMS |= {"HasSubset.Subset", "Membership.mem"} | _SMOOTHNESS


def has_real_power(goal: Goal) -> bool:
    powers = (goal.graph.arguments(e) for e in goal.subterms if goal.graph.head(e) == "HPow.hPow")
    return any(goal.type_name(operands[-1]) == "Real" for operands in powers if operands)


def is_own(goal: Goal) -> bool:
    """Whether it has a function that no other engine knows."""
    return bool(goal.heads & _OWN - {"Real.sqrt"}) or has_real_power(goal)


def _is_about_numbers(goal: Goal) -> bool:
    """A group has products too, and ℂ has sums."""
    if goal.graph.head(goal.target) in ("Eq", "Ne", *ORDERS) and not goal.heads & _METRIC:
        kinds = {goal.carrier(goal.target)}
    else:
        kinds = set(goal.types)
    return bool(kinds & _ORDERED) or any(is_ordered_field(goal.graph, v) for v in goal.variables)


def _weight(goal: Goal) -> float:
    if "linarith" not in goal.vocabulary.operators or goal.graph.head(goal.target) not in _CLAIMS:
        return 0.0
    if not _is_about_numbers(goal):
        return 0.0
    if is_own(goal):
        return W["analysis"]
    return W["analysis_other"] * bool(goal.heads & (_SHARED | _OWN))


ENGINE = Engine(
    _weight,
    lazy("assistant.srk.analysis.engine:read"),
    seconds=0.3,
    first_share=0.4,
    refute=lazy("assistant.srk.analysis.refutation:refute"),
)
