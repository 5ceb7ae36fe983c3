"""One run on one file: conjecture, prove by induction, dream, and search for what is left."""

from collections.abc import Iterator
from dataclasses import replace

from assistant.actions.action import Lemma, act
from assistant.actions.proof import Step
from assistant.budget import Clock
from assistant.conjecture.budget import Budget
from assistant.conjecture.findings import Conjecture, Findings
from assistant.conjecture.sources import Sources
from assistant.search.helpers.lemma_prover import LemmaProver, Stage
from assistant.search.settings import Settings
from assistant.search.solve import Proved, Refuted, Search
from assistant.srk.kernel import Kernel
from lean_bridge.workers.state import State

_FOR_THE_BRAIN = 12.0  # the least seconds in which it is worth loading
_FIRST_TRY, _SECOND_TRY, _SEARCH = 1 / 20, 1 / 8, 1 / 30  # shares of the run, for one conjecture
_LEAST_TRY_SECONDS, _CHECK_SECONDS = 2.0, 1.0


class Session:
    def __init__(self, findings: Findings, settings: Settings, budget: Budget, limit: int) -> None:
        self.sources = Sources(findings, budget, limit)
        self._findings, self._settings, self._budget = findings, settings, budget
        self._theory = findings.theory
        clock = Clock(findings.notebook.state.worker.clock)
        self._prover = LemmaProver(self._theory, clock, findings, self._helpers)

    def run(self) -> None:
        brain, budget = self._settings.brain, self._budget
        self.sources.read_definitions()
        self.sources.vary_theorems()
        self.sources.enumerate()
        if brain and budget.left() > 3 * _FOR_THE_BRAIN:
            self._induct(_FIRST_TRY, reserve=_FOR_THE_BRAIN)
        else:
            self._induct(_FIRST_TRY)
        if brain and self._findings.known and budget.left() > 0.75 * _FOR_THE_BRAIN:
            brain.load()
            with budget.share(1 / 2):
                self.sources.dream(brain)
        self._induct(_SECOND_TRY)
        for conjecture in self._open():
            with budget.share(1):
                self._search(conjecture)

    def _induct(self, share: float, reserve: float = 0.0) -> None:
        """On each conjecture that has more lemmas, or more time, than when it was last tried."""
        findings = self._findings
        for conjecture in self._open(reserve):
            is_first, lemmas = conjecture.failed_with is None, len(findings.known)
            if conjecture.failed_with != lemmas:
                conjecture.failed_with = -1  # It stays so if time runs out.
                # Most need far less than their turn, and the last should get one too.
                waiting = 1 + sum(other.failed_with is None for other in findings.open)
                turn = max(_CHECK_SECONDS, 3 * (self._budget.left() - reserve) / waiting)
                with self._budget.at_most(min(turn, self._seconds(share))):
                    if is_first and self._is_idle(conjecture):
                        findings.open.remove(conjecture)
                    elif not self._prover.prove(conjecture.law):
                        conjecture.failed_with = lemmas
                if is_first and conjecture in findings.open:
                    with self._budget.share(1):
                        self._refute(conjecture)

    def _is_idle(self, conjecture: Conjecture) -> bool:
        """Whether it is ill-typed, false by the SRK, true by unfolding, or known already."""
        theory, inducer = self._theory, self._prover.inducer
        goal = self._findings.goal(conjecture.law, inducer)
        if goal is None or self._srk(goal).is_false(goal):
            return True
        own = inducer.definitions(theory.reach(sorted(conjecture.law.heads())))
        known = tuple(Lemma(k.name) for k in inducer.known_about(goal) if k.name and k.law.sides)
        checks = [act("rfl"), act("simp", known)]
        checks.append(act("simp_only", own) if own else act("library_search"))
        steps = (inducer.world.step(goal, check, _CHECK_SECONDS) for check in checks)
        return any(isinstance(step, Step) and not step.states for step in steps)

    def _refute(self, conjecture: Conjecture) -> None:
        goal = self._findings.goal(conjecture.law, self._prover.inducer)
        if goal and self._srk(goal).counterexample(goal) is not None:
            self._findings.open.remove(conjecture)

    def _search(self, conjecture: Conjecture) -> None:
        if (goal := self._findings.goal(conjecture.law, self._prover.inducer)) is None:
            return
        brain, left = self._settings.brain, self._budget.left()
        usable = brain if brain and (brain.is_loaded or left > _FOR_THE_BRAIN) else None
        settings = replace(self._settings, timeout=min(self._seconds(_SEARCH), left), brain=usable)
        outcome = Search(self._findings.imports, settings).solve(goal, settings.budget(goal))
        if isinstance(outcome, Proved):
            self._findings.write(conjecture.law, outcome.script, self._prover.inducer)
        elif isinstance(outcome, Refuted):
            self._findings.open.remove(conjecture)

    def _helpers(self) -> list[Stage]:
        """What is conjectured anyway comes first."""
        conjectured = [conjecture.law for conjecture in self._findings.open]
        return [Stage(conjectured), Stage(self.sources.laws, generalises=True)]

    def _open(self, reserve: float = 0.0) -> Iterator[Conjecture]:
        """Laws about the library alone come last, since `exact?` must first index it."""
        names = self.sources.names
        for conjecture in sorted(
            self._findings.open, key=lambda c: c.law.heads().isdisjoint(names)
        ):
            if conjecture in self._findings.open and self._budget.left() > reserve:
                yield conjecture

    def _seconds(self, share: float) -> float:
        return max(_LEAST_TRY_SECONDS, share * self._settings.timeout)

    def _srk(self, goal: State) -> Kernel:
        return self._settings.context(goal, self._findings.imports).srk
