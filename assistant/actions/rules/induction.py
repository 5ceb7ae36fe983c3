"""Induction and case analysis on data and on inductive predicates."""

from collections.abc import Iterator

from assistant.actions.action import Operand, Pointer, act
from assistant.actions.goal import INTEGERS, ORDERS, Goal
from assistant.actions.rules.closers import finishers
from assistant.actions.rules.idea import Idea, closer, step
from lean_bridge.hypergraph.graph import EntityId

_RECURSIVE_NOTIONS = {"Finset.range", "Finset.Icc", "Nat.factorial", "Nat.choose", "Nat.fib"}
_LOGIC = {"And", "Or", "Exists", "Eq", "Iff", "True", "False"}


def inductions(goal: Goal) -> Iterator[Idea]:
    # A second induction is seldom needed, and an induction hypothesis shows that one was done.
    nested = sum(goal.graph[fact.proof.entity].label.startswith("ih") for fact in goal.facts)
    damping = 0.25**nested
    for variable in goal.variables:
        constant = goal.constant(goal.type_name(variable))
        if constant is None or not constant.constructors or variable not in goal.subterms:
            continue
        if constant.recursive:
            yield from _on_data(goal, variable, damping * _promise(goal, variable))
        elif goal.type_name(variable) == "Fin":
            yield step(act("fin_cases", Pointer(variable)), 0.5)
        elif goal.type_name(variable) not in ("Int", "Rat", "Real", "Complex", "Finset"):
            yield step(act("cases", Pointer(variable)), 0.3)
    for fact in goal.facts:
        head = goal.graph.head(fact.statement)
        constant = goal.constant(head)
        if constant and constant.kind == "inductive" and head not in _LOGIC:
            yield step(act("cases", fact.proof), 0.2)
            if constant.recursive:
                yield step(act("induction", fact.proof), 0.8 * damping)
    for definition in goal.own_definitions:
        constant = goal.constant(definition.name)
        if constant and definition.name in goal.target_heads:
            operator = "fun_induction" if constant.recursive else "fun_cases"
            yield step(act(operator, definition), (0.4 if constant.recursive else 0.05) * damping)


def _promise(goal: Goal, variable: EntityId) -> float:
    """Induction pays when something recursive is applied to the variable."""
    graph = goal.graph
    if variable not in goal.in_target:
        return 0.03
    for entity in goal.in_target:
        head, arguments = graph.head(entity), graph.arguments(entity)
        if head == "HPow.hPow":
            arguments = arguments[1:]
        constant = goal.constant(head)
        is_sequence = not head and graph[entity].form == "call"
        recurs = head in _RECURSIVE_NOTIONS or head == "HPow.hPow" or is_sequence
        if (recurs or (constant and constant.recursive)) and variable in graph.visible(*arguments):
            return 1.0
    return 0.1 if goal.type_name(variable) == "Nat" else 0.6


def _on_data(goal: Goal, variable: EntityId, weight: float) -> Iterator[Idea]:
    graph = goal.graph
    subject = Pointer(variable)
    yield step(act("induction", subject), weight)
    yield step(act("cases", subject), 0.15 * weight)
    in_types = set(graph.visible(*map(graph.type_of, goal.variables)))
    others: tuple[Operand, ...] = tuple(
        Pointer(other)
        for other in goal.variables
        if other != variable and other in goal.in_target and other not in in_types
        if goal.type_name(other)
    )
    if others:
        yield step(act("induction_generalizing", subject, others), 0.6 * weight)
    if goal.type_name(variable) == "Nat":
        yield step(act("induction_strong", subject), 0.05 * weight)
        for fact in goal.facts:
            if (bound := _ordered(goal, fact.statement)) and bound[1] == variable:
                yield step(act("induction_from", subject, fact.proof), 1.2 * weight)


def _ordered(goal: Goal, statement: EntityId) -> tuple[EntityId, EntityId] | None:
    """The smaller and the larger side of an inequality."""
    head, sides = goal.graph.head(statement), goal.sides(statement)
    if head not in ORDERS or sides is None:
        return None
    return sides if head in ("LE.le", "LT.lt") else (sides[1], sides[0])


def bounded_cases(goal: Goal) -> Iterator[Idea]:
    for fact in goal.facts:
        bound = _ordered(goal, fact.statement)
        if bound is None or not goal.is_variable(bound[0]):
            continue
        if goal.type_name(bound[0]) in INTEGERS and goal.graph.numeral(bound[1]) is not None:
            split = act("interval_cases", Pointer(bound[0]))
            yield step(split, 0.3)
            for finisher in finishers(goal):
                yield closer(split.followed_by(finisher), 0.8)
