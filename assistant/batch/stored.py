"""Reads a run's folder, finished or not."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from assistant.batch.problems import Problem, category_of
from assistant.brain.choice import RULES
from assistant.jobs.folder import errors_named, read_manifest
from assistant.prover.results import Result, Status
from lean_bridge.errors import MathesisError

MANIFEST, RESULTS, PROBLEMS = "run.json", "results.jsonl", "run-problems.jsonl"
PROOFS, PAGE = "proofs", "report.html"

Row = dict[str, Any]

# What a manifest means by leaving a setting out. Versions that it leaves out are unknown.
_DEFAULTS: Row = {"steps": None, "seed": 0, "attempts": 1, "model": RULES, "proposer": None}
_DEFAULTS |= {"driver": "worker"}


@dataclass(frozen=True, kw_only=True)
class StoredRow(Result):
    """A problem's result, which has no position."""

    file: str = ""
    line: int = 0
    column: int = 0
    proof_file: str | None = None
    attempt: int = 1
    wall_seconds: float = 0.0

    @property
    def is_proved(self) -> bool:
        return self.status is Status.PROVED


@dataclass(frozen=True)
class StoredRun:
    path: Path
    manifest: Row
    rows: dict[str, StoredRow]
    problems: dict[str, Problem]  # empty if the run did not keep them

    @classmethod
    def read(cls, path: Path) -> "StoredRun":
        manifest = run_manifest(path)
        rows = {row.name: row for row in _lines(path / RESULTS, StoredRow, "a result row")}
        kept = _lines(path / PROBLEMS, Problem, "a problem") if (path / PROBLEMS).exists() else ()
        return cls(path, manifest, rows, {problem.name: problem for problem in kept})

    def proof_file(self, name: str) -> Path:
        recorded = self.rows[name].proof_file
        return self.path / PROOFS / (Path(recorded).name if recorded else f"{name}.lean")

    def category(self, name: str) -> str:
        return self.problems[name].category if name in self.problems else category_of(name)


def run_manifest(folder: Path) -> Row:
    stored = read_manifest(folder / MANIFEST)
    if not {"problems", "timeout"} <= stored.keys():
        raise MathesisError(f"{folder / MANIFEST} is not that of a `bench` run")
    return _DEFAULTS | stored


def _lines(file: Path, shape: type, noun: str) -> Iterator[Any]:
    """A last line with no end is from a run that was stopped, or is under way."""
    with errors_named("read", file):
        lines, adapter = file.read_bytes().split(b"\n")[:-1], TypeAdapter[Any](shape)
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield adapter.validate_json(line)
        except ValidationError as error:
            raise MathesisError(f"{file}:{number}: not {noun}") from error
