"""A run's folder: `run.json`, `results.jsonl` and `proofs/`."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder, make_folder, write_atomically

FORMAT_VERSION = 1

Row = dict[str, Any]


class RunFolder:
    def __init__(self, path: Path, settings: Row) -> None:
        self._path = path
        self._results = path / "results.jsonl"
        self._manifest = path / "run.json"
        self._settings = settings
        self.rows: dict[str, Row] = {}

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path, settings: Row) -> Iterator["RunFolder"]:
        """Starts a run, or resumes the one there if it has the same settings."""
        with exclusive_folder(path):
            make_folder(path / "proofs")
            folder = cls(path, settings)
            folder._resume()
            yield folder

    def record(self, row: Row, proof_file: str | None) -> None:
        """The proof goes first, so that a row never promises a file that is not there."""
        if not self.rows:
            manifest = json.dumps({"version": FORMAT_VERSION, **self._settings}, indent=2)
            write_atomically(self._manifest, manifest.encode() + b"\n")
        if proof_file is not None:
            write_atomically(self._path / "proofs" / f"{row['name']}.lean", proof_file.encode())
        try:
            with self._results.open("ab") as results:
                results.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
                results.flush()
                os.fsync(results.fileno())
        except OSError as error:
            raise MathesisError(f"cannot write {self._results}: {error.strerror}") from error
        self.rows[row["name"]] = row

    def _resume(self) -> None:
        if not self._results.exists():
            return
        self._require_same_settings()
        data = self._results.read_bytes()
        *lines, unfinished = data.split(b"\n")
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    row = json.loads(line)
                    self.rows[row["name"]] = row | {"status": row["status"]}
            except (ValueError, KeyError, TypeError) as error:
                raise MathesisError(f"{self._results}:{number}: not a result row") from error
        if unfinished:  # The run was killed in the middle of this row.
            os.truncate(self._results, len(data) - len(unfinished))

    def _require_same_settings(self) -> None:
        try:
            stored = dict(json.loads(self._manifest.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise MathesisError(f"{self._path} has results but no readable run.json") from error
        if stored.get("version") != FORMAT_VERSION:
            raise MathesisError(f"{self._path} is in a format that this release does not know")
        if changed := [name for name, value in self._settings.items() if stored.get(name) != value]:
            raise MathesisError(
                f"{self._path} holds a run with other settings ({', '.join(changed)}); "
                "give another --out"
            )
