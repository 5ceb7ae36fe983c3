"""Tells when a header's imports have changed on disk, without running Lake.

Lake calls a module out of date if its source, or that of any module below it, has changed since
it wrote the module's `.trace` file. So both files are watched, for every module that the header
reaches. They are found from the sources' own headers, which works when nothing is built too.
"""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lean_bridge.projects.answers import recall, remember
from lean_bridge.text.header import module_parts, parse_header

_Status = tuple[int, int, int] | None  # None if there is no such file
_Watched = dict[str, _Status]


class SearchPaths(NamedTuple):
    sources: tuple[Path, ...]
    built: tuple[Path, ...]


def stamp_of(files: Iterable[str | Path]) -> int:
    """Changes when one of the files is written, made or removed."""
    return _combined(map(_status, files))


def imports_of(file: str | Path) -> tuple[str, ...]:
    """The modules that a source imports. A file that cannot be read imports none."""
    return _read_imports(file, _status(file))


class ImportedFiles:
    """Any number of threads may use it at once."""

    def __init__(self, paths: SearchPaths, header: str) -> None:
        self._paths, self._header = paths, header
        self._watched: tuple[_Watched, _Watched] | None = None

    def stamps(self) -> tuple[int, int]:
        """That of the sources, and that of what was built from them."""
        known = self._watched or self._stored()
        if not known or any(_status(file) != was for part in known for file, was in part.items()):
            known = self._walk()  # A changed module may import others now.
            remember((self._paths, self._header), known)
        self._watched = known
        return _combined(known[0].values()), _combined(known[1].values())

    def _stored(self) -> tuple[_Watched, _Watched] | None:
        if (parts := recall((self._paths, self._header))) is None:
            return None
        sources, built = ({file: was and tuple(was) for file, was in p.items()} for p in parts)
        return sources, built

    def _walk(self) -> tuple[_Watched, _Watched]:
        """Each source has its status from before it was read."""
        exists = functools.cache(os.path.exists)

        def candidates(roots: Iterable[Path], parts: list[str], suffix: str) -> _Watched:
            """Where a root lacks the module's library, only the library's folder is watched."""
            found: _Watched = {}
            for library in (f"{root}{os.sep}{parts[0]}" for root in roots):
                if len(parts) > 1 and not exists(library):
                    found[library] = None
                else:
                    file = os.sep.join([library, *parts[1:]]) + suffix  # noqa: PTH118
                    found[file] = _status(file)
            return found

        sources: _Watched = {}
        built: _Watched = {}
        pending, seen = list(parse_header(self._header).modules), set()
        while pending:
            if (name := pending.pop()) not in seen and (parts := module_parts(name)):
                seen.add(name)
                sources |= (own := candidates(self._paths.sources, parts, ".lean"))
                built |= candidates(self._paths.built, parts, ".trace")
                pending += (i for file, was in own.items() if was for i in _read_imports(file, was))
        return sources, built


def _status(path: str | Path) -> _Status:
    try:
        status = os.stat(path)  # noqa: PTH116 (thousands of files at each request)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _combined(statuses: Iterable[_Status]) -> int:
    return hash(tuple(sorted(filter(None, statuses))))  # Search paths come in any order.


@functools.lru_cache(2**15)
def _read_imports(file: str | Path, _: _Status) -> tuple[str, ...]:
    try:
        return parse_header(Path(file).read_bytes().decode("utf-8-sig", "replace")).modules
    except OSError:
        return ()
