"""Induction on a derivation, and its inversion."""

from collections.abc import Iterator

from assistant.actions.action import Action, Built, Pointer, act
from assistant.actions.goal import Fact, Goal
from assistant.premises.origin import is_own
from assistant.sources.candidate import Candidate, closer, step
from assistant.sources.rules.closers import grind_with_own
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["predicates"]
_LOGIC = {"And", "Or", "Exists", "Eq", "Iff", "True", "False"}


def rule_inductions(goal: Goal) -> Iterator[Candidate]:
    """Where there is a second derivation, as in determinism or preservation, it is inverted."""
    facts, grind = _derivations(goal), grind_with_own(goal)
    for fact in facts:
        constant = goal.constant(goal.graph.head(fact.statement))
        if not (constant and constant.recursive):
            continue
        weight = W["induction"] * goal.induction_damping
        for induction in _inductions(goal, fact):
            if induction.name == "proposed" and not is_own(constant.origin):
                weight *= W["named_library_index"]
            yield step(induction, weight)
            yield closer(induction.followed_by(grind), W["and_close"] * weight)
            for other in [other for other in facts if other is not fact][:1]:
                inversion = act("cases", other.proof)
                yield step(induction.followed_by(inversion), W["and_invert"] * weight)
                yield closer(induction.followed_by(inversion.followed_by(grind)), weight)
            weight *= W["less_general"]


def inversions(goal: Goal) -> Iterator[Candidate]:
    """A constructor among the indices leaves few of the rules."""
    graph = goal.graph
    for fact in _derivations(goal):
        parts = map(goal.constant, map(graph.head, graph.visible(*graph.arguments(fact.statement))))
        shapes = [c for c in parts if c and c.kind == "constructor" and c.spelling != "Prod.mk"]
        yield step(act("cases", fact.proof), W["inversion" if shapes else "cases"])


def _derivations(goal: Goal) -> list[Fact]:
    heads = ((fact, goal.graph.head(fact.statement)) for fact in goal.facts)
    described = ((fact, goal.constant(head)) for fact, head in heads if head not in _LOGIC)
    return [fact for fact, constant in described if constant and constant.kind == "inductive"]


def _inductions(goal: Goal, fact: Fact) -> Iterator[Action]:
    """An index that is no variable of its own is given a name, and an equation, first."""
    graph, name = goal.graph, goal.namer()
    arguments = graph.arguments(fact.statement)
    loose = [
        index
        for index in dict.fromkeys(arguments)
        if not goal.is_variable(index) and not _is_relation(goal, index)
    ]
    kept = set(graph.visible(*(index for index in arguments if index not in loose)))
    others = tuple(Pointer(v) for v in goal.generalisable if v not in kept)
    if not loose:
        if others:
            yield act("induction_generalizing", fact.proof, others)
        yield act("induction", fact.proof)
        return
    equations = ", ".join(f"{name('e')} : {{}} = {name('c')}" for _ in loose)
    template = f"generalize {equations} at {{}}\ninduction {{}}"
    template += " generalizing" * bool(others) + " {}" * len(others)
    yield act("proposed", Built(template, (*map(Pointer, loose), fact.proof, fact.proof, *others)))


def _is_relation(goal: Goal, term: EntityId) -> bool:
    """Such an argument is a parameter, as the step relation of a closure is."""
    return goal.graph[goal.telescope(goal.graph.type_of(term)).conclusion].form is Form.SORT
