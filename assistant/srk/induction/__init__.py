"""The engine for sums, products and recurrences of any length. Start from `engine.py`."""

from assistant.actions.goal import NUMBERS, Goal
from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import Form

_GROWING = ("Finset.range", "Finset.Icc", "Finset.Ico", "Finset.Ioc", "Nat.factorial", "HPow.hPow")
_MONOTONE = ("Monotone", "StrictMono", "Antitone", "StrictAnti")


def _weight(goal: Goal) -> float:
    if "linarith" not in goal.vocabulary.operators:
        return 0.0
    if goal.graph.head(goal.target) in _MONOTONE:
        return WEIGHTS["engines"]["induction"]
    if not goal.types & NUMBERS:
        return 0.0
    graph, own = goal.graph, {definition.name for definition in goal.own_definitions}
    has_rule = any(graph[fact.statement].form is Form.FORALL for fact in goal.facts)
    has_series = bool(goal.heads & {"Finset.sum", "Finset.prod"})
    for term in goal.in_target:
        head, last = graph.head(term), graph.arguments(term)[-1:]
        is_defined = head in own or (graph[term].form is Form.CALL and has_rule)
        is_indexed = last and (head in _GROWING or is_defined)
        if is_indexed and goal.type_name(last[0]) in ("Nat", "Int"):
            forms = {graph[e].form for e in graph.visible(*last)}
            if forms & {Form.VARIABLE, Form.BOUND}:
                return WEIGHTS["engines"]["induction"]
    has_sequence = any(graph[term].form is Form.CALL for term in goal.in_target)
    return WEIGHTS["engines"]["induction_other" if has_sequence else "induction"] * has_series


ENGINE = Engine(_weight, lazy("assistant.srk.induction.engine:read"), seconds=0.4, first_share=0.5)
