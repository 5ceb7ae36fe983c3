"""Rewriting with hypotheses and definitions, and normal forms."""

from collections.abc import Iterator

from assistant.actions.action import EVERYWHERE, TARGET, Operand, Text, act, backwards
from assistant.actions.goal import FIELDS, NUMBERS, Fact, Goal
from assistant.sources.candidate import Candidate, closer, safe, step
from assistant.sources.rules.unfoldings import standard_unfoldings
from assistant.srk.programs import LOOPS, WP_RULE
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["rewriting"]
_CASTS = {"Nat.cast", "Int.cast", "Rat.cast", "Complex.ofReal", "NNReal.toReal"}
_FOLDS = {"Array.foldl": "← Array.foldl_toList", "String.foldl": "String.foldl_eq_foldl_toList"}
_DIVISIONS = {"HDiv.hDiv", "Inv.inv"}


def hypothesis_rewrites(goal: Goal) -> Iterator[Candidate]:
    graph, total = goal.graph, list[Operand]()
    for fact in goal.facts:
        telescope = goal.telescope(fact.form)
        sides = goal.sides(telescope.conclusion)
        if sides is None or graph.head(telescope.conclusion) not in ("Eq", "Iff"):
            continue
        if telescope.binders:
            total += [fact.proof] * _defines_totally(goal, fact, *sides)
            yield from _general_equation(goal, fact, *sides)
            continue
        for side, rule, weight in (
            (sides[0], fact.proof, W["forwards"]),
            (sides[1], backwards(fact.proof), W["backwards"]),
        ):
            if graph.numeral(side) is not None:
                continue
            if side in goal.in_target:
                yield step(act("rw", (rule,)), weight)
            for other in goal.facts:
                if other is not fact and side in graph.visible(other.statement):
                    yield step(act("rw", (rule,), other.proof), W["in_hypothesis"] * weight)
    if total:  # Nothing is lost by unfolding `∀ x, f x = …`, and engines can read what is left.
        yield step(act("simp_only", tuple(total), EVERYWHERE), W["total_definition"])


def _defines(goal: Goal, left: EntityId, right: EntityId) -> bool:
    subjects = set(filter(goal.is_variable, goal.graph.visible(left)))
    return bool(subjects) and subjects.isdisjoint(goal.graph.visible(right))


def _defines_totally(goal: Goal, fact: Fact, left: EntityId, right: EntityId) -> bool:
    arguments = goal.graph.arguments(left)[1:] if goal.graph[left].form is Form.CALL else ()
    return arguments == goal.telescope(fact.form).binders and _defines(goal, left, right)


def _general_equation(
    goal: Goal, fact: Fact, left: EntityId, right: EntityId
) -> Iterator[Candidate]:
    if _defines(goal, left, right):
        yield step(act("simp_only", (fact.proof,), EVERYWHERE), W["definition"])
        yield closer(
            act("norm_num", (fact.proof,)),
            W["norm_num_definition"],
            follow=W["norm_num_definition_follow"],
        )
    yield step(act("rw", (fact.proof,)), W["general"])
    yield step(act("rw", (backwards(fact.proof),)), W["general_backwards"])


def unfoldings(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    if any(
        graph[entity].form is Form.CALL and graph[graph[entity].operands[0]].form is Form.LAMBDA
        for entity in goal.subterms
    ):
        yield safe(act("beta", EVERYWHERE), W["beta"])
    if goal.own_definitions:
        yield step(act("simp_only", goal.own_definitions), W["own"])
        yield step(act("simp_only", goal.own_definitions, EVERYWHERE), W["own_everywhere"])
    for definition in goal.own_definitions:
        if definition.name in goal.target_heads:
            yield step(act("unfold", definition), W["unfold"])
    if rules := standard_unfoldings(goal):
        yield closer(
            act("simp_only", rules, EVERYWHERE), W["standard"], follow=W["standard_follow"]
        )
        yield closer(
            act("norm_num", rules, EVERYWHERE),
            W["norm_num_standard"],
            follow=W["norm_num_standard_follow"],
        )
        yield closer(
            act("simp_all", rules), W["simp_all_standard"], follow=W["simp_all_standard_follow"]
        )
        yield closer(act("grind", goal.own_definitions + rules), W["grind_standard"])
        yield step(act("rw", rules[:1]), W["rewrite_standard"])
    for fact in goal.facts:
        if graph.head(fact.statement) == "Not":
            yield step(act("push_not", fact.proof), W["push_not"])


def wrappers(goal: Goal) -> Iterator[Candidate]:
    """Brings a recursion or a fold into view, where induction and the engines can reach it."""

    def recurs(name: str) -> bool:
        return bool((constant := goal.constant(name)) and constant.recursive)

    for definition in goal.own_definitions:
        constant, uses = goal.constant(definition.name), goal.uses[definition.name]
        if not constant or constant.recursive:
            continue
        if any(map(recurs, constant.mentions)) or not {"List.foldl", *_FOLDS}.isdisjoint(uses):
            is_in_a_fact = any(definition.name in goal.heads_in(f.statement) for f in goal.facts)
            place = EVERYWHERE if is_in_a_fact else TARGET
            yield step(act("unfold", definition, place), W["wrapper"] * goal.induction_damping)
        # Where there is no `mvcgen`, `simp` still makes a fold of a loop that never ends early.
        if not LOOPS.isdisjoint(uses) and not goal.constant(WP_RULE):
            yield step(act("simp", (definition, Text("← apply_ite"))), W["loop_as_fold"])
    for fold in sorted(goal.heads & _FOLDS.keys()):
        yield step(act("simp_only", (Text(_FOLDS[fold]),), EVERYWHERE), W["list_fold"])


def normal_forms(goal: Goal) -> Iterator[Candidate]:
    if goal.facts:
        yield closer(act("simp", (), EVERYWHERE), W["simp"], follow=W["simp_follow"])
    if not goal.types & NUMBERS:
        return
    everywhere: Operand = EVERYWHERE if goal.facts else TARGET
    yield closer(act("norm_num", (), everywhere), W["norm_num"], follow=W["norm_num_follow"])
    if goal.heads & {"HMul.hMul", "HPow.hPow"}:
        yield step(act("ring_nf", everywhere), W["ring_nf"])
    if goal.types & FIELDS:
        if goal.target_heads & _DIVISIONS:
            yield step(act("field_simp"), W["field_simp"])
        for fact in goal.facts:
            if goal.heads_in(fact.statement) & _DIVISIONS:
                yield step(act("field_simp", fact.proof), W["field_simp_hypothesis"])
    if goal.heads & _CASTS:
        yield step(act("push_cast", everywhere), W["push_cast"])
        yield step(act("norm_cast", everywhere), W["norm_cast"])
        for fact in goal.facts[-4:]:
            yield closer(act("exact_mod_cast", fact.proof), W["exact_mod_cast"])
    if goal.carrier(goal.target) == "Nat" and goal.heads & {"HMul.hMul", "HPow.hPow"}:
        yield step(act("zify", everywhere), W["zify"])
