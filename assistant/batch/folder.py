"""Writes a run's folder, which may hold the user's own files too."""

import itertools
import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from importlib import metadata

from assistant.batch.file_names import derived_stem, file_stems
from assistant.batch.page import is_page
from assistant.batch.problems import Problem
from assistant.batch.stored import (
    MANIFEST,
    PAGE,
    PROBLEMS,
    PROOFS,
    RESULTS,
    Row,
    StoredRun,
    run_manifest,
)
from assistant.jobs.folder import Folder, Layout, append, starts_with
from lean_bridge.files import require_own

_FILES = {PROBLEMS: starts_with(rb'{"name": ".*?", "text": '), f"{PROOFS}/*.lean": lambda _: False}
LAYOUT = Layout("bench", MANIFEST, _FILES, needs_empty=False)


class RunWriter:
    """Starts a run, or resumes the one in the folder if it has the same settings."""

    def __init__(self, folder: Folder, settings: Row, problems: Sequence[Problem]) -> None:
        path, results = folder.path, folder.path / RESULTS
        self._folder, self._problems = folder, problems
        self._stems = file_stems([problem.name for problem in problems])
        earlier = run_manifest(path) if (path / MANIFEST).exists() else {}
        releases = list(dict.fromkeys([*earlier.get("mathesis", ()), metadata.version("mathesis")]))
        self._unwritten_manifest: Row | None = {"mathesis": releases, **settings}
        self.statuses: dict[str, str] = {}
        require_own(path / PAGE, is_page)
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


def _line(row: Row) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"
