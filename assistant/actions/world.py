"""Carries out actions in real Lean, for one hole."""

from collections.abc import Collection, Hashable
from functools import partial
from math import inf

from assistant.actions.action import Action
from assistant.actions.costs import Costs
from assistant.actions.failures import Failures
from assistant.actions.hammer import hammer
from assistant.actions.proof import Miss, Step
from assistant.actions.render import Renderer, UnspellableError
from assistant.actions.vocabulary import Vocabulary
from assistant.budget import Clock
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.hypergraph.keys import canonical_hash, exact_key
from lean_bridge.protocol import Failure
from lean_bridge.text.printed_goal import goals_in
from lean_bridge.workers.state import State

_MAX_CRASHES_PER_OPERATOR = 1
_SEARCHES = ("exact?", "try?")  # What they suggest is the step.


def _printed_key(state: State) -> Hashable:
    printed = tuple(goal.untagged for goal in goals_in(state.printed()))
    return state if any("⋯" in goal for goal in printed) else printed


class LeanWorld:
    def __init__(self, clock: Clock, vocabulary: Vocabulary) -> None:
        self.clock, self.vocabulary = clock, vocabulary
        self.banned: Collection[tuple[Hashable, str]] = ()  # a state's key, and a refused tactic
        self.created: list[State] = []
        self.costs = Costs()
        self.origins: dict[State, tuple[int, Action | None]] = {}  # its depth, and what left it
        self.seconds: dict[tuple[State, Action], float] = {}
        self._failures = Failures()
        self._renderers: dict[State, Renderer] = {}
        self._keys: dict[State, Hashable] = {}
        self._likenesses: dict[State, Hashable] = {}
        self._crashed: list[str] = []

    def key(self, state: State) -> Hashable:
        if state not in self._keys:
            self._keys[state] = exact_key(state.graphs) if state.graphs else _printed_key(state)
        return self._keys[state]

    def likeness(self, state: State) -> Hashable:
        if state not in self._likenesses:
            self._likenesses[state] = tuple(map(canonical_hash, state.graphs)) or self.key(state)
        return self._likenesses[state]

    def step(self, state: State, action: Action, seconds: float) -> Step[State] | Miss:
        # What brought the worker down on one goal would do so on the goals beneath it.
        if self._crashed.count(action.name) >= _MAX_CRASHES_PER_OPERATOR:
            return Miss.FAILED
        graph = state.graph if len(state.graphs) == 1 and not self.banned else None
        if graph and 0 < seconds <= (tried := self._failures.longest_try(graph, action)):
            return Miss.FAILED_BEFORE if tried == inf else Miss.TIMED_OUT_BEFORE
        if state not in self._renderers:
            self._renderers[state] = Renderer(state, self.vocabulary)
        try:
            render = self._renderers[state].tactic
            tactic = render(action)
            if tactic in _SEARCHES:
                state.warm_library_search()
            started = self.clock.now()
            run = partial(self.run, state, seconds=seconds, operator=action.name)
            ran = (
                hammer(state, action, seconds, self.clock, render, run)
                if action.is_hammer
                else run(tactic)
            )
            outcome = self._missed(ran, action.name) if isinstance(ran, Failure) else ran
            if not self.clock.is_repeatable and (taken := self.clock.now() - started) > 0:
                self.costs.record(action, taken)
                self.seconds[state, action] = taken
            if isinstance(outcome, Step):
                depth, _ = self.origins.get(state, (0, None))
                self.origins |= dict.fromkeys(outcome.states, (depth + 1, action))
            if graph and isinstance(outcome, Miss):
                self._failures.record(graph, action, inf if outcome is Miss.FAILED else seconds)
            return outcome
        except (UnspellableError, RequestError, WorkerLostError):
            return Miss.FAILED

    def attempt(self, state: State, tactic: str, seconds: float) -> Step[State] | None:
        """Runs again a tactic that has worked on another goal."""
        try:
            outcome = self.run(state, tactic, seconds, "")
        except (RequestError, WorkerLostError):
            return None
        return None if isinstance(outcome, Miss) else outcome

    def run(self, state: State, tactic: str, seconds: float, operator: str) -> Step[State] | Miss:
        if self.banned and (self.key(state), tactic) in self.banned:
            return Miss.FAILED
        suggest = tactic in _SEARCHES
        result = state.run(self.clock.attempt(tactic, seconds, suggest=suggest))
        if isinstance(result, Failure):
            return self._missed(result, operator)
        self.created += result.states
        if suggest:
            if not result.suggestions:
                return Miss.FAILED
            found = result.suggestions[0]
            found = " ".join(found.split()) if tactic == "exact?" else found
            return self.run(state, found, seconds, operator)
        return Step(tactic, result.states, result.assumptions)

    def _missed(self, failure: Failure, operator: str) -> Miss:
        if failure.kind == "crash":
            self._crashed.append(operator)
        return Miss.TIMED_OUT if failure.kind == "timeout" else Miss.FAILED
