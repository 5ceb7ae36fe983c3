"""Induction and case analysis on data and on inductive predicates."""

from collections.abc import Iterator

from assistant.actions.action import Operand, Pointer, act
from assistant.actions.goal import INTEGERS, ORDERS, Goal
from assistant.sources.candidate import Candidate, closer, step
from assistant.sources.rules.closers import finishers
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId

W = WEIGHTS["induction"]
_RECURSIVE_NOTIONS = {"Finset.range", "Finset.Icc", "Nat.factorial", "Nat.choose", "Nat.fib"}
_LOGIC = {"And", "Or", "Exists", "Eq", "Iff", "True", "False"}


def inductions(goal: Goal) -> Iterator[Candidate]:
    # A second induction is seldom needed, and an induction hypothesis shows that one was done.
    nested = sum(goal.graph[fact.proof.entity].label.startswith("ih") for fact in goal.facts)
    damping = W["nested"] ** nested
    for variable in goal.variables:
        constant = goal.constant(goal.type_name(variable))
        if constant is None or not constant.constructors or variable not in goal.subterms:
            continue
        if constant.recursive:
            yield from _on_data(goal, variable, damping * _promise(goal, variable))
        elif goal.type_name(variable) == "Fin":
            yield step(act("fin_cases", Pointer(variable)), W["fin_cases"])
        elif goal.type_name(variable) not in ("Int", "Rat", "Real", "Complex", "Finset"):
            yield step(act("cases", Pointer(variable)), W["cases"])
    for fact in goal.facts:
        head = goal.graph.head(fact.statement)
        constant = goal.constant(head)
        if constant and constant.kind == "inductive" and head not in _LOGIC:
            yield step(act("cases", fact.proof), W["cases_on_proof"])
            if constant.recursive:
                yield step(act("induction", fact.proof), W["induction_on_proof"] * damping)
    for definition in goal.own_definitions:
        constant = goal.constant(definition.name)
        if constant and definition.name in goal.target_heads:
            operator = "fun_induction" if constant.recursive else "fun_cases"
            yield step(
                act(operator, definition),
                (W["fun_induction"] if constant.recursive else W["fun_cases"]) * damping,
            )


def _promise(goal: Goal, variable: EntityId) -> float:
    """Induction pays when something recursive is applied to the variable."""
    graph = goal.graph
    if variable not in goal.in_target:
        return W["not_in_target"]
    for entity in goal.in_target:
        head, arguments = graph.head(entity), graph.arguments(entity)
        if head == "HPow.hPow":
            arguments = arguments[1:]
        constant = goal.constant(head)
        is_sequence = not head and graph[entity].form == "call"
        recurs = head in _RECURSIVE_NOTIONS or head == "HPow.hPow" or is_sequence
        if (recurs or (constant and constant.recursive)) and variable in graph.visible(*arguments):
            return W["under_recursion"]
    return W["on_nat"] if goal.type_name(variable) == "Nat" else W["on_data"]


def _on_data(goal: Goal, variable: EntityId, weight: float) -> Iterator[Candidate]:
    graph = goal.graph
    subject = Pointer(variable)
    yield step(act("induction", subject), weight)
    yield step(act("cases", subject), W["cases_share"] * weight)
    in_types = set(graph.visible(*map(graph.type_of, goal.variables)))
    others: tuple[Operand, ...] = tuple(
        Pointer(other)
        for other in goal.variables
        if other != variable and other in goal.in_target and other not in in_types
        if goal.type_name(other)
    )
    if others:
        yield step(act("induction_generalizing", subject, others), W["generalizing_share"] * weight)
    if goal.type_name(variable) == "Nat":
        yield step(act("induction_strong", subject), W["strong_share"] * weight)
        for fact in goal.facts:
            if (bound := _ordered(goal, fact.statement)) and bound[1] == variable:
                yield step(
                    act("induction_from", subject, fact.proof), W["from_bound_share"] * weight
                )


def _ordered(goal: Goal, statement: EntityId) -> tuple[EntityId, EntityId] | None:
    """The smaller and the larger side of an inequality."""
    head, sides = goal.graph.head(statement), goal.sides(statement)
    if head not in ORDERS or sides is None:
        return None
    return sides if head in ("LE.le", "LT.lt") else (sides[1], sides[0])


def bounded_cases(goal: Goal) -> Iterator[Candidate]:
    for fact in goal.facts:
        bound = _ordered(goal, fact.statement)
        if bound is None or not goal.is_variable(bound[0]):
            continue
        if goal.type_name(bound[0]) in INTEGERS and goal.graph.numeral(bound[1]) is not None:
            split = act("interval_cases", Pointer(bound[0]))
            yield step(split, W["interval_cases"])
            for finisher in finishers(goal):
                yield closer(split.followed_by(finisher), W["interval_cases_and_close"])
