"""The policy and the value that guide search. The policy joins what every source proposes."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

from assistant.actions.action import Action
from assistant.actions.goal import Goal
from assistant.brain.ranker import BrainInput
from assistant.sources.context import Context
from assistant.sources.proposal import Choice, Deferred, Proposal
from assistant.sources.rules.table import discount_among
from assistant.sources.source import Leaf, Source
from assistant.weights import WEIGHTS
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

SOURCES = (
    "assistant.sources.rules.table:propose",
    "assistant.sources.premises:propose",
    "assistant.sources.hammers:propose",
    "assistant.sources.precedents:propose",
    "assistant.sources.notation:propose",
    "assistant.sources.chains:propose",
    "assistant.sources.engines:propose",
    "assistant.sources.engines:refute",
    "assistant.sources.derivations:propose",
    "assistant.sources.language_model:propose",
)

W = WEIGHTS["policy"]
_NOISE = 1.0  # the spread of the logarithm of a weight, for any seed but 0


class Policy:
    def __init__(self, context: Context, hints: Sequence[Proposal[Action]] = ()) -> None:
        """`hints` are proposed at every goal."""
        self._context, self._hints = context, hints
        self._sources: list[Source] = [resolve_name(name) for name in SOURCES]
        self._random = random.Random(context.seed)

    def __call__(self, state: State, is_root: bool) -> Sequence[Choice[Action]]:
        """Nothing for a subgoal that is known to be false."""
        context = self._context
        if not is_root and context.srk.is_false(state):
            return []
        goal = Goal(state.graph, context.vocabulary) if state.graph else None
        choices: list[Choice[Action]] = []
        for source in self._sources:
            discount = discount_among(c for c in choices if isinstance(c, Proposal))
            choices += map(_guarded, source(Leaf(state, goal, is_root, discount), context))
        choices += self._hints
        return list(map(self._with_noise, choices)) if context.seed else choices

    def values(self, states: Sequence[State]) -> list[float]:
        """The chance of proving each."""
        values, brain = {state: _rule_value(state) for state in states}, self._context.brain
        if brain and self._context.uses_brain and (seen := [s for s in states if s.graph]):
            rankings = brain.rank([BrainInput(state.graphs[0]) for state in seen], 0)
            for state, ranking in zip(seen, rankings, strict=True):
                values[state] = W["brain_value"] * ranking.value / len(state.graphs)
        return [values[state] for state in states]

    def _with_noise(self, choice: Choice[Action]) -> Choice[Action]:
        factor = self._random.lognormvariate(0, _NOISE)
        if isinstance(choice, Deferred):
            return replace(choice, weight=choice.weight * factor)
        return replace(choice, weight=choice.weight * factor, follow=choice.follow * factor)


def _guarded(choice: Choice[Action]) -> Choice[Action]:
    """Slow work that Lean cannot do for this goal gives no proposals."""
    if isinstance(choice, Proposal):
        return choice

    def find(seconds: float) -> Sequence[Proposal[Action]] | None:
        try:
            return choice.find(seconds)
        except (RequestError, WorkerLostError):
            return []

    return replace(choice, find=find)


def _rule_value(state: State) -> float:
    """Small goals are likelier to fall, and goals tied by a metavariable much less so."""
    if state.graph is None:
        return W["printed_value"]
    size = sum(1 for _ in state.graph.visible(state.graph.target, *state.graph.facts))
    return W["value"] / (1 + size / W["value_halving_size"]) / len(state.graphs)
