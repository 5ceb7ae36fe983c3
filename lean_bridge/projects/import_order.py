"""The order in which to change files. Once one changes, Lake calls all that import it stale."""

import contextlib
import json
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import find_project
from lean_bridge.projects.toolchain import Notify, find_toolchain
from lean_bridge.text.header import parse_header
from lean_bridge.text.source import MAX_FILE_BYTES


def importers_first(files: Sequence[Path], project: Path | None, notify: Notify) -> list[Path]:
    """The given order, except that a file waits for all that import it, directly or not."""
    given = {file.resolve(): file for file in files}
    importers = _importers(list(given), project, notify) if len(given) > 1 else {}
    stack, entered, finished = list(given)[::-1], set[Path](), list[Path]()
    while stack:
        if (file := stack[-1]) in entered:
            finished.append(stack.pop())
        else:
            entered.add(file)
            stack += [other for other in importers.get(file, [])[::-1] if other not in entered]
    return [given[file] for file in dict.fromkeys(finished) if file in given]


def _importers(files: list[Path], project: Path | None, notify: Notify) -> dict[Path, list[Path]]:
    by_project, importers = defaultdict(list), defaultdict(list)
    for file in files:
        if root := find_project(file, project):
            by_project[root].append(file)
    for root, own in by_project.items():
        with contextlib.suppress(MathesisError):  # Each of its files will say so in its turn.
            for file, imported in _imports(own, Modules(find_toolchain(root, notify), root)):
                importers[imported].append(file)
    return importers


def _imports(files: list[Path], modules: Modules) -> Iterator[tuple[Path, Path]]:
    """Each source that the files reach, paired with each that it imports."""

    @cache
    def source_of(name: str) -> Path | None:
        module = modules.find(name)
        return module.source.resolve() if module and not module.is_leans_own else None

    pending, seen = deque(files), set(files)
    while pending:
        file = pending.popleft()
        for imported in filter(None, map(source_of, _imported_by(file))):
            yield file, imported
            if imported not in seen:
                seen.add(imported)
                pending.append(imported)


def _imported_by(file: Path) -> list[str]:
    try:
        header = parse_header(read_text(file, MAX_FILE_BYTES))
    except MathesisError:
        return []
    return [entry["module"] for entry in json.loads(header.to_json())["imports"]]
