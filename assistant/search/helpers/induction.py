"""One plain attempt at a goal: induction, a few case splits, and `simp` or `grind` on each case."""

import contextlib
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from assistant.actions.action import EVERYWHERE, Action, Lemma, Operand, act
from assistant.actions.goal import Goal
from assistant.actions.proof import Proof, Step
from assistant.actions.world import LeanWorld
from assistant.budget import Clock
from assistant.errors import DeclinedError
from assistant.laws.logic.terms import Law
from assistant.laws.theory import Theory
from assistant.search.helpers.stuck import applicable, forms
from assistant.search.helpers.subjects import case_splits, inductions
from assistant.sources.rules.logic import binder_names
from lean_bridge.hypergraph.graph import Form
from lean_bridge.workers.state import State

_MAX_INDUCTIONS, _MAX_SPLITS = 3, 2
_MAX_FOR_SIMP, _MAX_FOR_GRIND = 24, 6
_SECONDS = {"simp": 0.6, "grind": 1.2}


class Known(NamedTuple):
    law: Law
    name: str | None  # None for a hypothesis


class Inducer:
    """`actions` keeps the action behind each step, so that a proof can be learnt from."""

    def __init__(self, theory: Theory, clock: Clock, known: Sequence[Known]) -> None:
        self.actions: dict[tuple[State, str], Action] = {}
        self._theory, self._clock, self._known = theory, clock, known
        self._failed: set[tuple[Hashable, Action]] = set()
        self._unfolded: dict[State, list[State]] = {}
        self.world = LeanWorld(clock, theory.environment.vocabulary)

    def forget_states(self) -> None:
        environment = self._theory.environment
        environment.state.free(self.world.created)
        self.world, self.actions = LeanWorld(self._clock, environment.vocabulary), {}
        self._unfolded.clear()

    def attempt(self, state: State, stuck: list[State]) -> Proof[State] | None:
        """On failure, `stuck` has the first case of each induction that stayed open."""
        goal = self._goal(state)
        if goal.graph[goal.target].form in (Form.FORALL, Form.ARROW) and binder_names(goal):
            step = self._step(state, act("intro", binder_names(goal)))
            inner = self.attempt(step.states[0], stuck) if step and step.states else None
            return Proof(state, step, (inner,)) if step and inner else None
        if proof := self.close(state):
            return proof
        for action in list(inductions(self._theory, goal))[:_MAX_INDUCTIONS]:
            if proof := self._on_each_case(state, action, _MAX_SPLITS, stuck):
                return proof
        return None

    def close(self, state: State) -> Proof[State] | None:
        names, known = self._names(state), self.known_about(state)
        rewrites = [Lemma(k.name) for k in known if k.name and k.law.sides][-_MAX_FOR_SIMP:]
        facts: list[Operand] = [EVERYWHERE] if state.graphs[0].facts else []
        step = self._step(state, act("simp", (*self.definitions(names), *rewrites, *facts)))
        if step is None or step.states:
            hints = self._hints(known, [state, *self.unfolded(state)]) if known else []
            step = self._step(state, act("grind", (*map(Lemma, names), *hints)))
        return Proof(state, step) if step and not step.states else None

    def unfolded(self, state: State) -> list[State]:
        if state not in self._unfolded:
            step = self._step(state, act("simp", self.definitions(self._names(state))))
            self._unfolded[state] = list(step.states[:1]) if step else []
        return self._unfolded[state]

    def definitions(self, names: list[str]) -> tuple[Lemma, ...]:
        return tuple(Lemma(n) for n in names if self._theory.environment.kind(n) == "definition")

    def known_about(self, state: State) -> list[Known]:
        """The theorems whose left sides have only functions that the goal can come to."""
        names, is_function = set(self._names(state)), self._theory.is_function
        lefts = ((k, Law(k.law.sides[0]) if k.law.sides else k.law) for k in self._known if k.name)
        return [known for known, left in lefts if set(filter(is_function, left.heads())) <= names]

    def _on_each_case(
        self, state: State, action: Action, splits: int, stuck: list[State]
    ) -> Proof[State] | None:
        if (step := self._step(state, action)) is None:
            return None
        proofs = []
        for case in step.states:
            proof = self.close(case)
            for split in (
                case_splits(self._theory, self._goal(case)) if splits and not proof else ()
            ):
                proof = self._on_each_case(case, split, splits - 1, [])
            if proof is None:
                stuck.append(case)
                return None
            proofs.append(proof)
        return Proof(state, step, tuple(proofs))

    def _hints(self, known: list[Known], states: list[State]) -> list[Lemma]:
        """The lemmas that fit the goal. `grind` is slow to fail when it is handed many."""
        goals = []
        for state in states:
            with contextlib.suppress(DeclinedError):
                goals += forms(self._theory, state.graphs[0])
        fitting = [k.name for k in known if any(applicable(self._theory, [k.law], goals))]
        return [Lemma(name) for name in fitting[:_MAX_FOR_GRIND] if name]

    def _step(self, state: State, action: Action) -> Step[State] | None:
        self._theory.environment.poll()
        if (key := (self.world.key(state), action)) in self._failed:
            return None
        started = self._clock.now()
        step = self.world.step(state, action, _SECONDS.get(action.name, 2.0))
        self._clock.charge(started, action.operator.seconds)
        if not isinstance(step, Step) or step.assumptions or not all(s.graph for s in step.states):
            self._failed.add(key)
            return None
        self.actions[state, step.tactic] = action
        return step

    def _goal(self, state: State) -> Goal:
        return Goal(state.graphs[0], self._theory.environment.vocabulary)

    def _names(self, state: State) -> list[str]:
        goal = self._goal(state)
        return self._theory.reach(goal.graph.head(entity) for entity in goal.subterms)
