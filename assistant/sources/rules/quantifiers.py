"""Witnesses for `∃`, and instances of hypotheses that start with `∀` or `→`."""

from collections.abc import Iterator
from itertools import islice, product

from assistant.actions.action import Lemma, Operand, Pointer, Text, act, applied
from assistant.actions.goal import Fact, Goal
from assistant.sources.candidate import Candidate, closer, step
from assistant.sources.rules.analogy import analogous_witnesses
from assistant.sources.rules.closers import unfolding_grind
from assistant.sources.rules.logic import pattern_for
from assistant.sources.rules.terms import candidate_terms, small_positive_terms, wants_positive
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["quantifiers"]
_MAX_INSTANCES = 12
_MAX_VARIABLES = 3


def witnesses(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    scope = graph.scope(goal.form)
    if scope is None or graph.head(goal.form) != "Exists":
        return
    proofs: list[Operand] = [Lemma("rfl"), *(fact.proof for fact in goal.facts[-4:])]
    for proof in proofs:
        yield closer(act("unified_witness", proof), W["unified_witness"])
    analogous = list(analogous_witnesses(goal))
    for term, weight in analogous:
        yield closer(act("witness", term).followed_by(unfolding_grind(goal)), W["witness"] * weight)
    for term, weight in (*analogous, *_choices(goal, *scope)):
        yield step(act("witness", term), W["witness"] * weight)


def _choices(goal: Goal, variable: EntityId, body: EntityId) -> list[tuple[Operand, float]]:
    if wants_positive(goal, variable, body) and goal.type_name(variable) != "Nat":
        return list(small_positive_terms(goal, variable))
    return list(candidate_terms(goal, variable))


def instances(goal: Goal) -> Iterator[Candidate]:
    for fact in goal.facts:
        if goal.graph[fact.form].form in (Form.FORALL, Form.ARROW):
            yield from _instances_of(goal, fact)


def _instances_of(goal: Goal, fact: Fact) -> Iterator[Candidate]:
    graph = goal.graph
    telescope = goal.telescope(fact.form)
    options: list[list[tuple[Operand, float]]] = []
    statement = fact.form
    variables = 0
    while graph[statement].form in (Form.FORALL, Form.ARROW) and variables <= _MAX_VARIABLES:
        binder, body = graph[statement].operands
        if graph[statement].form is Form.ARROW:
            options.append(_proofs_of(goal, binder, unify=variables == 0))
        elif graph[binder].roles == "e":
            variables += 1
            options.append(_ranked_for(goal, binder, body))
        statement = body
    if not options or variables > _MAX_VARIABLES:
        return
    unpacks = graph.head(telescope.conclusion) in ("Exists", "And", "Or")
    choices = []
    for chosen in islice(product(*(option[: 12 // max(1, variables)] for option in options)), 200):
        terms = [term for term, _ in chosen if isinstance(term, Pointer)]
        weight = 1.0 if len(set(terms)) == len(terms) else W["repeated_term"]
        for _, factor in chosen:
            weight *= factor
        choices.append((weight, applied(fact.proof, *(term for term, _ in chosen))))
    # An `∃` is the one thing that closers cannot get from the hypothesis by themselves.
    base = (
        W["instance"]
        if not unpacks
        else W["unpacked_again"]
        if _was_unpacked(goal, fact)
        else W["unpack_instance"]
    )
    scope = graph.scope(fact.form)
    if not unpacks and scope and wants_positive(goal, *scope):
        base = W["epsilon_instance"]  # Closers do not think of `ε / 2`.
    for weight, instance in sorted(choices, key=lambda choice: -choice[0])[:_MAX_INSTANCES]:
        if unpacks:
            pattern = pattern_for(goal, telescope.conclusion, goal.namer())
            yield step(act("obtain", pattern, instance), base * weight)
        else:
            yield step(act("have", goal.fresh(), instance), base * weight)


def _was_unpacked(goal: Goal, fact: Fact) -> bool:
    """Whether a later hypothesis speaks of this one's functions, and so likely came from it."""
    graph = goal.graph
    functions = {
        entity
        for entity in graph.visible(fact.form)
        if goal.is_variable(entity) and graph[graph.type_of(entity)].form is Form.ARROW
    }
    subjects = {entity for entity in graph.visible(fact.form) if goal.is_variable(entity)}
    later = goal.facts[goal.facts.index(fact) + 1 :]
    return bool(functions) and any(subjects <= set(graph.visible(f.statement)) for f in later)


def _proofs_of(goal: Goal, premise: EntityId, unify: bool) -> list[tuple[Operand, float]]:
    """With `unify`, the premise's variables are implicit, and a hypothesis can fix them."""
    graph = goal.graph
    if exact := [fact for fact in goal.facts if fact.statement == premise]:
        return [(exact[0].proof, W["exact_premise"])]
    if unify and graph.free_bound[premise]:
        return [
            (f.proof, W["unified_premise"])
            for f in goal.facts
            if graph.head(f.statement) == graph.head(premise)
        ]
    return [(Text("by grind"), W["premise_by_grind"])]


def _ranked_for(goal: Goal, variable: EntityId, body: EntityId) -> list[tuple[Operand, float]]:
    """Terms that the goal passes to the same function as the hypothesis passes `variable` win."""
    graph = goal.graph
    weights = dict(_choices(goal, variable, body))
    for use in graph.visible(body):
        if graph[use].form is Form.CALL and variable in graph[use].operands[1:]:
            function, place = graph[use].operands[0], graph[use].operands.index(variable)
            for other in goal.subterms:
                operands = graph[other].operands
                same = graph[other].form is Form.CALL and operands[0] == function
                if same and place < len(operands) and not graph.free_bound[operands[place]]:
                    weights[Pointer(operands[place])] = W["same_argument"]
    return sorted(weights.items(), key=lambda choice: -choice[1])
