"""Unfolds the notation that an instance of the user's defines, such as their `+` or `≤`."""

from collections.abc import Iterator

from assistant.actions.action import Action, Text, act
from assistant.sources.candidate import step
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS

W = WEIGHTS["notation"]
_SECONDS = 0.02


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        exposures = leaf.state.exposures()
        changes = [f"change {text}" + f" at {place}" * bool(place) for place, text in exposures]
        weights = dict.fromkeys(changes, W["one"]) | {"\n".join(changes): W["all"]}
        found = (step(act("proposed", Text(text)), weights[text]) for text in weights if text)
        return context.proposals(found, leaf.discount)

    if leaf.goal and leaf.goal.has_own_instances:
        yield Deferred(find, W["all"] * leaf.discount, _SECONDS)
