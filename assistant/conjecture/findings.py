"""What a run has conjectured and proved, and the store that puts proofs into its notebook."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from assistant.conjecture.algebra.matching import covers, is_variant
from assistant.conjecture.algebra.terms import Law
from assistant.conjecture.notebook import MAX_THEOREMS, Notebook, Theorem
from assistant.conjecture.printing import Printer
from assistant.conjecture.proving.claims import claimed
from assistant.conjecture.proving.induction import Inducer, Known
from assistant.conjecture.theory import Theory
from assistant.results import Status
from assistant.search.proof import Proof
from assistant.solver import Imports
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier, UntidyError
from lean_bridge.state import State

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
    lemmas_at_last_try: int = -1


class Findings:
    def __init__(
        self, notebook: Notebook, theory: Theory, imports: Imports, report: Callable[[Row], None]
    ) -> None:
        self.known: list[Known] = []
        self.open: list[Conjecture] = []
        self.observe: Callable[[Proof[State], Inducer], Callable[[], None]] | None = None
        self._notebook, self._theory, self._imports = notebook, theory, imports
        self._report, self._started = report, time.monotonic()
        self._names: set[str] = set()

    def propose(self, law: Law, origin: Origin) -> None:
        if not self.is_known(law) and not any(covers(other.law, law) for other in self.open):
            self.open.append(Conjecture(law, origin, self._notebook.unproved(self._theory, law)))

    def is_known(self, law: Law) -> bool:
        return any(covers(known.law, law) for known in self.known)

    def goal(self, law: Law, inducer: Inducer) -> State | None:
        printer = Printer(self._theory.environment, self._as_stated(law))
        claim = claimed(inducer.world, self._notebook.state, printer, "conjecture")
        return claim and claim.goal

    def keep(self, law: Law, proof: Proof[State], inducer: Inducer) -> bool:
        try:
            script = Tidier(proof, _TIDY_SECONDS).body()
        except UntidyError:
            return False
        confirm = self.observe and self.observe(proof, inducer)
        if (is_kept := self.write(law, script, inducer)) and confirm:
            confirm()
        return is_kept

    def write(self, law: Law, script: Script, inducer: Inducer) -> bool:
        law, environment = self._as_stated(law), self._theory.environment
        is_full = len(self._names) >= MAX_THEOREMS
        if is_full or (written := self._notebook.write(self._theory, law, script)) is None:
            return False
        environment.state = self._notebook.state
        environment.vocabulary = self._imports.vocabulary(environment.state)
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
        general = self._theory.stated(law) or law
        return next((c.law for c in self.open if is_variant(c.law, general)), general)

    def _row(self, theorem: Theorem, status: Status, origin: Origin) -> None:
        self._names.add(theorem.name)
        seconds = time.monotonic() - self._started
        self._report(Row(theorem.name, status, theorem.text, origin, seconds))
