"""What Lake says about a file: its options, and where its imports are. Nothing is built."""

import json
import os
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lean_bridge import system
from lean_bridge.errors import MathesisError
from lean_bridge.header import Header, parse_header
from lean_bridge.toolchain import Toolchain

_OUT_OF_DATE = 3  # Lake's exit code under `--no-build`
_CONFIGURATION = ("lakefile.toml", "lakefile.lean", "lake-manifest.json", "lean-toolchain")


@dataclass(frozen=True)
class Setup:
    """All that a worker is started with. Files with equal set-ups can share a worker."""

    toolchain: Toolchain
    project: Path | None
    header: str
    lake_json: str

    def stamp(self) -> int:
        """Changes when an import is rebuilt or the project is configured anew."""
        return hash(tuple(map(_modified, self._watched)))

    @cached_property
    def _watched(self) -> list[str]:
        if self.project is None:
            return []
        artifacts = json.loads(self.lake_json)["importArts"].values()
        oleans = [files[0][-1] for files in artifacts]  # The private part changes with any other.
        return [*oleans, *(str(self.project / name) for name in _CONFIGURATION)]


def _modified(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116 (thousands of files at each request)
    except OSError:
        return None


def _is_project(directory: Path) -> bool:
    return (directory / "lakefile.toml").is_file() or (directory / "lakefile.lean").is_file()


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
    if project is not None:
        require_dependencies(project)
        with tempfile.TemporaryDirectory() as scratch:
            if file is None:
                file = Path(scratch, "Header.lean")
                file.write_text(header, encoding="utf-8")
            report = _ask_lake(toolchain, project, file.resolve(), parse_header(header))
    shared = json.dumps(report | {"name": "_stdin"}, sort_keys=True)
    return Setup(toolchain, project, header, shared), str(report["name"])


def _unbuilt(project: Path, detail: str) -> MathesisError:
    return MathesisError(f"the project {project} is not built; run `lake build` there. {detail}")


def require_dependencies(project: Path) -> None:
    """Lake would download whatever is missing as soon as it loaded the project."""
    try:
        manifest = json.loads((project / "lake-manifest.json").read_bytes())
        packages = project / manifest.get("packagesDir", ".lake/packages")
        cloned = [entry["name"] for entry in manifest["packages"] if entry["type"] == "git"]
    except (OSError, ValueError, KeyError, AttributeError) as error:
        raise _unbuilt(project, "It has no readable lake-manifest.json.") from error
    for name in cloned:
        if not (packages / name.strip("«»")).is_dir():
            raise _unbuilt(project, f"Its dependency {name} is missing.")


def _ask_lake(toolchain: Toolchain, project: Path, file: Path, header: Header) -> dict[str, Any]:
    command = [str(toolchain.program("lake")), "setup-file", str(file), "-"]
    command += ["--no-build", "--no-cache"]
    result = system.run(command, project, toolchain.environment(), header.to_json() + "\n")
    if result.returncode == 0:
        return dict(json.loads(result.stdout.splitlines()[-1]))
    lines = result.stderr.splitlines()
    if result.returncode == _OUT_OF_DATE:
        stale = [line[2:] for line in lines if line.startswith("- ")]
        raise _unbuilt(project, f"Out of date: {', '.join(stale[:5]) or 'its imports'}.")
    errors = [line for line in lines if line.startswith("error")] or lines
    raise MathesisError(f"Lake cannot set up the imports in {project}:\n" + "\n".join(errors[:8]))
