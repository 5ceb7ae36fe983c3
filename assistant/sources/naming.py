"""Fills the slots for new names, which the Brain leaves empty, as the rules would fill them."""

from assistant.actions.action import Action, Operand, Pointer, act
from assistant.actions.goal import Goal
from assistant.actions.operators import Slot
from assistant.sources.rules.logic import binder_names, pattern_for

_NEED_NO_NAME = ("ext", "ext1")


def named(action: Action, goal: Goal) -> Action:
    slots = action.operator.slots
    if Slot.PATTERN in slots:
        return _taken_apart(action.operands[1], action.name == "obtain", goal)

    def fill(slot: Slot, operand: Operand) -> Operand:
        if slot is Slot.NAMES and action.name == "intro":
            return binder_names(goal) or (goal.fresh(),)
        if slot is Slot.NAMES and action.name not in _NEED_NO_NAME:
            return (goal.fresh("x"),)
        return goal.fresh() if slot is Slot.NAME else operand

    return Action(action.name, tuple(map(fill, slots, action.operands)))


def _taken_apart(subject: Operand, is_proof: bool, goal: Goal) -> Action:
    """Only Lean knows the shape of a construction. Once it is a hypothesis, rules take it apart."""
    for fact in goal.facts:
        if fact.proof == subject and goal.graph.head(fact.form) in ("And", "Or", "Exists"):
            return act("obtain", pattern_for(goal, fact.form, goal.namer()), subject)
    if is_proof and not isinstance(subject, Pointer):
        return act("have", goal.fresh(), subject)
    return act("cases_term", subject)
