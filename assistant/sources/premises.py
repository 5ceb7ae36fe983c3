"""Retrieved lemmas as a source of actions. The Brain ranks them, if there is one."""

from collections.abc import Iterator
from math import sqrt

from assistant.actions.action import Action
from assistant.sources.brain import brain_candidates
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.rules.lemmas import lemma_uses
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS
from lean_bridge.errors import RequestError, WorkerLostError

W = WEIGHTS["policy"]
_SECONDS = 0.15


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    if (goal := leaf.goal) is None:
        return
    discount = leaf.discount
    if context.brain:  # To introduce through a definition hides it from the lemmas about it.
        discount = sqrt(discount) if goal.form == goal.target else 1.0

    def find(_: float) -> list[Proposal[Action]]:
        try:
            if context.brain:
                return context.proposals(brain_candidates(leaf.state, goal, context), discount)
            return context.proposals(lemma_uses(goal, context.hits(leaf.state)), discount)
        except (RequestError, WorkerLostError):
            return []

    yield Deferred(find, W["brain" if context.brain else "retrieval"] * discount, _SECONDS)
