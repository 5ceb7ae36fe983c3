"""Works in a quotient through representatives."""

from collections.abc import Iterator

from assistant.actions.action import Lemma, Text, act, applied
from assistant.actions.goal import Goal
from assistant.premises.origin import is_own
from assistant.sources.candidate import Candidate, step
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId

W = WEIGHTS["quotients"]


def representatives(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    kinds = {v: _quotient_of(goal, v) for v in goal.subterms if goal.is_variable(v)}
    if choices := [
        f"induction {graph[v].label} using {kind}.ind" for v, kind in kinds.items() if kind
    ]:
        yield step(act("proposed", Text("\n".join(choices))), W["choose"])
        return
    if graph.head(goal.target) == "Eq" and (
        kind := _quotient_of(goal, graph.arguments(goal.target)[0])
    ):
        yield step(act("apply", Lemma(f"{kind}.sound")), W["sound"])
    for fact in goal.facts:
        sides = goal.sides(fact.statement) if graph.head(fact.statement) == "Eq" else None
        if sides and _quotient_of(goal, sides[0]) == "Quotient":
            exact = applied(Lemma("Quotient.exact"), fact.proof)
            yield step(act("replace", Text(graph[fact.proof.entity].label), exact), W["exact"])


def _quotient_of(goal: Goal, term: EntityId) -> str | None:
    """A library's quotients are better used through its lemmas."""
    name = goal.type_name(term)
    if name in ("Quot", "Quotient"):
        return name
    constant = goal.constant(name)
    return constant.quotient if constant and is_own(constant.origin) else None
