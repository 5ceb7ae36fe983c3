"""One run on one file: conjecture, prove by induction, dream, and search for what is left."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from assistant.actions.action import Lemma, act
from assistant.conjecture.algebra.terms import Law
from assistant.conjecture.discovery import variants
from assistant.conjecture.discovery.dreaming import dream
from assistant.conjecture.discovery.exploration import Sieve, large_laws, small_laws
from assistant.conjecture.discovery.ranking import ranked
from assistant.conjecture.discovery.signature import groups
from assistant.conjecture.environment import Environment, OutOfTimeError
from assistant.conjecture.findings import Conjecture, Findings, Origin, Row
from assistant.conjecture.notebook import Notebook
from assistant.conjecture.proving.induction import Known
from assistant.conjecture.proving.lemma_prover import LemmaProver, Stage
from assistant.conjecture.theory import Theory
from assistant.premises.retrieval import Retriever
from assistant.search.guidance import Guidance
from assistant.search.meter import Meter
from assistant.search.proposal import Step
from assistant.solver import Imports, Settings, Solver
from assistant.srk.engine import DeclinedError
from lean_bridge.document import Hole
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.protocol import Attempt
from lean_bridge.state import Progress, State

_LARGE_CAP = 20_000
_DREAMS, _FACTS_PER_DREAM = 6, 2
_LEAST_FOR_THE_BRAIN = 12.0  # seconds, since loading it cannot be cut short
_FIRST_TRY_SECONDS, _SECOND_TRY_SECONDS, _SEARCH_SECONDS = 4.0, 8.0, 2.0


class Session:
    def __init__(
        self,
        notebook: Notebook,
        settings: Settings,
        deadline: float,
        report: Callable[[Row], None],
    ) -> None:
        self._notebook, self._settings, self.imports = notebook, settings, Imports()
        self._deadline = self._stop = deadline
        state = notebook.state
        self.theory = Theory(Environment(state, self.imports.vocabulary(state), self._poll))
        self.findings = Findings(notebook, self.theory, self.imports, report)
        self.names: list[str] = []
        self._laws: list[Law] = []
        meter = Meter(state.worker.clock)
        self._prover = LemmaProver(self.theory, meter, self.findings, self._helpers)

    def run(self, limit: int) -> None:
        """`limit` bounds the conjectures from each source."""
        with self._within(self._left() / 4):
            self._read_definitions()
        with self._within(self._left() / 6):
            self._vary_theorems(limit)
        self._enumerate(limit)
        self._induct(_FIRST_TRY_SECONDS)
        self._induct(_SECOND_TRY_SECONDS)
        if self._settings.brain and self._left() > _LEAST_FOR_THE_BRAIN:
            with self._within(self._left() / 2):
                self._dream(limit)
            self._induct(_FIRST_TRY_SECONDS)
        for conjecture in self._open():
            with self._within(self._left()):
                self._search(conjecture)

    def _read_definitions(self) -> None:
        theory = self.theory
        for spellings in self._notebook.declared(("def", "abbrev", "inductive")):
            self._poll()
            self.names += [name for name in spellings if theory.is_function(name)][:1]
        neighbours = [name for name in theory.reach(self.names) if name not in self.names]
        theory.order([*neighbours[::-1], *self.names])

    def _vary_theorems(self, limit: int) -> None:
        theory, findings = self.theory, self.findings
        theorems = list(self._read_theorems())
        sieve = Sieve(theory, self.names, theorems)
        for theorem in theorems:
            for law in variants.generalisations(theory, theorem):
                general = theory.stated(law) if theory.energy(law) == 0 else law
                findings.propose(general or law, Origin.GENERALISATION)
        similar = (
            law for known in theorems for law in variants.analogies(theory, known, self.names)
        )
        for law in islice(sieve.sift(similar), limit):
            findings.propose(law, Origin.ANALOGY)

    def _read_theorems(self) -> Iterator[Law]:
        """One that rests on a `sorry` is not conjectured again, but nor is it used."""
        environment = self.theory.environment
        for spellings in self._notebook.declared(("theorem", "lemma")):
            self._poll()
            for name in filter(environment.kind, spellings):
                with contextlib.suppress(DeclinedError):
                    if graph := environment.statement(name):
                        law = self.theory.reader(graph).theorem()
                        self.findings.known.append(
                            Known(law, name if self._is_sound(name) else None)
                        )
                        yield law

    def _is_sound(self, theorem: str) -> bool:
        constant = self.theory.environment.constant(theorem)
        tactic = f"have := @{constant.spelling if constant else theorem}"
        result = self._notebook.state.run(Attempt(tactic=tactic))
        return isinstance(result, Progress) and not result.assumptions

    def _enumerate(self, limit: int) -> None:
        theory, found, minor = self.theory, list[Law](), set[str]()
        related: list[list[str]] = []
        with self._within(self._left() / 5):
            related = groups(theory, self.names)
            for group in related:
                laws, defined = small_laws(theory, group)
                found, minor = found + laws, minor | defined
        with self._within(self._left() / 6):
            for group in related:
                found += large_laws(theory, group, minor, _LARGE_CAP // len(related))
        with self._within(self._left() / 3):
            self._laws = ranked(theory, found, minor)
        with self._within(self._left() / 8):
            for law in islice(self._sieve().sift(self._laws), limit):
                if not law.heads().isdisjoint(self.names):
                    self.findings.propose(law, Origin.ENUMERATION)

    def _dream(self, limit: int) -> None:
        brain, facts = (
            self._settings.brain,
            [k.law for k in self.findings.known if not k.law.premises],
        )
        assert brain is not None
        sieve, retrieve = self._sieve(), Retriever(self.imports.library)
        for at in range(0, min(len(facts), _DREAMS * _FACTS_PER_DREAM), _FACTS_PER_DREAM):
            dreamt = dream(self.theory, brain, retrieve, facts[at : at + _FACTS_PER_DREAM])
            for law in islice(sieve.sift(ranked(self.theory, dreamt)), limit // _DREAMS + 1):
                self.findings.propose(law, Origin.DREAM)

    def _induct(self, seconds: float) -> None:
        """On each conjecture that has more lemmas to use than when it was last tried."""
        findings = self.findings
        for conjecture in self._open():
            is_first = conjecture.lemmas_at_last_try < 0
            if conjecture.lemmas_at_last_try < len(findings.known):
                with self._within(seconds):
                    if is_first and self._is_idle(conjecture):
                        findings.open.remove(conjecture)
                    elif not self._prover.prove(conjecture.law) and is_first:
                        self._refute(conjecture)
                conjecture.lemmas_at_last_try = len(findings.known)

    def _is_idle(self, conjecture: Conjecture) -> bool:
        """Whether it is ill-typed, false by the SRK, true by unfolding, or in the library."""
        law, inducer = conjecture.law, self._prover.inducer
        if (goal := self.findings.goal(law, inducer)) is None or self._guidance().is_false(goal):
            return True
        own = [
            n
            for n in self.theory.reach(law.heads())
            if self.theory.environment.kind(n) == "definition"
        ]
        checks = [
            act("simp"),
            act("simp_only", tuple(map(Lemma, own))) if own else act("library_search"),
        ]
        steps = (inducer.world.step(goal, check, 1.0) for check in checks)
        return any(isinstance(step, Step) and not step.states for step in steps)

    def _refute(self, conjecture: Conjecture) -> None:
        goal = self.findings.goal(conjecture.law, self._prover.inducer)
        if goal and self._guidance().glance(goal) is not None:
            self.findings.open.remove(conjecture)

    def _search(self, conjecture: Conjecture) -> None:
        if (goal := self.findings.goal(conjecture.law, self._prover.inducer)) is None:
            return
        brain = self._settings.brain
        can_load = brain and (brain.is_loaded or self._left() > _LEAST_FOR_THE_BRAIN)
        seconds = min(_SEARCH_SECONDS, self._left() / 2)
        settings = replace(self._settings, timeout=seconds, brain=brain if can_load else None)
        solver = Solver(_hole_at(goal), "", self.imports, settings)
        for script in solver.next_scripts():
            self.findings.write(conjecture.law, script, self._prover.inducer)
        if solver.counterexample is not None:
            self.findings.open.remove(conjecture)

    def _helpers(self) -> list[Stage]:
        """What is conjectured anyway comes first."""
        return [Stage([c.law for c in self.findings.open]), Stage(self._laws, generalises=True)]

    def _open(self) -> Iterator[Conjecture]:
        for conjecture in list(self.findings.open):
            if conjecture in self.findings.open and self._left() > 0:
                yield conjecture

    def _sieve(self) -> Sieve:
        laws = [each.law for each in (*self.findings.known, *self.findings.open)]
        return Sieve(self.theory, self.names, laws)

    def _guidance(self) -> Guidance:
        return Guidance(self.theory.environment.vocabulary, self._settings.srk, _SEARCH_SECONDS)

    @contextlib.contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        """The block is cut short when its time is up, or if it brings Lean down."""
        self._stop = min(self._deadline, time.monotonic() + seconds)
        with contextlib.suppress(OutOfTimeError, RequestError, WorkerLostError):
            yield

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _poll(self) -> None:
        if time.monotonic() > self._stop:
            raise OutOfTimeError


def _hole_at(goal: State) -> Hole:
    return Hole(0, 0, "block", "", "goal", False, (goal,))
