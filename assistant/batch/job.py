"""One problem's turn on a worker, which keeps its Lean process warm for the next."""

import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assistant.batch.attempt import Attempt, error
from assistant.batch.problems import OLD_SYNTAX_ADVICE, Problem, has_old_syntax
from assistant.proposer.settings import Proposer
from assistant.prover.prover import DEFAULT_MEMORY_GIB, Prover
from assistant.prover.results import Result, Status
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify

Row = dict[str, Any]
Outcome = tuple[Row, str | None]  # and the file with the proof written in, if it was proved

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
            write_conditional=True,  # The audit of the whole file says what it rests on.
            steps=self.steps,
            seed=self.seed,
            proposer=self.proposer,
            notify=notify,
        )

    def __call__(self, problem: Problem, notify: Notify) -> Outcome:
        started = time.monotonic()
        prover, cap = self._warm_prover(notify), int(self.memory_gib * 2**30)
        spent: list[Result] = []
        for attempt in range(self.attempts):
            seed = self.seed + attempt * _SEEDS_APART
            decisive, text = Attempt(problem, prover, seed, cap, spent).run()
            if decisive.status not in (Status.UNPROVED, Status.CONDITIONAL):
                break
        row = _row(problem, decisive)
        row |= {total: round(sum(getattr(r, total) for r in spent), 3) for total in _TOTALS}
        row |= {"attempt": attempt + 1, "wall_seconds": round(time.monotonic() - started, 3)}
        return row, text if decisive.status is Status.PROVED else None

    def _warm_prover(self, notify: Notify) -> Prover:
        if self not in _warm:
            while _warm:
                _warm.popitem()[1].close()
            prover = self.prover(notify)
            found = prover.toolchain()
            if self.githash not in (None, found.githash):
                raise MathesisError(f"a worker has another Lean than this run: {found.version()}")
            _warm[self] = prover
        return _warm[self]


def lost_outcome(problem: Problem, cause: str) -> Outcome:
    return _row(problem, error(cause)) | {"attempt": 1, "wall_seconds": 0.0}, None


def _row(problem: Problem, result: Result) -> Row:
    row = result.to_dict() | {"name": problem.name}
    if result.status is Status.ERROR and has_old_syntax(problem.text):
        row["message"] += f"\n{OLD_SYNTAX_ADVICE}"
    return {key: value for key, value in row.items() if key not in ("file", "line", "column")}
