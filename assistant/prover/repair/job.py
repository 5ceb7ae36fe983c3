"""Gives a row for each declaration with an error, and mends its proofs where it can."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from assistant.budget import Budget, Clock
from assistant.prover.filling import OpenFile
from assistant.prover.repair.fields import with_fields_followed
from assistant.prover.repair.regions import Proof, blanked, values, with_proofs_written, within_data
from assistant.prover.results import Result, Status
from assistant.prover.revising import Declaration, declarations
from assistant.prover.selection import EVERYTHING, Selection
from assistant.prover.solver import Solver
from assistant.search.repair.dialect import modernised
from assistant.search.repair.faults import Region
from assistant.search.repair.mender import Mender
from assistant.search.repair.polish import polished
from assistant.search.repair.trials import Means
from assistant.search.solve import Effort
from assistant.sources.native import is_compiler
from assistant.writing.script import Script
from lean_bridge.protocol import Diagnostic as Message
from lean_bridge.text.commands import split_proof
from lean_bridge.text.lexer import has_hole
from lean_bridge.workers.document import Diagnostic, Hole
from lean_bridge.workers.reading import Reading

_POLISH_SECONDS = 2.0


def repair(file: OpenFile, only: Selection = EVERYTHING) -> Iterator[Result | Diagnostic]:
    """Later declarations build on the mends. A `Diagnostic` is an error outside any declaration."""
    for found in declarations(file, only, "repair"):
        if isinstance(found, Diagnostic):
            yield found
        elif (found.errors or found.revision.is_cut_short) and (result := _Repair(found).result()):
            file.document.worker.check_cancelled()
            yield result


class _Repair:
    def __init__(self, declaration: Declaration) -> None:
        self._declaration, self._revision = declaration, declaration.revision
        self._file = file = declaration.file
        self._patience = file.document.command_seconds
        self._original = self._revision.audit(self._revision.text)
        self._budget = Budget(file.settings.timeout, Clock(file.document.worker.clock))
        self._effort = Effort()
        self._refuter: Solver | None = None  # the search that has shown the statement false

    def result(self) -> Result | None:
        if not self._original.errors:
            return None
        self._error = min(self._original.errors, key=lambda error: error.start)
        result = self._declaration.named(self._outcome(), self._original)
        seconds = self._file.document.worker.clock() - self._declaration.started
        return replace(result, seconds=seconds, **vars(self._effort))

    def _advised(self, error: Message) -> str:
        """A statement is never changed, but one in an old notation is shown in today's."""
        statement = split_proof(self._original.text)[0]
        for new in modernised(statement, 0, len(statement)):
            if not self._revision.read(f"{new}:= sorry", self._patience).errors:
                changed = (line.strip() for line in new.split("\n") if line not in statement)
                return f"{error.message}; Lean accepts the statement with `{' '.join(changed)}`"
        return error.message

    def _outcome(self) -> Result:
        read = partial(self._revision.read, seconds=self._patience, holes=True)
        reading = with_fields_followed(self._original, read)
        if not reading.errors:
            return self._checked(reading.text, reading.text)
        proofs = values(reading)
        blank = self._blank(reading, proofs)
        if blank.errors and proofs and blank.errors[0].start < proofs[0].start:
            return self._failure(Status.ERROR, self._advised(blank.errors[0]), blank.errors[0])
        holes = [hole for hole in blank.holes if proofs and hole.start > proofs[0].start]
        if blank.errors or not holes or any(hole.kind != "goal" for hole in holes):
            if (text := with_proofs_written(reading)) != reading.text:
                reading = self._revision.read(text, self._patience)
            proofs, holes = within_data(reading), []
            blank = self._blank(reading, proofs)
            if blank.errors or not proofs:
                return self._failure(Status.ERROR, self._advised(self._error))
        if len(holes) == 1 and (refuted := self._refuted(holes[0])):
            return refuted
        mended = self._mended(reading, proofs)
        return self._unmended(holes) if mended is None else self._checked(mended, blank.text)

    def _blank(self, reading: Reading, proofs: list[Proof]) -> Reading:
        text = blanked(reading.text, proofs)
        return self._revision.read(text, self._patience, holes=True) if proofs else reading

    def _mended(self, reading: Reading, proofs: list[Proof]) -> str | None:
        """One proof at a time, from the last, with a hole for each of those before it."""
        file, text = self._file, reading.text
        means = Means(
            self._revision,
            lambda state, budget: file.settings.context(state, file.imports, budget),
            self._search,
        )
        for count, proof in reversed(list(enumerate(proofs))):
            above = blanked(text[: proof.start], proofs[:count])
            region = Region(len(above), len(text) - proof.stop)
            if (own := above + text[proof.start :]) != reading.text:
                reading = self._revision.read(own, self._patience)
            budget = self._budget.share(1 / (count + 1) ** 0.5)
            if (mended := Mender(means, reading, region, proof.blank).mend(budget)) is None:
                return None
            polishing = Budget(_POLISH_SECONDS, budget.clock)
            mended = polished(self._revision, mended, own, region, polishing)
            text = text[: proof.start].rstrip(" ") + mended.text[len(above.rstrip(" ")) :]
        return text

    def _search(self, hole: Hole, seconds: float) -> list[Script]:
        if self._refuter:
            return []
        solver = self._declaration.solver(hole, seconds)
        scripts = solver.next_scripts()
        for name, value in vars(solver.effort).items():
            setattr(self._effort, name, getattr(self._effort, name) + value)
        if solver.counterexample is not None and hole.is_whole:
            self._refuter = solver
        return scripts

    def _refuted(self, hole: Hole) -> Result | None:
        """After a quick look, which spares a false statement the attempts to mend it."""
        srk = self._file.settings.context(hole.states[0], self._file.imports).srk
        if not srk.is_false(hole.states[0]):
            return None
        self._search(hole, self._budget.left() / 2)
        return self._unmended([hole]) if self._refuter else None

    def _unmended(self, holes: list[Hole]) -> Result:
        if solver := self._refuter:
            missing = solver.missing_hypothesis() if self._file.finds_hypothesis else None
            advice = missing and f"it is provable with the hypothesis `{missing}`"
            result = replace(self._failure(Status.REFUTED, advice), _is_whole=True)
            return replace(result, counterexample=solver.counterexample, missing_hypothesis=missing)
        is_late = self._budget.left() < 0.1 * self._budget.seconds
        why = self._file.settings.ran_out if is_late else "no change that was tried mends it"
        if len(holes) == 1 and (diagnosis := self._declaration.solver(holes[0], 1).diagnosis()):
            why = f"{why}; {diagnosis}"
        return self._failure(Status.UNPROVED, f"{why}; Lean's error is:\n{self._error.message}")

    def _checked(self, text: str, blank: str) -> Result:
        original, statements = self._original, [self._original.statements]
        audited = self._revision.audit(text)
        if audited.statements not in statements:  # A broken declaration may have none.
            statements.append(self._revision.audit(blank).statements)
            audited = self._revision.audit(text)
        if audited.errors:
            message = f"Lean refused the mended proof:\n{audited.errors[0].message}"
            return self._failure(Status.UNPROVED, message)
        if not any(known and known <= audited.statements for known in statements):
            return self._failure(Status.UNPROVED, "the mend would change the declaration's type")
        own = {*original.assumptions, *original.cited} - {"sorry"}
        own |= {"sorry"} if has_hole(original.text) else set()
        allows_compiler = (
            self._file.settings.native or "native" in original.text or "bv_decide" in original.text
        )
        new = [
            a
            for a in audited.assumptions
            if a not in own and not (allows_compiler and is_compiler(a))
        ]
        is_written = self._file.write_conditional or not new
        return self._declaration.success(audited, self._error.start, is_written)

    def _failure(self, status: Status, message: str | None, at: Message | None = None) -> Result:
        return self._declaration.result(status, (at or self._error).start, message)
