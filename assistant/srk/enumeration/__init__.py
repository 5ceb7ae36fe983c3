"""The engine that bounds integers and then tries what is left. Start from `engine.py`."""

from assistant.actions.goal import INTEGERS, NUMBERS, Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import Form

W = WEIGHTS["engines"]
_SETS = {"IsLeast", "IsGreatest", "Set.ncard", "Finset.card", "Set.Finite"}
_OPAQUE = {"HPow.hPow", "Dvd.dvd", "Nat.cast", "Int.cast", "Nat.sqrt", "Nat.gcd", "Nat.lcm"}
_OPAQUE |= {"Nat.Prime", "Nat.divisors", "Nat.factorial", "Nat.choose", "Nat.ModEq"}


def _weight(goal: Goal) -> float:
    graph = goal.graph
    if goal.heads & {"IsLeast", "IsGreatest", "setOf", "Set.ofPred"} and goal.types & NUMBERS:
        return W["enumeration"]
    if not goal.types & INTEGERS:
        return 0.0
    if goal.heads & _SETS or {"Membership.mem", "Iff"} <= goal.heads:
        return W["enumeration"]

    def varies(term: int) -> bool:
        parts = (e for e in graph.visible(term) if graph[e].form in (Form.VARIABLE, Form.BOUND))
        return any(goal.type_name(e) in INTEGERS for e in parts)

    for term in goal.subterms:
        head, operands = graph.head(term), graph.arguments(term)
        if head == "HMul.hMul":
            is_nonlinear = all(map(varies, operands))
        else:
            is_divided = head in ("HMod.hMod", "HDiv.hDiv") and varies(operands[-1])
            is_nonlinear = is_divided or (head in _OPAQUE and varies(term))
        if is_nonlinear:
            return W["enumeration_other"]
    return 0.0


ENGINE = Engine(
    _weight,
    lazy("assistant.srk.enumeration.engine:read"),
    seconds=0.2,
    first_share=0.3,
    refute=lazy("assistant.srk.enumeration.engine:refute"),
)
