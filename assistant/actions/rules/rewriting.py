"""Rewriting with hypotheses and definitions, and normal forms."""

from collections.abc import Iterator

from assistant.actions.action import EVERYWHERE, TARGET, Operand, act, backwards
from assistant.actions.goal import FIELDS, NUMBERS, Fact, Goal
from assistant.actions.rules.idea import Idea, closer, safe, step
from assistant.actions.rules.unfoldings import standard_unfoldings
from lean_bridge.hypergraph.graph import EntityId, Form

_CASTS = {"Nat.cast", "Int.cast", "Rat.cast", "Complex.ofReal", "NNReal.toReal"}
_DIVISIONS = {"HDiv.hDiv", "Inv.inv"}


def hypothesis_rewrites(goal: Goal) -> Iterator[Idea]:
    graph = goal.graph
    for fact in goal.facts:
        telescope = goal.telescope(fact.form)
        sides = goal.sides(telescope.conclusion)
        if sides is None or graph.head(telescope.conclusion) not in ("Eq", "Iff"):
            continue
        if telescope.binders:
            yield from _general_equation(goal, fact, *sides)
            continue
        for side, rule, weight in (
            (sides[0], fact.proof, 0.4),
            (sides[1], backwards(fact.proof), 0.1),
        ):
            if graph.numeral(side) is not None:
                continue
            if side in goal.in_target:
                yield step(act("rw", (rule,)), weight)
            for other in goal.facts:
                if other is not fact and side in graph.visible(other.statement):
                    yield step(act("rw", (rule,), other.proof), 0.2 * weight)


def _general_equation(goal: Goal, fact: Fact, left: EntityId, right: EntityId) -> Iterator[Idea]:
    graph = goal.graph
    subjects = {entity for entity in graph.visible(left) if goal.is_variable(entity)}
    is_definition = bool(subjects) and not subjects & set(graph.visible(right))
    if is_definition:
        # Nothing is lost by unfolding `∀ x, f x = …`, and engines can read what is left.
        arguments = graph.arguments(left)[1:] if graph[left].form is Form.CALL else ()
        is_total = arguments == goal.telescope(fact.form).binders
        yield step(act("simp_only", (fact.proof,), EVERYWHERE), 5.0 if is_total else 1.5)
        yield closer(act("norm_num", (fact.proof,)), 0.3, follow=0.15)
    yield step(act("rw", (fact.proof,)), 0.25)
    yield step(act("rw", (backwards(fact.proof),)), 0.05)


def unfoldings(goal: Goal) -> Iterator[Idea]:
    graph = goal.graph
    if any(
        graph[entity].form is Form.CALL and graph[graph[entity].operands[0]].form is Form.LAMBDA
        for entity in goal.subterms
    ):
        yield safe(act("beta", EVERYWHERE), 2.0)
    if goal.own_definitions:
        yield step(act("simp_only", goal.own_definitions), 0.2)
        yield step(act("simp_only", goal.own_definitions, EVERYWHERE), 0.1)
    for definition in goal.own_definitions:
        if definition.name in goal.target_heads:
            yield step(act("unfold", definition), 0.08)
    if rules := standard_unfoldings(goal):
        yield closer(act("simp_only", rules, EVERYWHERE), 0.8, follow=0.8)
        yield closer(act("norm_num", rules, EVERYWHERE), 0.8, follow=0.5)
        yield closer(act("simp_all", rules), 0.4, follow=0.2)
        yield closer(act("grind", goal.own_definitions + rules), 0.8)
        yield step(act("rw", rules[:1]), 0.4)
    for fact in goal.facts:
        if graph.head(fact.statement) == "Not":
            yield step(act("push_not", fact.proof), 0.15)


def normal_forms(goal: Goal) -> Iterator[Idea]:
    if goal.facts:
        yield closer(act("simp", (), EVERYWHERE), 0.08, follow=0.05)
    if not goal.types & NUMBERS:
        return
    everywhere: Operand = EVERYWHERE if goal.facts else TARGET
    yield closer(act("norm_num", (), everywhere), 0.25, follow=0.2)
    if goal.heads & {"HMul.hMul", "HPow.hPow"}:
        yield step(act("ring_nf", everywhere), 0.15)
    if goal.types & FIELDS:
        if goal.target_heads & _DIVISIONS:
            yield step(act("field_simp"), 0.5)
        for fact in goal.facts:
            if goal.heads_in(fact.statement) & _DIVISIONS:
                yield step(act("field_simp", fact.proof), 0.25)
    if goal.heads & _CASTS:
        yield step(act("push_cast", everywhere), 0.2)
        yield step(act("norm_cast", everywhere), 0.3)
        for fact in goal.facts[-4:]:
            yield closer(act("exact_mod_cast", fact.proof), 0.04)
    if goal.carrier(goal.target) == "Nat" and goal.heads & {"HMul.hMul", "HPow.hPow"}:
        yield step(act("zify", everywhere), 0.03)
