"""One problem's turn on a worker, which keeps its Lean process warm for the next."""

import contextlib
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant.batch.problems import OLD_SYNTAX_ADVICE, Problem, has_old_syntax
from assistant.proposer.settings import Proposer
from assistant.prover import DEFAULT_MEMORY_GIB, Prover
from assistant.report import Report
from assistant.results import Result, Status
from lean_bridge.document import Diagnostic
from lean_bridge.errors import MathesisError, WorkerLostError
from lean_bridge.source import Source
from lean_bridge.toolchain import Notify

Row = dict[str, Any]
Outcome = tuple[Row, str | None]  # and the file with the proof written in, if it was proved

_QUOTED_CHARACTERS = 30
_SEEDS_APART = 1_000_003  # so that runs with neighbouring seeds share no attempt
_TOTALS = (
    "seconds",
    "search_seconds",
    "tactic_seconds",
    "srk_seconds",
    "proposer_seconds",
    "steps",
)

_warm: dict["Job", Prover] = {}  # at most one


@dataclass(frozen=True, kw_only=True)
class Job:
    project: Path | None
    timeout: float
    search: str = "auto"
    srk: str = "full"
    model: str | None = None
    memory_gib: float = DEFAULT_MEMORY_GIB
    steps: int | None = None
    seed: int = 0
    attempts: int = 1
    proposer: Proposer | None = None
    githash: str | None = None  # of the Lean that every worker must have
    run: uuid.UUID = field(default_factory=uuid.uuid4)  # The project may be rebuilt between runs.

    def prover(self, notify: Notify) -> Prover:
        return Prover(
            self.project,
            timeout=self.timeout,
            search=self.search,
            srk=self.srk,
            model=self.model,
            memory_gib=self.memory_gib,
            steps=self.steps,
            seed=self.seed,
            proposer=self.proposer,
            notify=notify,
        )

    def __call__(self, problem: Problem, notify: Notify) -> Outcome:
        started = time.monotonic()
        prover, source = self._warm_prover(notify), Source(problem.text, f"{problem.name}.lean")
        spent: list[Result] = []
        for attempt in range(self.attempts):
            results = _results(prover, source, self.seed + attempt * _SEEDS_APART)
            decisive = next((r for r in results if r.status is not Status.PROVED), results[-1])
            spent += results
            if decisive.status not in (Status.UNPROVED, Status.CONDITIONAL):
                break
        row = _row(problem, decisive)
        row |= {total: round(sum(getattr(r, total) for r in spent), 3) for total in _TOTALS}
        row |= {"attempt": attempt + 1, "wall_seconds": round(time.monotonic() - started, 3)}
        return row, Report(source, results).text if decisive.status is Status.PROVED else None

    def _warm_prover(self, notify: Notify) -> Prover:
        if self not in _warm:
            while _warm:
                _warm.popitem()[1].close()
            prover = self.prover(notify)
            found = prover._pool.toolchain()
            if self.githash not in (None, found.githash):
                raise MathesisError(f"a worker has another Lean than this run: {found.version()}")
            _warm[self] = prover
        return _warm[self]


def lost_outcome(problem: Problem, cause: str) -> Outcome:
    return _row(problem, _error(cause)) | {"attempt": 1, "wall_seconds": 0.0}, None


def _row(problem: Problem, result: Result) -> Row:
    row = result.to_dict() | {"name": problem.name}
    if result.status is Status.ERROR and has_old_syntax(problem.text):
        row["message"] += f"\n{OLD_SYNTAX_ADVICE}"
    return {key: value for key, value in row.items() if key not in ("file", "line", "column")}


def _error(message: str) -> Result:
    return Result(name="", status=Status.ERROR, file="", line=0, column=0, message=message)


def _results(prover: Prover, source: Source, seed: int) -> list[Result]:
    results = []
    try:
        with contextlib.closing(prover._events(source, seed)) as events:
            for event in events:
                if isinstance(event, Diagnostic):
                    line = source.text.split("\n")[event.line - 1]
                    place = line[event.column :][:_QUOTED_CHARACTERS]
                    return [_error(f"{event.message}\n(at {place!r})")]
                results.append(event)
    except WorkerLostError as error:
        return [_error(str(error))]
    return results or [_error("the problem has no hole to fill")]
