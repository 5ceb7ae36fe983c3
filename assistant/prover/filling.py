"""Fills the holes of one command, and has Lean check each proof in its place.

A check elaborates the whole command again. So that a declaration with hundreds of holes does not
take quadratic time, proofs wait to be checked together, but for no longer than a check takes. A
search that would keep them waiting is cancelled, and starts again once they are reported. If a
joint check fails, its proofs are checked one by one.
"""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from assistant.prover.results import Result, Status
from assistant.prover.solver import Solver
from assistant.search.settings import Settings
from assistant.sources.context import Imports
from assistant.writing.placement import Placement, placements
from assistant.writing.script import Script
from lean_bridge.errors import CancelledError
from lean_bridge.protocol import Verdict
from lean_bridge.text.source import Edit
from lean_bridge.workers.document import Command, Document, Hole

_ONLY_A_SUBGOAL = "only this subgoal is shown false, not the whole statement"
_SKIPPED = {
    "data": "the hole is data, not a proposition",
    "unreached": "Lean never reaches this hole",
}


@dataclass(frozen=True)
class OpenFile:
    """A text in a worker, with all that search needs. `Prover.open` gives one."""

    document: Document
    imports: Imports
    settings: Settings
    write_conditional: bool = False

    def prove(self, command: Command) -> Iterator[Result]:
        """For the document's current command. Later commands build on the proofs."""
        for result in _Filler(self).results(command.holes):
            self.document.worker.check_cancelled()
            yield result


@dataclass
class _Pending:
    hole: Hole
    solver: Solver
    scripts: list[Script] = field(default_factory=list)
    seconds: float = 0.0


class _Filler:
    def __init__(self, file: OpenFile) -> None:
        self._file, self._document = file, file.document
        self._clock = file.document.worker.clock
        self._accepted: list[Edit] = []
        self._check_seconds = 0.0

    def results(self, holes: Sequence[Hole]) -> Iterator[Result]:
        waiting: list[_Pending] = []
        for hole in holes:
            patience = self._check_seconds - sum(found.seconds for found in waiting)
            is_pending = patience > 0 and any(found.scripts for found in waiting)
            found = self._searched_within(hole, patience) if is_pending else None
            if found is None:
                yield from self._settle(waiting)
                waiting, found = [], self._searched(hole)
            waiting.append(found)
        yield from self._settle(waiting)

    def _searched(self, hole: Hole) -> _Pending:
        text, file = self._document.source.text, self._file
        found = _Pending(hole, Solver(hole, text, file.imports, file.settings))
        if hole.kind == "goal":
            started = self._clock()
            found.scripts = found.solver.next_scripts()
            found.seconds = self._clock() - started
        return found

    def _searched_within(self, hole: Hole, seconds: float) -> _Pending | None:
        worker, due, found = self._document.worker, time.monotonic() + seconds, None
        outer = worker.is_cancelled
        worker.is_cancelled = lambda: time.monotonic() > due or bool(outer and outer())
        try:
            with contextlib.suppress(CancelledError):
                found = self._searched(hole)
        finally:
            worker.is_cancelled = outer
        worker.check_cancelled()
        return (
            found if time.monotonic() <= due else None
        )  # Its last tactic may have been cut short.

    def _settle(self, holes: list[_Pending]) -> Iterator[Result]:
        together = self._check_together([found for found in holes if found.scripts])
        for found in holes:
            yield together.get(found.hole.start) or self._check_alone(found)

    def _check_together(self, holes: list[_Pending]) -> dict[int, Result]:
        if len(holes) < 2:
            return {}
        chosen: list[Placement] = []
        for found in holes:
            chosen.append(self._placements(found, [placement.edit for placement in chosen])[0])
        edits = [placement.edit for placement in chosen]
        verdicts = self._check(edits)
        if any(verdict.objection or verdict.assumptions for verdict in verdicts):
            return {}
        self._accept(edits)
        for found in holes:
            found.seconds += self._check_seconds / len(holes)
        return {
            found.hole.start: self._success(found, placement, ())
            for found, placement in zip(holes, chosen, strict=True)
        }

    def _check_alone(self, found: _Pending) -> Result:
        if found.hole.kind == "broken":
            message = found.hole.message or "the statement rests on an earlier error"
            return self._result(found, Status.ERROR, message)
        if found.hole.kind != "goal":
            return self._result(found, Status.SKIPPED, _SKIPPED[found.hole.kind])
        started = self._clock()
        while found.scripts:
            objections = []
            for placement in self._placements(found, []):
                (verdict,) = self._check([placement.edit])
                if verdict.objection is None:
                    if self._file.write_conditional or not verdict.assumptions:
                        self._accept([placement.edit])
                    found.seconds += self._clock() - started
                    return self._success(found, placement, verdict.assumptions)
                objections.append(f"{placement.proof}\n{verdict.objection}")
            found.solver.objection = f"Lean refused this proof in its place:\n{objections[0]}"
            found.scripts = found.solver.next_scripts()
        advice = found.solver.diagnosis()
        found.seconds += self._clock() - started
        if (counterexample := found.solver.counterexample) is not None:
            notes = (None if found.hole.is_whole else _ONLY_A_SUBGOAL, advice)
            result = self._result(found, Status.REFUTED, "; ".join(filter(None, notes)) or None)
            return replace(result, counterexample=counterexample)
        return self._result(found, Status.UNPROVED, found.solver.objection or advice)

    def _placements(self, found: _Pending, pending: list[Edit]) -> list[Placement]:
        text, earlier = self._document.source.text, self._accepted + pending
        return [
            p for script in found.scripts for p in placements(script, found.hole, text, earlier)
        ]

    def _check(self, edits: list[Edit]) -> list[Verdict]:
        """Verdicts on `edits`. One that spoils a proof accepted earlier is itself refused."""
        started = self._clock()
        verdicts = self._document.check(self._accepted + edits, self._document.command_seconds)
        self._check_seconds = self._clock() - started
        old, new = verdicts[: len(self._accepted)], verdicts[len(self._accepted) :]
        spoilt = next((verdict for verdict in old if verdict.objection), None)
        return [spoilt] * len(new) if spoilt else new

    def _accept(self, edits: list[Edit]) -> None:
        self._accepted += edits
        self._document.accept(self._accepted)

    def _success(
        self, found: _Pending, placement: Placement, assumptions: tuple[str, ...]
    ) -> Result:
        # Inside a case split, hypotheses that clash are nothing to warn of.
        is_vacuous = found.hole.is_whole and found.solver.is_vacuous()
        warning = "the hypotheses contradict each other" if is_vacuous else None
        result = self._result(found, Status.CONDITIONAL if assumptions else Status.PROVED, warning)
        edit = placement.edit if self._file.write_conditional or not assumptions else None
        result = replace(result, crossover=found.solver.crossover)
        return replace(result, proof=placement.proof, assumptions=assumptions, _edit=edit)

    def _result(self, found: _Pending, status: Status, message: str | None) -> Result:
        source = self._document.source
        line, column = source.position(found.hole.start)
        return Result(
            name=found.hole.declaration,
            status=status,
            seconds=found.seconds,
            file=source.name,
            line=line,
            column=column,
            message=message,
            _is_whole=found.hole.is_whole,
            **vars(found.solver.effort),
        )
