"""A language model's text as actions for one hole. Nothing runs before Lean has vetted it."""

import time
from collections.abc import Sequence

from assistant.actions.action import Action, Text, act
from assistant.proposer.model import Model
from assistant.proposer.skeleton import skeleton
from assistant.search.proposal import Deferred, Policy, Proposal
from lean_bridge.state import State

_HINT_WEIGHT, _HINT_SECONDS, _HINT_LIMIT = 0.6, 0.03, 2.0
_ASKING_WEIGHT, _ASKING_SECONDS = 3.0, 1.0
_LONGEST_TURN = 0.25  # of the budget


def proposals(state: State, texts: Sequence[str]) -> list[Proposal[Action]]:
    safe = (text for text, fault in zip(texts, state.vet(texts), strict=True) if fault is None)
    actions = (act("proposed", Text(text)) for text in safe)
    return [Proposal(a, _HINT_WEIGHT, _HINT_WEIGHT, _HINT_SECONDS, _HINT_LIMIT) for a in actions]


def with_hints(
    policy: Policy[State, Action], hints: list[Proposal[Action]]
) -> Policy[State, Action]:
    def hinted(state: State, is_root: bool) -> Sequence[Proposal[Action] | Deferred[Action]]:
        own = policy(state, is_root)
        return own and [*own, *hints]  # A goal that is known to be false stays cut.

    return hinted


class Asker:
    def __init__(self, model: Model, source: str, seed: int, budget: float) -> None:
        self.seconds = 0.0
        self._model = model
        self._source = source
        self._seed = seed
        self._budget = budget

    def ask(self, state: State, seconds: float) -> list[str]:
        with state.worker.warming_up():
            self._model.backend()
        started = time.monotonic()
        try:
            return self._model.propose(state, self._source, self._seed, seconds)
        finally:
            self.seconds += time.monotonic() - started

    def at_each_goal(self, policy: Policy[State, Action]) -> Policy[State, Action]:
        def asking(state: State, is_root: bool) -> Sequence[Proposal[Action] | Deferred[Action]]:
            def next_steps(remaining: float) -> list[Proposal[Action]]:
                replies = self.ask(state, min(remaining, _LONGEST_TURN * self._budget))
                firsts = (step.text for text in replies for step in skeleton(state, text)[:1])
                return proposals(state, list(dict.fromkeys([*firsts, *replies])))

            own = policy(state, is_root)
            return own and [*own, Deferred(next_steps, _ASKING_WEIGHT, _ASKING_SECONDS)]

        return asking
