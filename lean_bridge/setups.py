"""Gives each text the set-up that a fresh start would, and asks Lake only after a change."""

import threading
from pathlib import Path
from typing import NamedTuple

from lean_bridge.projects.project import Setup, find_project, imports_stamp, search_paths, set_up
from lean_bridge.projects.toolchain import Notify, Toolchain, choice_stamp, find_toolchain
from lean_bridge.text.source import Source

_KEPT = 32  # Each may list all of Mathlib's files.


class _Answer(NamedTuple):
    stamp: int
    setup: Setup
    module: str


class Setups:
    """Any number of threads may use it at once."""

    def __init__(self, project: Path | None) -> None:
        self._given = project
        self._toolchains: dict[Path | None, tuple[int, Toolchain]] = {}
        self._answers: dict[tuple[Path | None, Path | None, str], _Answer] = {}
        self._asking: dict[Path | None, threading.RLock] = {}
        self._keeping = threading.Lock()

    def project(self, file: Path | None) -> Path | None:
        if file is None and self._given is None:
            return None
        return find_project(file or Path(), self._given)

    def toolchain(self, file: Path | None, notify: Notify) -> Toolchain:
        folder = self._folder(file)
        with self._asking.setdefault(folder, threading.RLock()):
            stamp, known = choice_stamp(folder), self._toolchains.get(folder)
            if known is None or known[0] != stamp:
                known = self._toolchains[folder] = stamp, find_toolchain(folder, notify)
            return known[1]

    def stamp(self, source: Source) -> int:
        """Changes whenever `of` may answer anew. It waits for nothing."""
        project = self.project(source.path)
        return imports_stamp(self._folder(source.path), project, source.header.text)

    def of(self, source: Source, notify: Notify) -> tuple[Setup, str]:
        """The text's set-up, and its module's name."""
        project, folder = self.project(source.path), self._folder(source.path)
        saved = source.path.resolve() if source.path and source.path.is_file() else None
        key = folder, saved, source.header.text
        with self._asking.setdefault(folder, threading.RLock()):
            toolchain = self.toolchain(source.path, notify)
            if project is not None:
                search_paths(toolchain, project)  # The stamp is of the files found there.
            stamp = self.stamp(source)  # Taken first, so that no change slips in between.
            answer = self._answers.get(key)
            if answer is None or answer.stamp != stamp:
                answer = _Answer(stamp, *set_up(toolchain, project, source.header.text, saved))
            with self._keeping:
                self._answers.pop(key, None)
                self._answers[key] = answer
                if len(self._answers) > _KEPT:
                    del self._answers[next(iter(self._answers))]
        return answer.setup, answer.module

    def _folder(self, file: Path | None) -> Path | None:
        """Where the toolchain is chosen."""
        return self.project(file) or (file and file.resolve().parent)
