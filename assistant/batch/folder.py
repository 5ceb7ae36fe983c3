"""Writes a run's folder, so that it survives a kill or a full disk at any moment.

The folder may hold other things. No file that the run did not write is replaced or removed.
"""

import contextlib
import itertools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from assistant.batch.file_names import derived_stem, file_stems
from assistant.batch.job import Row
from assistant.batch.manifest import FORMAT_VERSION, differences, read_manifest, release
from assistant.batch.page.html import is_page
from assistant.batch.problems import Problem
from assistant.batch.stored import PAGE, PROBLEMS, PROOFS, RESULTS, stored_rows
from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder, make_folder, require_own, write_atomically


class RunFolder:
    def __init__(self, path: Path, settings: Row, problems: Sequence[Problem]) -> None:
        self._path = path
        self._settings = settings
        self._problems = problems
        self._stems = file_stems([problem.name for problem in problems])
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
        if proof_file is not None:
            row = row | {"proof_file": self._write_proof(row["name"], proof_file.encode())}
        results = self._path / RESULTS
        try:
            with results.open("ab") as stream:
                stream.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise MathesisError(f"cannot write {results}: {error.strerror}") from error
        self.statuses[row["name"]] = row["status"]

    def _write_proof(self, name: str, proof: bytes) -> str:
        """A file in its place may be from a run that was killed before its row, or the user's."""
        others = (f"{derived_stem(name)}-{copy}" for copy in itertools.count(2))
        stems = itertools.chain([self._stems[name]], others)
        files = (self._path / PROOFS / f"{stem}.lean" for stem in stems)
        file = next(file for file in files if not os.path.lexists(file) or _holds(file, proof))
        write_atomically(file, proof)
        return f"{PROOFS}/{file.name}"

    def _kept_problems(self) -> bytes:
        lines = (json.dumps(asdict(problem), ensure_ascii=False) for problem in self._problems)
        return "".join(f"{line}\n" for line in lines).encode()

    def _describe(self) -> None:
        """Waits for the first result, so that a mistaken set-up does not claim the folder."""
        releases = list(dict.fromkeys([*self._earlier.get("mathesis", ()), release()]))
        manifest = {"version": FORMAT_VERSION, "mathesis": releases, **self._settings}
        write_atomically(self._path / PROBLEMS, self._kept_problems())
        write_atomically(self._path / "run.json", json.dumps(manifest, indent=2).encode() + b"\n")
        self._is_described = True

    def _resume(self) -> None:
        results = self._path / RESULTS
        require_own(self._path / PAGE, is_page)
        if (self._path / "run.json").exists():
            self._earlier = read_manifest(self._path)
        else:
            self._require_room()
        for folder in (self._path, self._path / PROOFS):
            for draft in folder.glob(".mathesis-*.tmp"):
                draft.unlink()
        if not (self._earlier and results.exists()):
            return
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

    def _require_room(self) -> None:
        require_own(self._path / PROBLEMS, lambda data: data == self._kept_problems())
        require_own(self._path / RESULTS, lambda _: False)
        for stem in self._stems.values():
            require_own(self._path / PROOFS / f"{stem}.lean", lambda _: False)


def _holds(file: Path, content: bytes) -> bool:
    try:
        return file.read_bytes() == content
    except OSError:
        return False
