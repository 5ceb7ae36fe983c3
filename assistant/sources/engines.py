"""The SRK's engines as a source of actions, and of counterexamples to the root."""

from collections.abc import Iterator
from functools import partial
from math import inf

from assistant.actions.action import Action, Text, act
from assistant.sources.brain import witness_weights
from assistant.sources.context import Context
from assistant.sources.proposal import SECONDS_PER_GOAL, Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.srk.kernel import Refuter
from assistant.weights import WEIGHTS

W = WEIGHTS["engines"]


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    if leaf.goal is None:
        return
    factor = leaf.discount * (W["favour"] if context.favoured_goals > 0 else 1.0)
    context.favoured_goals -= 1
    for name, engine, weight in context.srk.relevant(leaf.goal):
        yield Deferred(partial(_witnesses, name, leaf, context), weight * factor, engine.seconds)


def refute(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(refuter: Refuter, seconds: float) -> list[Proposal[Action]] | None:
        return [] if context.srk.refute(leaf.state, refuter, seconds) is None else None

    for refuter in context.srk.refuters(leaf.goal) if leaf.goal and leaf.is_root else ():
        yield Deferred(partial(find, refuter), refuter.weight, refuter.seconds, refuter.is_quick)


def _witnesses(name: str, leaf: Leaf, context: Context, seconds: float) -> list[Proposal[Action]]:
    witnesses, proposals = context.srk.consult(name, leaf.state, seconds), []
    extra = witness_weights(leaf.state, context) if witnesses else {}
    for witness in witnesses:
        action = act("srk", Text("\n".join(witness.steps)))
        cost, limit = action.operator.seconds, min(context.seconds / 2, witness.limit or inf)
        if witness.closes:
            weight, follow = W["closing"] * witness.weight, W["closing_follow"] * witness.weight
            weight *= W["certain"] if witness.weight >= 1 else 1.0
        else:
            own = W["lossless"] if witness.lossless else W["step"] * witness.weight
            weight = follow = own * leaf.discount
            cost, limit = cost + SECONDS_PER_GOAL, limit / 2
        proposals.append(Proposal(action, weight + extra.get(action, 0.0), follow, cost, limit))
    return proposals
