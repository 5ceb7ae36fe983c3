"""Actions that use one retrieved lemma, in the way that it fits the goal."""

import re
from collections.abc import Iterator, Mapping, Sequence

from assistant.actions.action import TARGET, Lemma, Operand, Pointer, Text, act, applied, backwards
from assistant.actions.goal import Goal
from assistant.premises.hit import Hit, Use
from assistant.premises.origin import is_own
from assistant.sources.candidate import Candidate, closer, step
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId

W = WEIGHTS["lemmas"]


def lemma_uses(goal: Goal, hits: Sequence[Hit], shares: Mapping[str, float]) -> Iterator[Candidate]:
    """Most hits fail to unify at once, so trying one is cheap and following it is not."""
    for hit in hits:
        if hit.use is Use.HINT:
            continue
        lemma, weight = Lemma(hit.name), W[hit.use.name.lower()] * shares.get(hit.name, 0.0)
        place: Operand = TARGET
        if hit.place is not None:
            place = Pointer(goal.graph.context[hit.place].entity)
        if hit.use is Use.APPLY:
            follow = weight * (W["loose"] if hit.loose else 1)
            yield closer(act("apply", lemma), W["apply_try"] * weight, follow)
            if hit.hypotheses and goal.facts:
                discharged = act("apply", lemma).followed_by(act("assumption"))
                yield closer(discharged, W["apply_try"] * weight)
        elif hit.use is Use.FORWARD:
            fact = applied(lemma, place)
            yield Candidate(act("have", goal.fresh(), fact), W["rewrite_try"] * weight, weight)
            yield closer(act("apply", fact), W["rewrite_try"] * weight, W["rewrite_try"] * weight)
        elif hit.use in (Use.REWRITE, Use.REWRITE_BACK):
            rule = lemma if hit.use is Use.REWRITE else backwards(lemma)
            yield Candidate(act("rw", (rule,), place), W["rewrite_try"] * weight, weight)
        elif isinstance(place, Pointer):
            yield from _splits(goal, hit, place.entity, weight)


def _splits(goal: Goal, hit: Hit, example: EntityId, weight: float) -> Iterator[Candidate]:
    """On the goal's first variables of the example's type. The user's own ways count for more."""
    if (constant := goal.vocabulary.constant(hit.name)) is None:
        return
    weight += W["own_split"] * is_own(constant.origin)
    alike = [
        v
        for v in goal.subterms
        if goal.is_variable(v) and goal.type_name(v) == goal.type_name(example)
    ]
    if not constant.forms:
        for rank, variable in enumerate(alike[:3]):
            action = act("induction_using", Pointer(variable), Lemma(hit.name))
            yield step(action, weight * W["later_variable"] ** rank)
        return
    name, labels = goal.namer(), [goal.graph[variable].label for variable in alike]
    patterns = (re.sub(r"\{(.*?)\}", lambda new: name(new[1]), constant.forms) for _ in alike)
    splits = [
        f"obtain {pattern[1:-1] if pattern[0] == '(' else pattern} := {constant.spelling} {label}"
        for pattern, label in zip(patterns, labels, strict=True)
    ]
    # With one form there is nothing to choose, so all are taken at once.
    for rank, text in enumerate(splits[:3] if "|" in constant.forms else ["\n".join(splits)]):
        if text:
            yield step(act("proposed", Text(text)), weight * W["later_variable"] ** rank)
