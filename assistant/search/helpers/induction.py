"""Tree search with a narrow policy: one induction, a few case splits, and `simp` or `grind`.

There are few actions and none is tried twice, so it fails soon, and shows which case is stuck.
"""

import contextlib
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from assistant.actions.action import EVERYWHERE, Action, Lemma, Operand, act
from assistant.actions.goal import Goal
from assistant.actions.proof import Miss, Proof, Step
from assistant.actions.world import LeanWorld
from assistant.errors import DeclinedError
from assistant.laws.environment import Environment
from assistant.laws.logic.terms import Law
from assistant.laws.theory import Theory
from assistant.search.helpers.stuck import applicable, forms
from assistant.search.puct import Puct
from assistant.search.settings import Tree
from assistant.sources.proposal import Proposal
from assistant.sources.rules.induction import inductions, unblocking_cases
from assistant.sources.rules.predicates import rule_inductions
from lean_bridge.workers.state import State

_INDUCTIONS = ("induction", "induction_generalizing", "fun_induction")
_MAX_INDUCTIONS, _MAX_DEPTH = 3, 4  # An induction and two case splits leave one step to close.
_MAX_FOR_SIMP, _MAX_FOR_GRIND = 24, 6
_SECONDS = {"simp": 0.6, "grind": 1.2}


class Known(NamedTuple):
    law: Law
    name: str | None  # None if there is no theorem to cite, as for a hypothesis


def stuck_cases(tree: Tree) -> list[State]:
    """One for each induction that failed."""
    edges = tree.nodes()[0].edges
    return [case.state for edge in edges for case in [c for c in edge.children if c.dead][:1]]


class _FailFastWorld(LeanWorld):
    """A step that is slow, or rests on a `sorry`, has failed, and is not run again."""

    def __init__(self, environment: Environment, failed: set[tuple[Hashable, Action]]) -> None:
        super().__init__(environment.budget.clock, environment.vocabulary)
        self.failed, self._environment = failed, environment

    def step(self, state: State, action: Action, seconds: float) -> Step[State] | Miss:
        if (key := (self.key(state), action)) not in self.failed:
            step = super().step(state, action, seconds)
            if isinstance(step, Step) and _is_usable(step):
                return step
            self._environment.check_budget()  # If it was cut short, it may be tried again.
            self.failed.add(key)
        return Miss.FAILED


class InductionSearch:
    def __init__(self, theory: Theory, known: Sequence[Known]) -> None:
        self._theory, self._known = theory, known
        self._unfolded: dict[State, tuple[State, ...]] = {}
        self.world = _FailFastWorld(theory.environment, set())

    def free_states(self) -> None:
        self._theory.environment.state.free(self.world.created)
        self.world = _FailFastWorld(self._theory.environment, self.world.failed)
        self._unfolded.clear()

    def prove(self, state: State) -> tuple[Proof[State] | None, Tree]:
        budget = self._theory.environment.budget
        tree: Tree = Puct(self.world, self._policy, lambda s: [0.0] * len(s), max_depth=_MAX_DEPTH)
        if (proof := tree.prove(state, budget.left())) is None:
            budget.check()
        return proof, tree

    def closes(self, state: State) -> bool:
        return any(self._goals_after(state, closer) == () for closer in self._closers(state))

    def views(self, state: State) -> list[Law]:
        """The goal as laws, with its definitions unfolded if that can be done."""
        if state not in self._unfolded:
            unfold = act("simp", self.definitions(state))
            self._unfolded[state] = (self._goals_after(state, unfold) or ())[:1]
        for view in (*self._unfolded[state], state):
            with contextlib.suppress(DeclinedError):
                return forms(self._theory, view.graphs[0])
        return []

    def definitions(self, state: State) -> tuple[Lemma, ...]:
        environment = self._theory.environment
        names = (name for name in self._names(state) if environment.kind(name) == "definition")
        return tuple(Lemma(n) for n in names if not environment.vocabulary.loops_in_simp(n))

    def rewrites(self, state: State) -> tuple[Lemma, ...]:
        return tuple(lemma for lemma, law in self._lemmas(state) if law.sides)

    def _policy(self, state: State, is_root: bool) -> list[Proposal[Action]]:
        goal = Goal(state.graphs[0], self._theory.environment.vocabulary)
        by_subject: dict[Operand, Action] = {}
        found = [*rule_inductions(goal), *inductions(goal)] if is_root else unblocking_cases(goal)
        for candidate in found:
            if not is_root or (candidate.action.name in _INDUCTIONS and not candidate.action.then):
                by_subject.setdefault(candidate.action.operands[0], candidate.action)
        closers, splits = self._closers(state), list(by_subject.values())[:_MAX_INDUCTIONS]
        # The weights fall steeply, so that each action is seen through before the next.
        return [
            *(_proposal(action, 0.1**rank, False) for rank, action in enumerate(closers)),
            *(_proposal(action, 0.1**rank, True) for rank, action in enumerate(splits)),
        ]

    def _closers(self, state: State) -> list[Action]:
        """`grind` is slow to fail when it is handed many lemmas, so it gets those that fit."""
        theory, lemmas, goals = self._theory, self._lemmas(state), list[Law]()
        with contextlib.suppress(DeclinedError):
            goals = [*forms(theory, state.graphs[0]), *self.views(state)] if lemmas else []
        hints = [lemma for lemma, law in lemmas if any(applicable(theory, [law], goals))]
        rules = (*self.definitions(state), *self.rewrites(state)[-_MAX_FOR_SIMP:])
        return [
            act("simp", (*rules, EVERYWHERE) if state.graphs[0].facts else rules),
            act("grind", (*map(Lemma, self._names(state)), *hints[:_MAX_FOR_GRIND])),
        ]

    def _lemmas(self, state: State) -> list[tuple[Lemma, Law]]:
        """The theorems whose left sides have only functions that the goal can come to."""
        names, found = set(self._names(state)), []
        for law, name in self._known:
            left = Law(law.sides[0]) if law.sides else law
            if name and set(filter(self._theory.is_function, left.heads())) <= names:
                found.append((Lemma(name), law))
        return found

    def _names(self, state: State) -> list[str]:
        graph = state.graphs[0]
        return self._theory.reach(map(graph.head, graph.visible(graph.target, *graph.facts[::-1])))

    def _goals_after(self, state: State, action: Action) -> tuple[State, ...] | None:
        self.world.clock.steps += 1
        step = self.world.step(state, action, _SECONDS[action.name])
        return step.states if isinstance(step, Step) else None


def _is_usable(step: Step[State]) -> bool:
    return not step.assumptions and all(state.graph for state in step.states)


def _proposal(action: Action, weight: float, splits: bool) -> Proposal[Action]:
    cost, limit = action.operator.seconds, _SECONDS.get(action.name, 2.0)
    return Proposal(action, weight, weight * splits, cost, limit, first=not splits)
