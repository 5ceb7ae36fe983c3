"""Writes a run's folder, so that it survives a kill or a full disk at any moment."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from assistant.batch.job import Row
from assistant.batch.manifest import FORMAT_VERSION, differences, read_manifest, release
from assistant.batch.problems import Problem
from assistant.batch.stored import PROBLEMS, PROOFS, RESULTS, stored_rows
from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder, make_folder, replacing, write_atomically


class RunFolder:
    def __init__(self, path: Path, settings: Row, problems: Sequence[Problem]) -> None:
        self._path = path
        self._settings = settings
        self._problems = problems
        self._earlier: Row = {}
        self._is_described = False
        self.statuses: dict[str, str] = {}

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path, settings: Row, problems: Sequence[Problem]) -> Iterator["RunFolder"]:
        """Starts a run, or resumes the one there if it has the same settings."""
        with exclusive_folder(path):
            folder = cls(path, settings, problems)
            folder._resume()
            make_folder(path / PROOFS)
            yield folder

    def record(self, row: Row, proof_file: str | None) -> None:
        """The proof goes first, so that a row never promises a file that is not there."""
        if not self._is_described:
            self._describe()
        results, proof = self._path / RESULTS, self._path / PROOFS / f"{row['name']}.lean"
        if proof_file is not None:
            write_atomically(proof, proof_file.encode())
        try:
            if proof_file is None:
                proof.unlink(missing_ok=True)  # from a run that was killed before its row
            with results.open("ab") as stream:
                stream.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise MathesisError(f"cannot write {results}: {error.strerror}") from error
        self.statuses[row["name"]] = row["status"]

    def _describe(self) -> None:
        """Waits for the first result, so that a mistaken set-up does not claim the folder."""
        releases = list(dict.fromkeys([*self._earlier.get("mathesis", ()), release()]))
        manifest = {"version": FORMAT_VERSION, "mathesis": releases, **self._settings}
        with replacing(self._path / PROBLEMS) as stream:
            for problem in self._problems:
                stream.write(json.dumps(asdict(problem), ensure_ascii=False).encode() + b"\n")
        write_atomically(self._path / "run.json", json.dumps(manifest, indent=2).encode() + b"\n")
        self._is_described = True

    def _resume(self) -> None:
        results = self._path / RESULTS
        for draft in self._path.glob("**/.mathesis-*.tmp"):
            draft.unlink()
        if not results.exists():
            return
        self._earlier = read_manifest(self._path)
        if changed := differences(self._settings, self._earlier):
            raise MathesisError(
                f"{self._path} holds a run with other settings ({', '.join(changed)}); "
                "give another --out"
            )
        whole = 0
        for row, whole in stored_rows(results):  # noqa: B007
            self.statuses[row.name] = row.status
        if results.stat().st_size > whole:  # The run was stopped in the middle of a row.
            os.truncate(results, whole)
