"""Conjectures and proves lemmas about a file's definitions, within one limit on the time."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from assistant.conjecture.budget import Budget
from assistant.conjecture.findings import Findings, Row
from assistant.conjecture.notebook import Notebook, with_room
from assistant.conjecture.session import Session
from assistant.search.settings import Settings
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool

_WINDING_UP = 0.03  # the share of the time that is left for a proof's last check


@dataclass(frozen=True)
class Job:
    source: Source
    settings: Settings  # Its timeout is that of the whole run.
    limit: int
    out: Path | None = None  # for training data


def conjecture_lemmas(pool: Pool, job: Job, report: Callable[[Row], None], notify: Notify) -> None:
    """The pool is closed if Lean is still at work when time is up."""
    lessons = None
    if job.out is not None:
        from assistant.conjecture.lessons import Lessons  # It brings pyarrow and numpy.

        digest = hashlib.sha256(job.source.text.encode()).hexdigest()
        lessons = Lessons(job.out, f"conjectures-{digest[:16]}")
    pool.toolchain(job.source.path)  # Installing Lean and building the worker happen only once.
    seconds, findings = job.settings.timeout, None
    budget, alarm = Budget((1 - _WINDING_UP) * seconds), threading.Timer(seconds, pool.close)
    settings = replace(job.settings, observe=lessons.from_search if lessons else None)
    alarm.start()
    try:
        with pool.open(with_room(job.source)) as document:
            notebook = Notebook(document)
            for diagnostic in notebook.errors:
                notify(str(diagnostic))
            findings = Findings(notebook, budget, report)
            findings.lessons = lessons
            session = Session(findings, settings, budget, job.limit)
            session.run()
            if not session.sources.names and budget.left() > 0:
                notify(f"{job.source.name} has no definition that laws can be stated about.")
    except MathesisError as error:
        if budget.left() > 0:
            raise
        if findings is None:
            message = f"Lean did not get through {job.source.name} in {seconds:g} s"
            raise MathesisError(f"{message}; give a longer --timeout") from error
    finally:
        alarm.cancel()
    findings.give_up()
    if lessons:
        lessons.write()
