"""Witnesses in a proof by induction: the least value, or one step from the hypothesis's witness."""

from collections.abc import Iterator

from assistant.actions.action import Operand, Pointer, Text, act, built
from assistant.actions.goal import Goal
from assistant.sources.candidate import Candidate, closer, step
from assistant.sources.rules.closers import grind_with_own
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId

W = WEIGHTS["existence"]
_LEAST = {"Nat": "0", "List": "[]"}


def inductive_witnesses(goal: Goal) -> Iterator[Candidate]:
    scope = goal.graph.scope(goal.form)
    if scope is None or goal.graph.head(goal.form) != "Exists":
        return
    if goal.own_definitions or goal.own_predicates or "List" in goal.types:
        grind = grind_with_own(goal)
        for term, weight in _terms(goal, scope.variable):
            witness = act("witness", term)
            yield closer(witness.followed_by(grind), weight)
            yield step(witness, weight)


def _terms(goal: Goal, sought: EntityId) -> Iterator[tuple[Operand, float]]:
    graph, kind = goal.graph, goal.type_name(sought)
    if kind not in _LEAST:
        return
    alike = (v for v in goal.variables[::-1] if graph.type_of(v) == graph.type_of(sought))
    # The witness of an `∃` that was taken apart is in a hypothesis, and not in the target.
    earlier = next((v for v in alike if v in goal.subterms and v not in goal.in_target), None)
    yield Text(_LEAST[kind]), W["least"] * (W["beside_earlier"] if earlier is not None else 1.0)
    if earlier is None:
        return
    yield Pointer(earlier), W["same"]
    if kind == "Nat":
        yield built("{} + 1", Pointer(earlier)), W["next"]
    element = graph.arguments(graph.type_of(sought))[:1]
    for head in [v for v in goal.variables if (graph.type_of(v),) == tuple(element)][-2:]:
        yield built("{} :: {}", Pointer(head), Pointer(earlier)), W["next"]
