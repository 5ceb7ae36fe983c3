"""What a run has conjectured and proved, and the store that puts proofs into its notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from assistant.actions.proof import Proof
from assistant.budget import Budget as Tidying
from assistant.conjecture.budget import Budget
from assistant.conjecture.notebook import MAX_THEOREMS, Notebook, Theorem
from assistant.laws.environment import Environment
from assistant.laws.logic.matching import covers, is_variant
from assistant.laws.logic.terms import Law
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.prover.results import Status
from assistant.search.helpers.claims import claimed
from assistant.search.helpers.induction import Inducer, Known
from assistant.sources.context import Imports
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.workers.state import State

if TYPE_CHECKING:
    from assistant.conjecture.lessons import Lessons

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
    failed_with: int | None = None  # so many lemmas, the last time that it was tried


class Findings:
    def __init__(self, notebook: Notebook, budget: Budget, report: Callable[[Row], None]) -> None:
        self.notebook, self.imports = notebook, Imports()
        vocabulary = self.imports.vocabulary(notebook.state)
        self.theory = Theory(Environment(notebook.state, vocabulary, budget.poll))
        self.known: list[Known] = []
        self.open: list[Conjecture] = []
        self.lessons: Lessons | None = None
        self._budget, self._report = budget, report
        self._names: set[str] = set()

    def propose(self, law: Law, origin: Origin) -> None:
        stated = [known.law for known in self.known] + [other.law for other in self.open]
        if not any(covers(other, law) for other in stated):
            self.open.append(Conjecture(law, origin, self.notebook.unproved(self.theory, law)))

    def goal(self, law: Law, inducer: Inducer) -> State | None:
        printer = Printer(self.theory.environment, self._as_stated(law))
        claim = claimed(inducer.world, self.notebook.state, printer, "conjecture")
        return claim and claim.goal

    def keep(self, law: Law, proof: Proof[State], inducer: Inducer) -> bool:
        try:
            script = Tidier(proof, Tidying(_TIDY_SECONDS)).body()
        except UntidyError:
            return False
        taught = self.lessons.of(proof, inducer, self.theory, self.imports) if self.lessons else []
        if (is_kept := self.write(law, script, inducer)) and self.lessons:
            self.lessons.add(taught)
        return is_kept

    def write(self, law: Law, script: Script, inducer: Inducer) -> bool:
        law, environment = self._as_stated(law), self.theory.environment
        is_full = len(self._names) >= MAX_THEOREMS
        if is_full or (written := self.notebook.write(self.theory, law, script)) is None:
            return False
        environment.state = self.notebook.state
        environment.vocabulary = self.imports.vocabulary(environment.state)
        inducer.forget_states()
        self.known.append(Known(law, written[1]))
        origin = next((c.origin for c in self.open if c.law == law), Origin.HELPER)
        self.open[:] = [other for other in self.open if not covers(law, other.law)]
        self._row(written[0], Status.PROVED, origin)
        return True

    def give_up(self) -> None:
        for conjecture in self.open:
            name, text = conjecture.draft
            while name in self._names:
                last = name.rpartition(".")[2]
                name, text = f"{name}'", text.replace(f"{last} ", f"{last}' ", 1)
            self._row(Theorem(name, text), Status.UNPROVED, conjecture.origin)

    def _as_stated(self, law: Law) -> Law:
        """A helper that was conjectured anyway keeps that wording."""
        if any(conjecture.law == law for conjecture in self.open):
            return law
        general = self.theory.stated(law) or law
        return next((c.law for c in self.open if is_variant(c.law, general)), general)

    def _row(self, theorem: Theorem, status: Status, origin: Origin) -> None:
        self._names.add(theorem.name)
        self._report(Row(theorem.name, status, theorem.text, origin, self._budget.spent()))
