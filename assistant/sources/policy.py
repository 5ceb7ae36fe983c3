"""The policy and the value that guide search. The policy joins what every source proposes."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

from assistant.actions.action import Action
from assistant.actions.goal import Goal
from assistant.brain.ranker import BrainInput
from assistant.loading import load
from assistant.sources.context import Context
from assistant.sources.proposal import Choice, Deferred, Proposal
from assistant.sources.rules.table import discount_among
from assistant.sources.source import Leaf, Source
from assistant.weights import WEIGHTS
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

SOURCES: tuple[str, ...] = (
    "assistant.sources.rules.table:propose",
    "assistant.sources.premises:propose",
    "assistant.sources.hammers:propose",
    "assistant.sources.instances:propose",
    "assistant.sources.precedents:propose",
    "assistant.sources.notation:propose",
    "assistant.sources.chains:propose",
    "assistant.sources.engines:propose",
    "assistant.sources.engines:refute",
    "assistant.sources.testing:prune",
    "assistant.sources.native:propose",
    "assistant.sources.derivations:propose",
    "assistant.sources.language_model:propose",
)

C = TypeVar("C", bound=Choice[Action])

W = WEIGHTS["policy"]
_NOISE = 1.0  # the spread of the logarithm of a weight, for any seed but 0


class Policy:
    def __init__(self, context: Context, hints: Sequence[Proposal[Action]] = ()) -> None:
        """`hints` are proposed at every goal."""
        self._context, self._hints = context, hints
        self._sources: list[tuple[str, Source]] = [
            (path.partition(":")[0].rpartition(".")[2], resolve_name(path)) for path in SOURCES
        ]
        self._random = random.Random(context.seed)

    def __call__(self, state: State, is_root: bool) -> Sequence[Choice[Action]]:
        """Nothing for a subgoal that is known to be false."""
        context = self._context
        if not is_root and context.srk.is_false(state):
            return []
        goal = Goal(state.graph, context.vocabulary) if state.graph else None
        _, last = context.world.origins.get(state, (0, None))
        is_unpacking = last is not None and last.name in ("obtain", "subst")
        choices: list[Choice[Action]] = []
        for name, source in self._sources:
            discount = discount_among(c for c in choices if isinstance(c, Proposal))
            leaf = Leaf(state, goal, is_root, discount, is_unpacking)
            found = list(source(leaf, context))
            ready = [choice for choice in found if isinstance(choice, Proposal)]
            choices += ready if is_root else self._judged(leaf, name, ready)
            later = (choice for choice in found if isinstance(choice, Deferred))
            choices += (replace(c, find=partial(self._find, leaf, name, c)) for c in later)
        if is_root and goal and context.brain:
            choices = self._judged_later(Leaf(state, goal, is_root, 1.0), choices)
        choices += self._hints
        return list(map(self._with_noise, choices))

    def _find(
        self, leaf: Leaf, source: str, deferred: Deferred[Action], seconds: float
    ) -> Sequence[Proposal[Action]] | None:
        try:
            found = deferred.find(seconds)
        except (RequestError, WorkerLostError):
            return []
        return found and list(map(self._with_noise, self._judged(leaf, source, found)))

    def _judged(
        self, leaf: Leaf, source: str, proposals: Sequence[Proposal[Action]]
    ) -> Sequence[Proposal[Action]]:
        context = self._context
        if not (context.brain and leaf.goal and proposals):
            return proposals
        if context.outcomes is None:
            with leaf.state.worker.warming_up():
                fresh = load("assistant.sources.outcomes:Outcomes")(context)
            context.outcomes = context.outcomes or fresh
        assert context.outcomes is not None
        return context.outcomes.judge(leaf.state, leaf.goal, source, proposals)

    def _judged_later(self, root: Leaf, choices: list[Choice[Action]]) -> list[Choice[Action]]:
        """The closers that go first must not wait for the Brain."""
        rest = [c for c in choices if isinstance(c, Proposal) and not (c.first or c.assured)]
        deferred = Deferred(lambda _: rest, 0.0, 0.0, first=True)
        later = replace(deferred, find=partial(self._find, root, "table", deferred))
        return [*(choice for choice in choices if choice not in rest), later]

    def values(self, states: Sequence[State]) -> list[float]:
        """The chance of proving each."""
        values, brain = {state: _rule_value(state) for state in states}, self._context.brain
        if brain and self._context.uses_brain and (seen := [s for s in states if s.graph]):
            rankings = brain.rank([BrainInput(state.graphs[0]) for state in seen], 0)
            for state, ranking in zip(seen, rankings, strict=True):
                values[state] = W["brain_value"] * ranking.value / len(state.graphs)
        return [values[state] for state in states]

    def _with_noise(self, choice: C) -> C:
        if not self._context.seed:
            return choice
        factor = self._random.lognormvariate(0, _NOISE)
        if isinstance(choice, Deferred):
            return replace(choice, weight=choice.weight * factor)
        return replace(choice, weight=choice.weight * factor, follow=choice.follow * factor)


def _rule_value(state: State) -> float:
    """Small goals are likelier to fall, and goals tied by a metavariable much less so."""
    if state.graph is None:
        return W["printed_value"]
    size = sum(1 for _ in state.graph.visible(state.graph.target, *state.graph.facts))
    return W["value"] / (1 + size / W["value_halving_size"]) / len(state.graphs)
