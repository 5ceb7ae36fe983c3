"""Actions that use retrieved lemmas."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from assistant.actions.action import TARGET, Lemma, Operand, Pointer, act, applied, backwards
from assistant.actions.goal import Goal
from assistant.premises.hit import Hit, Use
from assistant.sources.candidate import Candidate, closer
from assistant.weights import WEIGHTS

W = WEIGHTS["lemmas"]
_MAX_HINTS = 4


def lemma_uses(
    goal: Goal, hits: Sequence[Hit], shares: Mapping[str, float] | None = None
) -> Iterator[Candidate]:
    """Most hits fail to unify at once, so trying one is cheap and following it is not.

    A lemma is weighed by its share, or else by its rank.
    """
    goal.vocabulary.look_up(hit.name for hit in hits)
    ranks: Counter[Use] = Counter()
    for hit in hits:
        ranks[hit.use] += 1
        if hit.use is Use.HINT:
            continue
        lemma = Lemma(hit.name)
        share = (
            W["per_hypothesis"] ** hit.hypotheses / (1 + ranks[hit.use])
            if shares is None
            else shares[hit.name]
        )
        weight = W[hit.use.name.lower()] * share
        place: Operand = TARGET
        if hit.place is not None:
            place = Pointer(goal.graph.context[hit.place].entity)
        if hit.use is Use.APPLY:
            yield closer(
                act("apply", lemma),
                W["apply_try"] * weight,
                follow=weight * (W["loose"] if hit.loose else 1),
            )
        elif hit.use is Use.FORWARD:
            yield Candidate(
                act("have", goal.fresh(), applied(lemma, place)), W["rewrite_try"] * weight, weight
            )
        else:
            rule = lemma if hit.use is Use.REWRITE else backwards(lemma)
            yield Candidate(act("rw", (rule,), place), W["rewrite_try"] * weight, weight)
    for use, operators in ((Use.REWRITE, ("simp_all", "grind")), (Use.HINT, ("grind",))):
        best = tuple(Lemma(hit.name) for hit in hits if hit.use is use)[:_MAX_HINTS]
        for operator in operators if best else ():
            yield closer(act(operator, goal.own_definitions + best), W["closer_with_lemmas"])
