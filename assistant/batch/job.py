"""Proves a list of problems on workers, each of which keeps its Lean process warm for the next."""

import json
import time
import uuid
from collections.abc import Generator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from assistant.batch.attempt import attempt, error
from assistant.batch.claims import AUDIT_SECONDS
from assistant.batch.folder import Row
from assistant.batch.problems import OLD_SYNTAX_ADVICE, Problem, has_old_syntax
from assistant.brain.choice import RULES, describe_model
from assistant.jobs.processes import Limits, Lost
from assistant.jobs.progress import SILENT, Progress
from assistant.jobs.workers import Workers
from assistant.prover.prover import Prover
from assistant.prover.results import Result, Status
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import require_dependencies
from lean_bridge.projects.repository import checkout_of
from lean_bridge.projects.toolchain import Notify, Toolchain
from lean_bridge.text.header import parse_header
from lean_bridge.workers.drivers import worker_if_any
from lean_bridge.workers.native import NativeBuildError, build_now
from lean_bridge.workers.worker import WARM_UP_SECONDS

Outcome = tuple[Row, str | None]  # and the file with the proof written in, if it was proved

_RECORDED_SETTINGS = ("timeout", "steps", "seed", "search", "srk")
_SEEDS_APART = 1_000_003  # so that runs with neighbouring seeds share no attempt
_LEAST_PYTHON_BYTES = 2 * 2**30
_HOLES_ALLOWED = 50  # Each hole of a problem has the whole timeout.

_warm: dict[uuid.UUID, Prover] = {}  # at most one


class Job:
    """`options` are those of `Prover`. Making a job checks them, and builds the worker for all."""

    def __init__(self, attempts: int = 1, notify: Notify = print, **options: Any) -> None:
        options.setdefault("threads", 1)
        options["write_conditional"] = True  # The audit of the whole file says what it rests on.
        self.attempts, self.options = attempts, options
        self._id = uuid.uuid4()  # The project may be rebuilt between runs.
        with Prover(**self.options, notify=notify) as prover:
            self._toolchain, settings = prover.toolchain(), prover.settings
        project, proposer = options.get("project"), options.get("proposer")
        has_worker = worker_if_any(self._toolchain, notify) is not None
        if project and has_worker and not settings.steps:
            _await_native_tactics(self._toolchain, project, notify)
        is_ranked = settings.search != "portfolio"
        self.manifest = {  # all that a run's figures depend on, but its problems
            "attempts": attempts,
            "threads": settings.cores.count,
            **{name: getattr(settings, name) for name in _RECORDED_SETTINGS},
            "model": describe_model(options.get("model")) if is_ranked else RULES,
            "proposer": proposer and asdict(proposer),
            "project": project and str(project),
            "lean": f"{self._toolchain.version()} ({self._toolchain.githash[:12]})",
            "driver": "worker" if has_worker else "fallback",
            "commits": project and _commits(project),
        }
        searching = max(settings.steps or 0, _HOLES_ALLOWED) * settings.timeout
        seconds = WARM_UP_SECONDS + attempts * (searching + 2 * AUDIT_SECONDS)
        self._limits = Limits(seconds=seconds)
        if proposer is None or proposer._is_endpoint:  # Otherwise the model is in the worker.
            self._limits = Limits(max(_LEAST_PYTHON_BYTES, prover.pool.memory_cap), seconds)

    def imported_sources(self, problems: Sequence[Problem]) -> str:
        """A hash of all that the problems import. If it changes, they are other problems."""
        names = {name for problem in problems for name in parse_header(problem.text).modules}
        return Modules(self._toolchain, self.options.get("project")).source_digest(names)

    def run(
        self,
        problems: Sequence[Problem],
        workers: int,
        scheduler: str | None = None,
        progress: Progress = SILENT,
    ) -> Generator[Outcome, None, None]:
        """In the order that they finish. Closing it stops the workers."""
        processes = Workers(workers, scheduler, self._limits)
        with processes.map(self._prove, problems, "Proving", progress) as ended:
            for problem, outcome in ended:
                if isinstance(outcome, Lost):
                    outcome = _row(problem, error(outcome.cause)), None
                yield outcome

    def _prove(self, problem: Problem, notify: Notify) -> Outcome:
        started = time.monotonic()
        prover = self._warm_prover(notify)
        searched: list[Result] = []
        for number in range(self.attempts):
            seed = prover.settings.seed + number * _SEEDS_APART
            result, text = attempt(problem, prover.with_settings(seed=seed), searched)
            if result.status not in (Status.UNPROVED, Status.CONDITIONAL):
                break
        row = _row(problem, result)
        for total in (key for key in result.to_dict() if key.endswith(("seconds", "steps"))):
            row[total] = round(sum(getattr(hole, total) for hole in searched), 3)
        row |= {"attempt": number + 1, "wall_seconds": round(time.monotonic() - started, 3)}
        return row, text if result.status is Status.PROVED else None

    def _warm_prover(self, notify: Notify) -> Prover:
        if self._id not in _warm:
            while _warm:
                _warm.popitem()[1].close()
            prover = Prover(**self.options, notify=notify)
            if (found := prover.toolchain()).githash != self._toolchain.githash:
                raise MathesisError(f"a worker has another Lean than this run: {found.version()}")
            _warm[self._id] = prover
        return _warm[self._id]


def _await_native_tactics(toolchain: Toolchain, project: Path, notify: Notify) -> None:
    """So that the first problems of a run are searched as fast as the last."""
    try:
        build_now(toolchain, project, notify)
    except NativeBuildError as error:
        notify(f"Search will be slower, because {error}")


def _row(problem: Problem, result: Result) -> Row:
    row: Row = result.to_dict() | {"name": problem.name, "attempt": 1, "wall_seconds": 0.0}
    if result.status is Status.ERROR and has_old_syntax(problem.text):
        row["message"] += f"\n{OLD_SYNTAX_ADVICE}"
    return {key: value for key, value in row.items() if key not in ("file", "line", "column")}


def _commits(project: Path) -> Row:
    require_dependencies(project)
    packages = json.loads((project / "lake-manifest.json").read_bytes())["packages"]
    pinned = {package["name"]: package["rev"] for package in packages if "rev" in package}
    return {".": checkout_of(project).commit} | pinned
