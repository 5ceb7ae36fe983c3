"""An open file, walked command by command, that outlives the death of its worker.

The document logs how it got to the current command. When the process is lost, the next request
starts a new one and replays the log, and each goal state replays itself when it is next used.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from lean_bridge import protocol
from lean_bridge.errors import CancelledError, MathesisError, RequestError, WorkerLostError
from lean_bridge.text.commands import USES_SORRY
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.state import GRACE_SECONDS, State
from lean_bridge.workers.worker import Worker

COMMAND_SECONDS = 300.0


@dataclass(frozen=True)
class Diagnostic:
    """An error that Lean reports in a file. Lines count from 1 and columns from 0."""

    file: str
    line: int
    column: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: error: {self.message}"


@dataclass(frozen=True)
class Location:
    """Where a proof is to be written."""

    start: int
    stop: int
    place: protocol.Place
    declaration: str = ""
    unfocused: bool = False  # other goals are open beside its own
    hidden: tuple[protocol.Variable, ...] = ()  # in scope here, but not in the goal's state


@dataclass(frozen=True, kw_only=True)
class Hole(Location):
    kind: protocol.HoleKind
    states: tuple[State, ...]
    following: tuple[int, ...] = ()  # where the next few steps of its block end, and the last
    message: str | None = None  # for a broken hole, the error that stands in its way
    is_whole: bool = False  # its goal is the declaration's statement, perhaps after `intro`s
    is_tentative: bool = False  # Lean would try another way if it failed
    guesses: tuple[tuple[State, ...], ...] = ()  # its goals for each termination measure of Lean's
    left_out: tuple[protocol.Variable, ...] = ()  # binding on a counterexample, not for a proof


@dataclass(frozen=True)
class Command:
    """Its holes' states are valid until the document moves on."""

    errors: tuple[Diagnostic, ...]
    holes: tuple[Hole, ...]


@dataclass
class _Step:
    skipped: bool = False
    accepted: Sequence[Edit] = ()


class Document:
    def __init__(self, worker: Worker, source: Source, module: str) -> None:
        self.worker = worker
        self.source = source
        self.command_seconds = COMMAND_SECONDS
        self._module = module
        self._log: list[_Step] = []
        self._generation = -1
        self._report: protocol.CommandReport | None = None
        self.revive()

    def commands(self) -> Iterator[Command]:
        while self._report is None or not self._report.last:
            report = self._advance()
            errors = (
                found
                for found in report.diagnostics
                if not (report.holes and USES_SORRY.match(found.message))
            )
            yield Command(
                tuple(map(self._diagnostic, errors)),
                tuple(self._hole(hole, index) for index, hole in enumerate(report.holes)),
            )

    def check(self, edits: Sequence[Edit], seconds: float = 60.0) -> list[protocol.Verdict]:
        """Elaborates the current command afresh with the edits, which must be in order."""
        try:
            self.revive()
            return self._check(edits, seconds)
        except WorkerLostError as error:
            return [protocol.Verdict(objection=str(error))] * len(edits)

    def accept(self, edits: Sequence[Edit]) -> None:
        """Lets later commands build on the edits, which must be the ones last checked."""
        self._log[-1].accepted = tuple(edits)
        try:
            self.worker.ask("accept", {}, None, self.command_seconds)
        except WorkerLostError:
            self.revive()

    def revive(self) -> None:
        if self.worker.alive and self._generation == self.worker.generation:
            return
        with self.worker.warming_up():
            try:
                self._replay()
            except WorkerLostError:  # It may have been killed while idle.
                self._replay()
        self._generation = self.worker.generation

    def _replay(self) -> None:
        try:
            if not self.worker.alive:
                self.worker.start()
            self._open()
        except RequestError as error:
            raise MathesisError(str(error).strip()) from error
        except CancelledError:
            raise
        except MathesisError as error:
            raise type(error)(f"{self.source.name}: {error}") from error
        for step in self._log:
            self._next(step)
            if step.accepted:
                self._check(step.accepted, self.command_seconds)
                self.worker.ask("accept", {}, None, self.command_seconds)

    def _open(self) -> None:
        self.worker.ask("openFile", self._file(self.source), None, self.command_seconds)

    def _file(self, source: Source) -> dict[str, str]:
        return {"text": source.text, "fileName": source.name, "moduleName": self._module}

    def _advance(self) -> protocol.CommandReport:
        # A second try tells a command that brings Lean down from a worker that was killed.
        step, losses = _Step(), 0
        while True:
            self.revive()
            deadline = time.monotonic() + self.command_seconds
            try:
                report = self._next(step)
            except WorkerLostError:
                if step.skipped:
                    raise
                losses += 1
                step.skipped = losses > 1 or time.monotonic() > deadline
            else:
                step.skipped |= time.monotonic() > deadline  # so that no replay waits for it again
                self._log.append(step)
                return report

    def _next(self, step: _Step) -> protocol.CommandReport:
        report: protocol.CommandReport = self._ask_within(
            "next", {"skip": step.skipped}, protocol.CommandReport, self.command_seconds
        )
        self._report = report
        return report

    def _check(self, edits: Sequence[Edit], seconds: float) -> list[protocol.Verdict]:
        offset = self.source.byte_of_index
        sent = [{"start": offset(e.start), "stop": offset(e.stop), "text": e.text} for e in edits]
        return list(self._ask_within("check", {"edits": sent}, list[protocol.Verdict], seconds))

    def _ask_within(
        self,
        request: str,
        fields: dict[str, Any],
        reply: Any,
        seconds: float,
        is_unwanted: Callable[[], bool] | None = None,
    ) -> Any:
        self.worker.send(request, fields | {"millis": int(seconds * 1000)})
        return self.worker.receive(reply, 1.1 * seconds + GRACE_SECONDS, is_unwanted)

    def _diagnostic(self, found: protocol.Diagnostic) -> Diagnostic:
        line, column = self.source.position(self.source.index_of_byte(found.start))
        return Diagnostic(self.source.name, line, column, found.message)

    def _hole(self, hole: protocol.Hole, index: int) -> Hole:
        states, *guesses = (
            tuple(
                State(self.worker, self.revive, branch, partial(self._root, index, group, visit))
                for visit, branch in enumerate(branches)
            )
            for group, branches in enumerate((hole.branches, *hole.guesses))
        )
        start, stop, *ends = map(
            self.source.index_of_byte, (hole.start, hole.stop, *hole.following)
        )
        return Hole(
            start,
            stop,
            hole.place,
            hole.declaration,
            hole.unfocused,
            hole.hidden,
            kind=hole.kind,
            states=states,
            following=tuple(ends),
            message=hole.message,
            is_whole=hole.is_whole,
            is_tentative=hole.is_tentative,
            guesses=tuple(guesses),
            left_out=hole.left_out,
        )

    def _root(self, index: int, group: int, visit: int) -> protocol.Branch:
        assert self._report is not None
        hole = self._report.holes[index]
        return (hole.branches, *hole.guesses)[group][visit]
