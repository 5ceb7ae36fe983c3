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
class _Job:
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
        waiting: list[_Job] = []
        for hole in holes:
            patience = self._check_seconds - sum(job.seconds for job in waiting)
            is_pending = patience > 0 and any(job.scripts for job in waiting)
            job = self._searched_within(hole, patience) if is_pending else None
            if job is None:
                yield from self._settle(waiting)
                waiting, job = [], self._searched(hole)
            waiting.append(job)
        yield from self._settle(waiting)

    def _searched(self, hole: Hole) -> _Job:
        text, file = self._document.source.text, self._file
        job = _Job(hole, Solver(hole, text, file.imports, file.settings))
        if hole.kind == "goal":
            started = self._clock()
            job.scripts = job.solver.next_scripts()
            job.seconds = self._clock() - started
        return job

    def _searched_within(self, hole: Hole, seconds: float) -> _Job | None:
        worker, due, job = self._document.worker, time.monotonic() + seconds, None
        outer = worker.is_cancelled
        worker.is_cancelled = lambda: time.monotonic() > due or bool(outer and outer())
        try:
            with contextlib.suppress(CancelledError):
                job = self._searched(hole)
        finally:
            worker.is_cancelled = outer
        worker.check_cancelled()
        return job if time.monotonic() <= due else None  # Its last tactic may have been cut short.

    def _settle(self, jobs: list[_Job]) -> Iterator[Result]:
        together = self._check_together([job for job in jobs if job.scripts])
        for job in jobs:
            yield together.get(job.hole.start) or self._check_alone(job)

    def _check_together(self, jobs: list[_Job]) -> dict[int, Result]:
        if len(jobs) < 2:
            return {}
        chosen: list[Placement] = []
        for job in jobs:
            chosen.append(self._placements(job, [placement.edit for placement in chosen])[0])
        edits = [placement.edit for placement in chosen]
        verdicts = self._check(edits)
        if any(verdict.objection or verdict.assumptions for verdict in verdicts):
            return {}
        self._accept(edits)
        for job in jobs:
            job.seconds += self._check_seconds / len(jobs)
        return {
            job.hole.start: self._success(job, placement, ())
            for job, placement in zip(jobs, chosen, strict=True)
        }

    def _check_alone(self, job: _Job) -> Result:
        if job.hole.kind == "broken":
            message = job.hole.message or "the statement rests on an earlier error"
            return self._result(job, Status.ERROR, message)
        if job.hole.kind != "goal":
            return self._result(job, Status.SKIPPED, _SKIPPED[job.hole.kind])
        started = self._clock()
        while job.scripts:
            objections = []
            for placement in self._placements(job, []):
                (verdict,) = self._check([placement.edit])
                if verdict.objection is None:
                    if self._file.write_conditional or not verdict.assumptions:
                        self._accept([placement.edit])
                    job.seconds += self._clock() - started
                    return self._success(job, placement, verdict.assumptions)
                objections.append(f"{placement.proof}\n{verdict.objection}")
            job.solver.objection = f"Lean refused this proof in its place:\n{objections[0]}"
            job.scripts = job.solver.next_scripts()
        advice = job.solver.diagnosis()
        job.seconds += self._clock() - started
        if (counterexample := job.solver.counterexample) is not None:
            notes = (None if job.hole.is_whole else _ONLY_A_SUBGOAL, advice)
            result = self._result(job, Status.REFUTED, "; ".join(filter(None, notes)) or None)
            return replace(result, counterexample=counterexample)
        return self._result(job, Status.UNPROVED, job.solver.objection or advice)

    def _placements(self, job: _Job, pending: list[Edit]) -> list[Placement]:
        text, earlier = self._document.source.text, self._accepted + pending
        return [p for script in job.scripts for p in placements(script, job.hole, text, earlier)]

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

    def _success(self, job: _Job, placement: Placement, assumptions: tuple[str, ...]) -> Result:
        # Inside a case split, hypotheses that clash are nothing to warn of.
        is_vacuous = job.hole.is_whole and job.solver.is_vacuous()
        warning = "the hypotheses contradict each other" if is_vacuous else None
        result = self._result(job, Status.CONDITIONAL if assumptions else Status.PROVED, warning)
        edit = placement.edit if self._file.write_conditional or not assumptions else None
        result = replace(result, crossover=job.solver.crossover)
        return replace(result, proof=placement.proof, assumptions=assumptions, _edit=edit)

    def _result(self, job: _Job, status: Status, message: str | None) -> Result:
        source = self._document.source
        line, column = source.position(job.hole.start)
        return Result(
            name=job.hole.declaration,
            status=status,
            seconds=job.seconds,
            file=source.name,
            line=line,
            column=column,
            message=message,
            _is_whole=job.hole.is_whole,
            **vars(job.solver.effort),
        )
