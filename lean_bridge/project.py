"""What Lake says about a file: its options, and where its imports are. Nothing is built."""

import functools
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lean_bridge import system
from lean_bridge.errors import MathesisError
from lean_bridge.header import Header, parse_header
from lean_bridge.manifest import LAKEFILES, configuration_files, dependencies, package_folders
from lean_bridge.stamps import ImportedFiles, SearchPaths, stamp_of
from lean_bridge.toolchain import Toolchain, choice_stamp

_OUT_OF_DATE = 3  # Lake's exit code under `--no-build`

_search_paths: dict[Path, tuple[tuple[Toolchain, int], SearchPaths]] = {}


@dataclass(frozen=True)
class Setup:
    """All that a worker is started with. Files with equal set-ups can share a worker."""

    toolchain: Toolchain
    project: Path | None
    header: str
    lake_json: str
    build: int = 0  # Differs once an import has been rebuilt.
    file: Path | None = field(default=None, compare=False)  # the saved file that Lake was told of

    def stamp(self) -> int:
        return imports_stamp(self.project, self.project, self.header)

    def replaces(self, other: "Setup") -> bool:
        """Whether `other` has the same imports from another build."""
        is_alike = (self.project, self.header) == (other.project, other.header)
        return is_alike and self.build != other.build


def imports_stamp(folder: Path | None, project: Path | None, header: str) -> int:
    """Changes whenever `find_toolchain(folder)` or `set_up` may answer anew. Runs no program."""
    if project is None:
        return choice_stamp(folder)
    configuration = stamp_of(configuration_files(project))
    return hash((choice_stamp(folder), configuration, _imported(project, header).stamp()))


def _imported(project: Path, header: str) -> ImportedFiles:
    if known := _search_paths.get(project):
        return _imported_files(known[1], header)
    folders = package_folders(project)  # Lake's defaults serve until it has been asked.
    built = (folder / ".lake" / "build" / "lib" / "lean" for folder in folders)
    return _imported_files(SearchPaths(tuple(folders), tuple(built)), header)


_imported_files = functools.lru_cache(32)(ImportedFiles)


def _is_project(directory: Path) -> bool:
    return any((directory / name).is_file() for name in LAKEFILES)


def find_project(start: Path, given: Path | None) -> Path | None:
    """The given project, or else the nearest one at or above `start`."""
    if given is not None:
        if not _is_project(given):
            raise MathesisError(f"{given} is not a Lake project: it has no lakefile")
        return given.resolve()
    start = start.resolve()
    return next(filter(_is_project, [start, *start.parents]), None)


def set_up(
    toolchain: Toolchain, project: Path | None, header: str, file: Path | None
) -> tuple[Setup, str]:
    """The set-up for `file`, or for a file that has only `header`, and its module's name."""
    report: dict[str, Any] = {"name": "_stdin", "isModule": False, "importArts": {}}
    report |= {"dynlibs": [], "plugins": [], "options": {}}
    build = 0
    if project is not None:
        search_paths(toolchain, project)
        with tempfile.TemporaryDirectory() as scratch:
            unsaved = Path(scratch, "Header.lean")
            unsaved.write_text(header, encoding="utf-8")
            asked = (file or unsaved).resolve()
            report = _ask_lake(toolchain, project, asked, parse_header(header))
        build = _imported(project, header).stamp().built
    shared = json.dumps(report | {"name": "_stdin"}, sort_keys=True)
    return Setup(toolchain, project, header, shared, build, file), str(report["name"])


def _unbuilt(project: Path, detail: str) -> MathesisError:
    return MathesisError(f"the project {project} is not built; run `lake build` there. {detail}")


def require_dependencies(project: Path) -> None:
    """Lake would download whatever is missing as soon as it loaded the project."""
    if (packages := dependencies(project)) is None:
        raise _unbuilt(project, "It has no readable lake-manifest.json.")
    for package in packages:
        if package.clone and not package.clone.is_dir():
            raise _unbuilt(project, f"Its dependency {package.name} is missing.")


def run_lake(
    toolchain: Toolchain, project: Path, *arguments: str, given: str = ""
) -> subprocess.CompletedProcess[str]:
    require_dependencies(project)
    command = [str(toolchain.program("lake")), *arguments]
    return system.run(command, project, toolchain.environment(), given)


def search_paths(toolchain: Toolchain, project: Path) -> SearchPaths:
    """Where the sources and the built files of the project and its dependencies are."""
    asked = toolchain, stamp_of(configuration_files(project))
    if (known := _search_paths.get(project)) and known[0] == asked:
        return known[1]
    result = run_lake(toolchain, project, "env")
    if result.returncode != 0:
        raise MathesisError(f"Lake cannot load {project}:\n{result.stderr.strip()}")
    variables = dict(line.partition("=")[::2] for line in result.stdout.splitlines())

    def folders(variable: str) -> tuple[Path, ...]:
        listed = filter(None, variables.get(variable, "").split(os.pathsep))
        resolved = dict.fromkeys((project / path).resolve() for path in listed)
        leans_own = toolchain.prefix.resolve() / "lib", toolchain.prefix.resolve() / "src" / "lean"
        return tuple(path for path in resolved if not any(map(path.is_relative_to, leans_own)))

    paths = SearchPaths(folders("LEAN_SRC_PATH"), folders("LEAN_PATH"))
    _search_paths[project] = asked, paths
    return paths


def _ask_lake(toolchain: Toolchain, project: Path, file: Path, header: Header) -> dict[str, Any]:
    arguments = "setup-file", str(file), "-", "--no-build", "--no-cache"
    result = run_lake(toolchain, project, *arguments, given=header.to_json() + "\n")
    if result.returncode == 0:
        return dict(json.loads(result.stdout.splitlines()[-1]))
    lines = result.stderr.splitlines()
    if result.returncode == _OUT_OF_DATE:
        stale = [line[2:] for line in lines if line.startswith("- ")]
        raise _unbuilt(project, f"Out of date: {', '.join(stale[:5]) or 'its imports'}.")
    errors = [line for line in lines if line.startswith("error")] or lines
    raise MathesisError(f"Lake cannot set up the imports in {project}:\n" + "\n".join(errors[:8]))
