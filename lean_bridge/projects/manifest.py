"""A project's packages, as its `lake-manifest.json` lists them. Lake is not run."""

import contextlib
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

MANIFEST = "lake-manifest.json"
OVERRIDES = Path(".lake", "package-overrides.json")
LAKEFILES = ("lakefile.toml", "lakefile.lean")


class Package(NamedTuple):
    name: str
    folder: Path
    lakefile: Path
    clone: Path | None  # None for a path dependency
    revision: str | None


class _Entry(BaseModel):
    name: str
    type: Literal["git", "path"]
    rev: str | None = None
    dir: str = ""
    sub_dir: str | None = Field(None, alias="subDir")
    config_file: str | None = Field(None, alias="configFile")


class _Manifest(BaseModel):
    packages_dir: str | None = Field(None, alias="packagesDir")
    packages: list[_Entry] = []


def dependencies(project: Path) -> list[Package] | None:
    """Direct and indirect ones. None if the manifest cannot be read."""
    try:
        manifest = _Manifest.model_validate_json((project / MANIFEST).read_bytes())
        entries = manifest.packages
        with contextlib.suppress(FileNotFoundError):
            entries += _Manifest.model_validate_json((project / OVERRIDES).read_bytes()).packages
    except (OSError, ValidationError):
        return None
    clones = project / (manifest.packages_dir or ".lake/packages")
    found = {}
    for entry in entries:
        name = entry.name.replace("«", "").replace("»", "")
        clone = clones / name if entry.type == "git" else None
        folder = clone / (entry.sub_dir or "") if clone else project / entry.dir
        lakefile = folder / (entry.config_file or LAKEFILES[0])
        found[name] = Package(name, folder, lakefile, clone, entry.rev)
    return list(found.values())


def holds_as_dependency(project: Path, package: Path) -> bool:
    """Whether `package` is in a folder that Lake manages for `project`."""
    clones = (listed.clone for listed in dependencies(project) or () if listed.clone)
    return any(map(package.is_relative_to, [project / ".lake", *clones]))


def package_folders(project: Path) -> list[Path]:
    """The project's own folder comes last, as it does in Lake's `LEAN_PATH`."""
    return [*(package.folder.resolve() for package in dependencies(project) or ()), project]


def configuration_files(project: Path) -> list[Path]:
    """What Lake reads to load the project. Some of them may not exist."""
    files = [project / name for name in (*LAKEFILES, MANIFEST, OVERRIDES)]
    for package in dependencies(project) or ():
        files += [package.lakefile, *(package.folder / name for name in LAKEFILES)]
        if package.clone:
            files.append(package.clone / ".git" / "HEAD")
    return files
