"""Proves a list of problems, several at a time."""

import contextlib
import hashlib
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from assistant.batch.folder import Row
from assistant.batch.problems import Problem
from assistant.prover import Prover
from assistant.report import Report
from assistant.results import Result, Status
from lean_bridge.document import Diagnostic
from lean_bridge.source import Source

_QUOTED_CHARACTERS = 30


def digest(problems: Sequence[Problem]) -> str:
    hasher = hashlib.sha256()
    for problem in sorted(problems, key=lambda problem: problem.name):
        hasher.update(f"{problem.name}\0{problem.text}\0".encode())
    return hasher.hexdigest()


def attempt(prover: Prover, problem: Problem) -> tuple[Row, str | None]:
    """The problem's row, and its file with the proof written in if it was proved."""
    source = Source(problem.text, f"{problem.name}.lean")
    results: list[Result] = []
    failure = "the problem has no hole to fill"
    with contextlib.closing(prover._events(source)) as events:
        for event in events:
            if isinstance(event, Diagnostic):
                place = source.text.split("\n")[event.line - 1][event.column :][:_QUOTED_CHARACTERS]
                results, failure = [], f"{event.message}\n(at {place!r})"
                break
            results.append(event)
    if not results:
        results = [Result(name="", status=Status.ERROR, file="", line=0, column=0, message=failure)]
    decisive = next((r for r in results if r.status is not Status.PROVED), results[-1])
    row = decisive.to_dict() | {"name": problem.name}
    for timing in ("seconds", "search_seconds", "tactic_seconds", "srk_seconds"):
        row[timing] = round(sum(getattr(result, timing) for result in results), 3)
    for position in ("file", "line", "column"):
        del row[position]
    return row, Report(source, results).text if decisive.status is Status.PROVED else None


def attempt_all(
    prover: Prover, problems: Sequence[Problem], workers: int
) -> Generator[tuple[Row, str | None], None, None]:
    """In the order that they finish. Stopping early closes the prover, which ends the threads."""
    prover._pool.prepare()  # In this thread, where Ctrl-C can stop a download or a build.
    with ThreadPoolExecutor(workers) as executor:
        try:
            futures = (executor.submit(attempt, prover, problem) for problem in problems)
            for future in as_completed(futures):
                yield future.result()
        except BaseException:
            executor.shutdown(wait=False, cancel_futures=True)
            prover.close()
            raise
