"""Next steps for one goal: the policy's best actions that Lean accepts and that lead somewhere."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from assistant.actions.action import Action
from assistant.actions.proof import Step
from assistant.algebra.printing import bullet
from assistant.budget import Budget, Clock
from assistant.prover.advice.advice import Lemma, Suggestion
from assistant.prover.advice.cursor import Trial
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from assistant.sources.policy import Policy
from assistant.sources.proposal import Deferred, Proposal
from assistant.srk.kernel import SrkMode, total_energy
from assistant.writing.placement import Placement, placements
from assistant.writing.script import Case, Script, renaming
from assistant.writing.tidy import BARE_SIMP, HAS_ALTERNATIVES, squeezings, with_names
from lean_bridge.workers.state import State

MAX_STEPS = 6
_ROUND_SECONDS, _TACTIC_SECONDS = 0.5, 0.25
_ENGINE_SHARE = 0.2  # of the time for all energies, for one engine on one goal
_EASY_ROUND_SECONDS = 0.2
_QUICK_COMMAND_SECONDS = 0.3  # A slower one is not elaborated again for each step.
_TYPICAL_SECONDS = 0.02


@dataclass
class _Found:
    suggestion: Suggestion
    action: Action
    weight: float
    states: tuple[State, ...]


def lemmas_in(state: State, tactics: str) -> tuple[Lemma, ...]:
    return tuple(Lemma(*lemma) for lemma in state.lemmas_in(tactics))


class Steps:
    def __init__(self, trial: Trial, has_steps: bool, imports: Imports, settings: Settings) -> None:
        """`has_steps`: the user's own steps go on with the goal after the hole."""
        self._has_steps = has_steps
        self._trial, self._hole, self._root = trial, trial.goal, trial.goal.states[0]
        self._library = imports.library
        self._clock = self._root.worker.clock
        self._srk = settings.context(self._root, imports).srk
        brain = settings.brain if settings.brain and settings.brain.is_loaded else None
        quick = replace(settings, srk=SrkMode.OFF, brain=brain, language_model=None, seed=0)
        context = quick.context(self._root, imports, Budget(settings.timeout, Clock(self._clock)))
        self._world, self._policy = context.world, Policy(context)
        self._found: list[_Found] = []
        self._outcomes: set[Hashable] = {(self._world.likeness(self._root),)}
        self._total_weight = 0.0
        self.is_easy = False  # One of the actions closes the goal, so a proof will not be long.

    def rounds(self) -> Iterator[tuple[Suggestion, ...]]:
        """The best steps so far, each time that they change."""
        if len(self._hole.states) > 1:
            return
        choices = self._policy(self._root, False)
        self._add_weights(rules := [choice for choice in choices if isinstance(choice, Proposal)])
        yield from self._try(rules)
        for choice in choices:
            if isinstance(choice, Deferred) and self._library.is_loaded and not self.is_easy:
                proposals = choice.find(_ROUND_SECONDS) or []
                if self._add_weights(proposals):
                    yield self.best()
                yield from self._try(proposals)

    def best(self) -> tuple[Suggestion, ...]:
        best, total = self._found[:MAX_STEPS], self._total_weight
        return tuple(replace(found.suggestion, confidence=found.weight / total) for found in best)

    def add_energies(self, seconds: float) -> bool:
        """For the steps that have none yet. Says whether any has gained one.

        A step is judged by the worst goal that it leaves.
        """
        deadline, has_gained = self._clock() + seconds, False

        @cache
        def energy(state: State) -> dict[str, float]:
            return self._srk.measure(state, seconds * _ENGINE_SHARE)

        for found in self._found[:MAX_STEPS]:
            if found.suggestion.energy_change is None and self._clock() < deadline:
                energies = [energy(state) for state in (self._root, *found.states)]
                if any(energies):
                    before, *after = map(total_energy, energies)
                    found.suggestion = replace(found.suggestion, energy_change=max(after) - before)
                    has_gained = True
        return has_gained

    def _add_weights(self, proposals: Sequence[Proposal[Action]]) -> bool:
        """Says whether a step that is already found has gained."""
        self._total_weight += sum(max(p.weight, p.follow) for p in proposals)
        weights = {proposal.action: proposal.follow for proposal in proposals}
        again = [found for found in self._found if found.action in weights]
        for found in again:
            found.weight += weights[found.action]
        self._found.sort(key=lambda found: -found.weight)
        return bool(again)

    def _try(self, proposals: Sequence[Proposal[Action]]) -> Iterator[tuple[Suggestion, ...]]:
        started = self._clock()
        for proposal in sorted(proposals, key=lambda p: -p.follow / (_TYPICAL_SECONDS + p.cost)):
            if self._clock() - started > (_EASY_ROUND_SECONDS if self.is_easy else _ROUND_SECONDS):
                return
            weights = [found.weight for found in self._found[MAX_STEPS - 1 :]]
            if proposal.follow > max(weights, default=0) and self._add(proposal):
                yield self.best()

    def _add(self, proposal: Proposal[Action]) -> bool:
        if any(found.action == proposal.action for found in self._found):
            return False
        step = self._world.step(self._root, proposal.action, _TACTIC_SECONDS)
        if isinstance(step, Step) and step.states and BARE_SIMP.match(step.tactic):
            if not (squeezed := squeezings(self._root, step.tactic, _TACTIC_SECONDS)):
                return False
            step = self._world.run(self._root, squeezed[0], _TACTIC_SECONDS, "simp")
        if not isinstance(step, Step):
            return False
        if not step.states:
            self.is_easy |= not step.assumptions
            return False
        if (outcome := tuple(map(self._world.likeness, step.states))) in self._outcomes:
            return False
        self._outcomes.add(outcome)
        if any(map(self._srk.is_false, step.states)) or not (placed := self._place(step)):
            return False
        suggestion = Suggestion(
            kind="step",
            text=step.tactic,
            edit=self._trial.in_original(placed.edit),
            goals=tuple(state.printed() for state in step.states),
            lemmas=lemmas_in(self._root, step.tactic),
            assumptions=step.assumptions,
            replaces=self._trial.replaced,
        )
        self._found.append(_Found(suggestion, proposal.action, proposal.follow, step.states))
        self._found.sort(key=lambda found: -found.weight)
        return True

    def _place(self, step: Step[State]) -> Placement | None:
        document, text = self._trial.document, self._trial.document.source.text
        if self._has_steps:
            return self._place_before_steps(step)
        for script in _scripts(step):
            named = with_names(self._root.renamed, script)
            for placement in placements(named, self._hole, text, [])[:2]:
                is_slow = self._trial.seconds > _QUICK_COMMAND_SECONDS
                if (is_slow and self._found) or not document.check([placement.edit])[0].objection:
                    return placement
        return None

    def _place_before_steps(self, step: Step[State]) -> Placement | None:
        text, lines, continued = self._trial.document.source.text, [step.tactic], step.states[0]
        if text[self._hole.stop : self._hole.following[0]].strip() == step.tactic:
            return None
        if self._hole.unfocused:  # One goal is left, so that the others' steps still meet theirs.
            *surplus, continued = step.states
            if any(len(state.graphs) > 1 for state in step.states):
                return None
            for state in surplus:
                lines += bullet([*renaming(state.renamed), "sorry"])
        script = Script("\n".join([*lines, *renaming(continued.renamed)]))
        named = with_names(self._root.renamed, script)
        return placements(named, replace(self._hole, unfocused=False), text, [])[0]


def _scripts(step: Step[State]) -> Iterator[Script]:
    """The step with a `sorry` for each goal that it leaves."""
    cases: list[Case] = []
    for state in step.states:
        linked = [Case("", (), Script("sorry"))] * (len(state.graphs) - 1)
        cases += [Case(state.tag, state.renamed, Script("sorry")), *linked]
    if HAS_ALTERNATIVES.match(step.tactic) and all(case.tag for case in cases):
        yield Script(step.tactic, tuple(cases), structured=True)
    yield Script(step.tactic, tuple(cases))
