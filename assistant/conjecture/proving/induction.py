"""One plain attempt at a goal: induction, a few case splits, and `simp` or `grind` on each case."""

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from assistant.actions.action import EVERYWHERE, Action, Lemma, Operand, Pointer, act
from assistant.actions.goal import Goal
from assistant.actions.rules.logic import binder_names
from assistant.conjecture.algebra.terms import Law, Term
from assistant.conjecture.proving.stuck import applicable, forms, goal_law
from assistant.conjecture.reading import entity_of
from assistant.conjecture.theory import Theory
from assistant.search.lean_world import LeanWorld
from assistant.search.meter import Meter
from assistant.search.proof import Proof
from assistant.search.proposal import Step
from assistant.srk.engine import DeclinedError
from lean_bridge.hypergraph.graph import Form
from lean_bridge.state import State

_MAX_INDUCTIONS, _MAX_SPLITS = 3, 2
_MAX_FOR_SIMP, _MAX_FOR_GRIND = 24, 6
_SECONDS = {"simp": 0.6, "grind": 1.2}


class Known(NamedTuple):
    law: Law
    name: str | None  # None for a hypothesis


class Inducer:
    """`actions` keeps the action behind each step, so that a proof can be learnt from."""

    def __init__(self, theory: Theory, meter: Meter, known: Sequence[Known]) -> None:
        self.actions: dict[tuple[State, str], Action] = {}
        self._theory, self._meter, self._known = theory, meter, known
        self._failed: set[tuple[Hashable, Action]] = set()
        self._unfolded: dict[State, list[State]] = {}
        self.world = LeanWorld(meter, theory.environment.vocabulary)

    def forget_states(self) -> None:
        environment = self._theory.environment
        environment.state.free(self.world.created)
        self.world, self.actions = LeanWorld(self._meter, environment.vocabulary), {}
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
        for action in list(self._inductions(goal))[:_MAX_INDUCTIONS]:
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
            for split in self._splits(case) if splits and not proof else ():
                proof = self._on_each_case(case, split, splits - 1, [])
            if proof is None:
                stuck.append(case)
                return None
            proofs.append(proof)
        return Proof(state, step, tuple(proofs))

    def _inductions(self, goal: Goal) -> Iterator[Action]:
        theory, graph, scores = self._theory, goal.graph, Counter[Term]()
        for fact in goal.facts:
            if theory.environment.kind(
                head := graph.head(fact.statement)
            ) == "inductive" and theory.is_function(head):
                yield act("induction", fact.proof)
        law = self._law(goal)
        for term in law.subterms() if law else ():
            rows = theory.patterns(term.head)
            for at, argument in enumerate(term.arguments):
                if argument.is_variable and goal.is_variable(entity_of(argument)):
                    is_matched = any(row[at : at + 1] > (0,) for row in rows)
                    scores[argument] += is_matched * (2 if theory.is_function(term.head) else 1)
        variables = [v for v in law.variables() if goal.is_variable(entity_of(v))] if law else []
        for subject in [variable for variable, score in scores.most_common(2) if score]:
            others = [
                Pointer(entity_of(v)) for v in variables if v != subject and v.sort.name != "→"
            ]
            operands = Pointer(entity_of(subject)), *([tuple(others)] if others else [])
            yield act("induction_generalizing" if others else "induction", *operands)
        for name in filter(theory.is_function, sorted(goal.target_heads)):
            constant = theory.environment.constant(name)
            if constant and constant.recursive and {sum(r) for r in theory.patterns(name)} != {1}:
                yield act("fun_induction", Lemma(name))

    def _splits(self, state: State) -> list[Action]:
        """On a variable that keeps a function from unfolding, though another pattern fits."""
        goal = self._goal(state)
        law = self._law(goal)
        for term in [*law.conclusion.subterms(), *law.subterms()] if law else ():
            for row in self._theory.patterns(term.head):
                matched = [a for depth, a in zip(row, term.arguments, strict=False) if depth]
                blocking = [a for a in matched if a.is_variable] if len(matched) > 1 else []
                if max(row, default=0) > 1:
                    blocking += [v for a in matched for v in a.arguments if v.sort == a.sort]
                for subject in blocking:
                    if subject.is_variable and goal.is_variable(entity_of(subject)):
                        return [act("cases", Pointer(entity_of(subject)))]
        return []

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
        started = self._meter.now()
        step = self.world.step(state, action, _SECONDS.get(action.name, 2.0))
        self._meter.charge(started, action.operator.seconds)
        if not isinstance(step, Step) or step.assumptions or not all(s.graph for s in step.states):
            self._failed.add(key)
            return None
        self.actions[state, step.tactic] = action
        return step

    def _goal(self, state: State) -> Goal:
        return Goal(state.graphs[0], self._theory.environment.vocabulary)

    def _law(self, goal: Goal) -> Law | None:
        """The goal, without the hypotheses that share no variable with its target."""
        with contextlib.suppress(DeclinedError):
            law = goal_law(self._theory, goal.graph)
            own = set(law.conclusion.variables())
            return law._replace(premises=tuple(p for p in law.premises if own & set(p.variables())))
        return None

    def _names(self, state: State) -> list[str]:
        goal = self._goal(state)
        return self._theory.reach(goal.graph.head(entity) for entity in goal.subterms)
