"""Derivations of inductive predicates, which Lean finds by resolution."""

from assistant.actions.goal import Goal
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.programs.tactics import with_definitions


def read(query: Query) -> Reading:
    goal = Goal(query.graph, query.vocabulary)
    closers = ["decide", "omega", "simp", *(with_definitions(t, goal) for t in ("simp", "grind"))]
    steps = query.state.derive(list(dict.fromkeys(closers)), query.millis())
    if steps is None:
        return Reading(1.0)
    return Reading(0.0, (Witness(tuple(steps.split("\n")), closes="?_" not in steps, weight=2.0),))
