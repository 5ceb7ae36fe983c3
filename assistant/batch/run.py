"""Proves a list of problems, several at a time."""

from collections.abc import Generator, Iterable

import psutil

from assistant.batch.claims import AUDIT_SECONDS
from assistant.batch.job import Job, Outcome, lost_outcome
from assistant.batch.problems import Problem
from assistant.jobs.processes import Limits, Lost
from assistant.jobs.progress import SILENT, Progress
from assistant.jobs.workers import Workers
from lean_bridge.workers.worker import WARM_UP_SECONDS

_LEAST_PYTHON_BYTES = 2 * 2**30
_HOLES_ALLOWED = 50  # Each hole of a problem has the whole timeout.


def attempt_all(
    job: Job,
    problems: Iterable[Problem],
    workers: int,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> Generator[Outcome, None, None]:
    """In the order that they finish. Stopping early stops the workers."""
    memory_cap = max(_LEAST_PYTHON_BYTES, int(job.memory_gib * 2**30))
    if job.proposer is not None and not job.proposer._is_endpoint:
        memory_cap = psutil.virtual_memory().total  # The model is in the worker.
    searching = max(job.steps or 0, _HOLES_ALLOWED) * job.timeout
    seconds = WARM_UP_SECONDS + job.attempts * (searching + 2 * AUDIT_SECONDS)
    crew = Workers(workers, scheduler, Limits(memory_cap, seconds))
    with crew.map(job, list(problems), "Proving", progress) as ended:
        for problem, outcome in ended:
            yield lost_outcome(problem, outcome.cause) if isinstance(outcome, Lost) else outcome
