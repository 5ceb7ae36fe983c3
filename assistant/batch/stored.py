"""Reads a run's folder, finished or not."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from assistant.batch.job import Row
from assistant.batch.manifest import read_manifest
from assistant.batch.problems import Problem, category_of
from assistant.prover.results import Status
from lean_bridge.errors import MathesisError

RESULTS, PROBLEMS, PROOFS, PAGE = "results.jsonl", "run-problems.jsonl", "proofs", "report.html"


class StoredRow(BaseModel):
    name: str
    status: Status
    proof: str | None = None
    counterexample: str | None = None
    message: str | None = None
    proof_file: str | None = None
    assumptions: tuple[str, ...] = ()
    attempt: int = 1
    steps: int = 0
    crossover: bool = False
    seconds: float = 0.0
    search_seconds: float = 0.0
    tactic_seconds: float = 0.0
    srk_seconds: float = 0.0
    proposer_seconds: float = 0.0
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
        manifest = read_manifest(path)
        rows = {row.name: row for row, _ in stored_rows(path / RESULTS)}
        return cls(path, manifest, rows, _problems(path / PROBLEMS))

    def proof_file(self, name: str) -> Path:
        recorded = self.rows[name].proof_file
        return self.path / PROOFS / (Path(recorded).name if recorded else f"{name}.lean")

    def category(self, name: str) -> str:
        return self.problems[name].category if name in self.problems else category_of(name)


def stored_rows(results: Path) -> Iterator[tuple[StoredRow, int]]:
    """Each whole row, with the offset at which it ends."""
    try:
        with results.open("rb") as stream:
            end = 0
            for number, line in enumerate(stream, 1):
                end += len(line)
                if line.endswith(b"\n") and line.strip():
                    try:
                        yield StoredRow.model_validate_json(line), end
                    except ValidationError as error:
                        raise MathesisError(f"{results}:{number}: not a result row") from error
    except OSError as error:
        raise MathesisError(f"{results}: {error.strerror}") from error


def _problems(path: Path) -> dict[str, Problem]:
    try:
        problems = map(TypeAdapter(Problem).validate_json, path.read_bytes().splitlines())
        return {problem.name: problem for problem in problems}
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError) as error:
        raise MathesisError(f"{path} is damaged") from error
