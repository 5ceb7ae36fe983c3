"""What a run has conjectured and proved so far."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from assistant.actions.proof import Proof
from assistant.budget import Budget
from assistant.conjecture.appending import Appender, Theorem
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.environment import Environment
from assistant.laws.logic.matching import covers, is_variant
from assistant.laws.logic.terms import Law
from assistant.laws.theory import Theory
from assistant.prover.filling import OpenFile
from assistant.prover.results import Status
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.induction import Known
from assistant.search.helpers.lemma_prover import LemmaProver, Tier
from assistant.search.settings import Tree
from assistant.sources.context import Context
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

_TIDY_SECONDS = 5.0


class Origin(StrEnum):
    ENUMERATION = "enumeration"
    GENERALISATION = "generalisation"
    ANALOGY = "analogy"
    DREAM = "dream"
    HELPER = "helper"


@dataclass(frozen=True)
class Row:
    name: str
    status: Status
    lean: str
    origin: Origin
    seconds: float  # into the run

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"seconds": round(self.seconds, 3)}


@dataclass
class Conjecture:
    law: Law
    origin: Origin
    draft: Theorem  # with `sorry`, and written early, since Lean may be gone when time is up
    is_new: bool = True
    failed_with: int | None = None  # how many lemmas were known when an induction last gave up


class Conjectures(LemmaProver):
    """Its lemmas become theorems at the end of the file, and each is reported as a row."""

    def __init__(self, file: OpenFile, budget: Budget, report: Callable[[Row], None]) -> None:
        self.appender = Appender(file.document)
        state = self.appender.state
        super().__init__(Theory(Environment(state, file.imports.vocabulary(state), budget)))
        self.budget = budget  # of the whole run
        self.names: list[str] = []  # the file's definitions
        self.laws: list[Law] = []  # all that enumeration found, ranked and not yet pruned
        self.open: list[Conjecture] = []
        self.file, self._report = file, report
        self._reported: set[str] = set()

    @contextlib.contextmanager
    def phase(self, budget: Budget) -> Iterator[None]:
        """The block is cut short when its budget is spent, or if Lean or the reader gives up."""
        self.theory.environment.budget = budget
        with contextlib.suppress(OutOfTimeError, DeclinedError, RequestError, WorkerLostError):
            yield

    def context(self) -> Context:
        return self.file.settings.context(self.appender.state, self.file.imports)

    def stated(self) -> list[Law]:
        return [known.law for known in self.known] + [other.law for other in self.open]

    def propose(self, law: Law, origin: Origin) -> None:
        if not any(covers(other, law) for other in self.stated()):
            self.open.append(Conjecture(law, origin, self.appender.unproved(self.theory, law)))

    def tiers(self) -> list[Tier]:
        """What is conjectured anyway comes first."""
        return [Tier([other.law for other in self.open]), Tier(self.laws, generalises=True)]

    def goal(self, law: Law) -> State | None:
        claim = claimed(self.induction.world, self.appender.state, self.theory, self._worded(law))
        return claim and claim.goal

    def keep(self, law: Law, proof: Proof[State], tree: Tree) -> None:
        if observe := self.file.settings.observe:
            observe(tree, self.context())
        with contextlib.suppress(UntidyError):
            self.write(law, Tidier(proof, Budget(_TIDY_SECONDS)).body())

    def write(self, law: Law, script: Script) -> None:
        law, environment = self._worded(law), self.theory.environment
        if (written := self.appender.write(self.theory, law, script)) is None:
            return
        theorem, constant = written
        environment.state = self.appender.state
        environment.vocabulary = self.file.imports.vocabulary(environment.state)
        self.induction.free_states()
        self.known.append(Known(law, constant))
        origin = next((c.origin for c in self.open if c.law == law), Origin.HELPER)
        self.open[:] = [other for other in self.open if not covers(law, other.law)]
        self._row(theorem, Status.PROVED, origin)

    def report_unproved(self) -> None:
        for conjecture in self.open:
            name, text = conjecture.draft
            while name in self._reported:
                last = name.rpartition(".")[2]
                name, text = f"{name}'", text.replace(f"{last} ", f"{last}' ", 1)
            self._row(Theorem(name, text), Status.UNPROVED, conjecture.origin)

    def _worded(self, law: Law) -> Law:
        """A helper that was conjectured anyway keeps that wording."""
        if any(conjecture.law == law for conjecture in self.open):
            return law
        general = self.theory.stated(law) or law
        return next((c.law for c in self.open if is_variant(c.law, general)), general)

    def _row(self, theorem: Theorem, status: Status, origin: Origin) -> None:
        self._reported.add(theorem.name)
        self._report(Row(theorem.name, status, theorem.text, origin, self.budget.spent()))
