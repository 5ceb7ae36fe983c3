"""The order in which to change files. Once one changes, Lake calls all that import it stale."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import find_project
from lean_bridge.projects.stamps import imports_of
from lean_bridge.projects.toolchain import Notify, find_toolchain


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
    """For each source that the files reach, those that import it."""
    by_project, importers = defaultdict(list), defaultdict[Path, list[Path]](list)
    for file in filter(Path.is_file, files):
        if root := find_project(file, project):
            by_project[root].append(file)
    for root, reached in by_project.items():
        with contextlib.suppress(MathesisError):  # Each of its files will say so when it is opened.
            find = cache(Modules(find_toolchain(root, notify), root).find)
            for file in reached:  # It grows on the way.
                for module in map(find, imports_of(file)):
                    if module and not module.is_leans_own:
                        if (imported := module.source.resolve()) not in importers:
                            reached.append(imported)
                        importers[imported].append(file)
    return importers
