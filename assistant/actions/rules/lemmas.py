"""Actions that use retrieved lemmas."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from assistant.actions.action import TARGET, Lemma, Operand, Pointer, act, applied, backwards
from assistant.actions.goal import Goal
from assistant.actions.rules.idea import Idea, closer
from assistant.premises.hit import Hit, Use

_WEIGHTS = {Use.APPLY: 0.5, Use.REWRITE: 0.35, Use.REWRITE_BACK: 0.06, Use.FORWARD: 0.15}
_MAX_HINTS = 4


def lemma_uses(
    goal: Goal, hits: Sequence[Hit], shares: Mapping[str, float] | None = None
) -> Iterator[Idea]:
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
        share = 0.8**hit.hypotheses / (1 + ranks[hit.use]) if shares is None else shares[hit.name]
        weight = _WEIGHTS[hit.use] * share
        place: Operand = TARGET
        if hit.place is not None:
            place = Pointer(goal.graph.context[hit.place].entity)
        if hit.use is Use.APPLY:
            yield closer(
                act("apply", lemma), 0.5 * weight, follow=weight * (0.1 if hit.loose else 1)
            )
        elif hit.use is Use.FORWARD:
            yield Idea(act("have", goal.fresh(), applied(lemma, place)), 3 * weight, weight)
        else:
            rule = lemma if hit.use is Use.REWRITE else backwards(lemma)
            yield Idea(act("rw", (rule,), place), 3 * weight, weight)
    for use, operators in ((Use.REWRITE, ("simp_all", "grind")), (Use.HINT, ("grind",))):
        best = tuple(Lemma(hit.name) for hit in hits if hit.use is use)[:_MAX_HINTS]
        for operator in operators if best else ():
            yield closer(act(operator, goal.own_definitions + best), 0.12)
