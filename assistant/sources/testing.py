"""Drops a subgoal about programs that fails when they are run."""

from collections.abc import Iterator

from assistant.actions.action import Action
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS

_SECONDS = 0.05
_MAY_LOSE = ("apply", "witness", "left", "right", "congr", "gcongr", "srk", "remembered", "refine")


def prune(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    """Only after a step that can leave a false goal in place of a true one."""

    def find(_: float) -> list[Proposal[Action]] | None:
        return None if context.srk.fails_a_test(leaf.state) else []

    _, last = context.world.origins.get(leaf.state, (0, None))
    if leaf.goal and leaf.goal.own_definitions and last and last.name in _MAY_LOSE:
        yield Deferred(find, WEIGHTS["programs"]["test"], _SECONDS)
