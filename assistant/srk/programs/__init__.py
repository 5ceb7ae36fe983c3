"""Engines for programs. Lean runs the code: see `lake-workspace/Mathesis/Program/`."""

from assistant.actions.goal import Goal
from assistant.premises.origin import is_own
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

W = WEIGHTS["programs"]
WP_RULE = "Std.Do.Id.of_wp_run_eq"
_CLOSURES = {"Relation.ReflTransGen", "Relation.TransGen"}


def has_loop(goal: Goal) -> bool:
    """Whether a definition that the goal itself names has one."""
    uses = (goal.uses[definition.name] for definition in goal.own_definitions)
    return any(not {"ForIn.forIn", "ForIn'.forIn'"}.isdisjoint(used) for used in uses)


def _invariant_weight(goal: Goal) -> float:
    graph = goal.graph

    def starts_somewhere(call: int) -> bool:
        constant = goal.constant(graph.head(call))
        is_recursive = bool(constant and constant.recursive and constant.kind == "definition")
        arguments = graph.arguments(call)
        is_general = all(map(goal.is_variable, arguments)) and len({*arguments}) == len(arguments)
        return is_recursive and len(arguments) > 1 and not is_general

    calls = (e for e in goal.subterms if graph.head(e) in goal.uses and not graph.free_bound[e])
    if has_loop(goal) or "List.foldl" in goal.heads:
        return W["loop"] * goal.induction_damping**2
    return W["call"] * any(map(starts_somewhere, calls)) * goal.induction_damping**2


def _inference_weight(goal: Goal) -> float:
    graph, pending = goal.graph, [goal.form]
    for statement in pending:  # It grows.
        head = graph.head(statement)
        if head in ("And", "Or"):
            pending += graph.arguments(statement)
        elif head == "Exists" and (scope := graph.scope(statement)):
            pending.append(scope.body)
        elif constant := goal.constant(head):
            if head in _CLOSURES or (constant.kind == "inductive" and is_own(constant.origin)):
                return W["inference"]
    return 0.0


INVARIANTS = Engine(_invariant_weight, lazy("assistant.srk.programs.invariants:read"), 0.2, 2.0)
INFERENCE = Engine(_inference_weight, lazy("assistant.srk.programs.inference:read"), 0.05)
