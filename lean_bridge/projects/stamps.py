"""Tells when a header's imports have changed on disk, without running Lake.

Lake calls a module out of date if its source, or that of any module below it, has changed since
it wrote the module's `.trace` file. So both files are watched, for every module that the header
reaches. They are found from the sources' own headers, which works when nothing is built too.
"""

import functools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lean_bridge.text.header import module_parts, parse_header

Signature = tuple[int, int, int] | None


class SearchPaths(NamedTuple):
    sources: tuple[Path, ...]
    built: tuple[Path, ...]


class ImportsStamp(NamedTuple):
    sources: int
    built: int


def signature(path: str | Path) -> Signature:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands of files at each request)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def stamp_of(files: Iterable[str | Path]) -> int:
    """Changes when one of the files is written, made or removed."""
    return _combined(map(signature, files))


def _combined(signatures: Iterable[Signature]) -> int:
    return hash(tuple(sorted(filter(None, signatures))))  # Search paths come in any order.


class _Watched(NamedTuple):
    sources: list[str]
    built: list[str]

    def stamp(self) -> ImportsStamp:
        return ImportsStamp(stamp_of(self.sources), stamp_of(self.built))


class ImportedFiles:
    """Any number of threads may use it at once."""

    def __init__(self, paths: SearchPaths, header: str) -> None:
        self._paths, self._header = paths, header
        self._known: tuple[_Watched, ImportsStamp] | None = None

    def stamp(self) -> ImportsStamp:
        if (known := self._known) and known[0].stamp() == known[1]:
            return known[1]
        watched, signatures = self._walk()  # A changed module may import others now.
        stamp = ImportsStamp(_combined(signatures), stamp_of(watched.built))
        self._known = watched, stamp
        return stamp

    def _walk(self) -> tuple[_Watched, list[Signature]]:
        """With each source's signature from before it was read."""
        sources = _Roots(self._paths.sources, ".lean")
        traces = _Roots(self._paths.built, ".trace")
        found: dict[str, Signature] = {}
        built: list[str] = []
        pending, seen = list(parse_header(self._header).modules), set()
        while pending:
            if (name := pending.pop()) in seen or not (parts := module_parts(name)):
                continue
            seen.add(name)
            for file in sources.files(parts):
                found[file] = signature(file)
                if found[file]:
                    pending += _imports_of(file, found[file])
            built += traces.files(parts)
        found |= dict.fromkeys(sources.missing)
        return _Watched(list(found), built + traces.missing), list(found.values())


class _Roots:
    """Looks for a module only where its library is, and lists where a library may yet appear."""

    def __init__(self, roots: Iterable[Path], suffix: str) -> None:
        self._roots, self._suffix = list(dict.fromkeys(map(str, roots))), suffix
        self._holding: dict[str, list[str]] = {}
        self.missing: list[str] = []

    def files(self, parts: list[str]) -> Iterator[str]:
        roots = self._roots if len(parts) == 1 else self._with_library(parts[0])
        return (os.sep.join([root, *parts]) + self._suffix for root in roots)  # noqa: PTH118

    def _with_library(self, name: str) -> list[str]:
        if name not in self._holding:
            self._holding[name] = []
            for root in self._roots:
                if signature(folder := root + os.sep + name):
                    self._holding[name].append(root)
                else:
                    self.missing.append(folder)
        return self._holding[name]


@functools.lru_cache(2**15)
def _imports_of(file: str, _: Signature) -> tuple[str, ...]:
    try:
        return parse_header(Path(file).read_bytes().decode("utf-8-sig", "replace")).modules
    except OSError:
        return ()
