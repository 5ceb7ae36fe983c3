"""A run's folder, which may be unfinished, and may hold the user's own files too."""

import itertools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from assistant.batch.file_names import derived_stem, file_stems
from assistant.batch.problems import Problem, category_of
from assistant.brain.choice import RULES
from assistant.jobs.folder import Folder, Layout, append, errors_named, read_manifest, starts_with
from assistant.prover.results import Result, Status
from lean_bridge.errors import MathesisError

MANIFEST, RESULTS, PROBLEMS = "run.json", "results.jsonl", "run-problems.jsonl"
PROOFS, PAGE = "proofs", "report.html"
_FILES = {PROBLEMS: starts_with(rb'{"name": ".*?", "text": '), f"{PROOFS}/*.lean": lambda _: False}
LAYOUT = Layout("bench", MANIFEST, _FILES, needs_empty=False)

Row = dict[str, Any]

# What a manifest means by leaving a setting out. Versions that it leaves out are unknown.
_DEFAULTS: Row = {"steps": None, "seed": 0, "attempts": 1, "model": RULES, "proposer": None}
_DEFAULTS |= {"driver": "worker", "threads": 1}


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
        manifest = _manifest(path)
        rows = {row.name: row for row in _lines(path / RESULTS, StoredRow, "a result row")}
        kept = _lines(path / PROBLEMS, Problem, "a problem") if (path / PROBLEMS).exists() else ()
        return cls(path, manifest, rows, {problem.name: problem for problem in kept})

    def proof_file(self, name: str) -> Path:
        recorded = self.rows[name].proof_file
        return self.path / PROOFS / (Path(recorded).name if recorded else f"{name}.lean")

    def category(self, name: str) -> str:
        return self.problems[name].category if name in self.problems else category_of(name)


class RunWriter:
    """Starts a run, or resumes the one in the folder if it has the same settings."""

    def __init__(self, folder: Folder, settings: Row, problems: Sequence[Problem]) -> None:
        path, results = folder.path, folder.path / RESULTS
        self._folder, self._problems = folder, problems
        self._stems = file_stems([problem.name for problem in problems])
        earlier = _manifest(path) if (path / MANIFEST).exists() else {}
        releases = list(dict.fromkeys([*earlier.get("mathesis", ()), metadata.version("mathesis")]))
        self._unwritten_manifest: Row | None = {"mathesis": releases, **settings}
        self.statuses: dict[str, str] = {}
        folder.require_writable(PROBLEMS)
        if not earlier:
            folder.require_writable(RESULTS, *(f"{PROOFS}/{s}.lean" for s in self._stems.values()))
        elif results.exists():
            folder.require_same(settings, settings | earlier)
            self.statuses = {name: row.status for name, row in StoredRun.read(path).rows.items()}
            os.truncate(results, results.read_bytes().rfind(b"\n") + 1)  # Half a row may follow.

    def record(self, row: Row, proof: str | None) -> None:
        """The proof goes first, so that a row never promises a file that is not there."""
        if self._unwritten_manifest:  # It waits, so that a mistaken set-up claims no folder.
            self._folder.write(PROBLEMS, b"".join(_line(asdict(p)) for p in self._problems))
            self._folder.write_manifest(MANIFEST, self._unwritten_manifest)
            self._unwritten_manifest = None
        if proof is not None:
            copies = (f"{derived_stem(row['name'])}-{copy}" for copy in itertools.count(2))
            stems = itertools.chain([self._stems[row["name"]]], copies)
            file = next(filter(self._folder.may_write, (f"{PROOFS}/{s}.lean" for s in stems)))
            self._folder.write(file, proof.encode())
            row = row | {"proof_file": file}
        append(self._folder.path / RESULTS, _line(row))
        self.statuses[row["name"]] = row["status"]


def _manifest(folder: Path) -> Row:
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


def _line(row: Row) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"
