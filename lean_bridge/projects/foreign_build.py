"""Tells when a project was built by another Lean, which Lake only calls "out of date".

Two builds of one release can differ in their commit, as conda-forge's and the official one do.
Rebuilding is then the wrong advice: it would compile all of Mathlib.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lean_bridge.projects.toolchain import GET_ELAN, Origin, Toolchain, release_of
from lean_bridge.text.header import module_parts

# `lake exe cache get` leaves no inputs in a trace, and Lake's artifact cache leaves no `.olean`.
_SIGNS = {
    ".olean": (80, re.compile(rb"(?s)\Aolean..(\d[\w.-]*)\0+(\w{40})")),
    ".trace": (-1, re.compile(rb'"Lean (\d[\w.-]*), commit (\w+)"')),
}


class Builder(NamedTuple):
    version: str
    githash: str

    def __str__(self) -> str:
        return f"Lean {self.version} (commit {self.githash[:10]})"


def foreign_builder(
    toolchain: Toolchain, roots: Iterable[Path], modules: Iterable[str]
) -> Builder | None:
    """The other Lean that built one of the modules, if there is one."""
    own = toolchain.githash, os.environ.get("LEAN_GITHASH")
    names = list(filter(None, map(module_parts, modules)))
    found = (b for root in roots for parts in names for b in _builders(root.joinpath(*parts)))
    return next((builder for builder in found if builder.githash not in own), None)


def explain(toolchain: Toolchain, project: Path, builder: Builder) -> str:
    cause = f"the project {project} was built by {builder}, but this is {toolchain.describe()}."
    is_same_release = release_of(builder.version) == release_of(toolchain.version())
    if toolchain.origin is Origin.ELAN or not (is_same_release or toolchain.mismatch()):
        return f"{cause} Run `lake exe cache get` there if it uses Mathlib, then `lake build`."
    needed = str(toolchain.pin or "It has no lean-toolchain file, so add one that names that Lean")
    return f"{cause} {needed}. {GET_ELAN} Do not run `lake build` first: it would rebuild it all."


def _builders(stem: Path) -> Iterator[Builder]:
    for suffix, (length, sign) in _SIGNS.items():
        with contextlib.suppress(OSError), stem.with_name(stem.name + suffix).open("rb") as file:
            if found := sign.search(file.read(length)):
                yield Builder(found[1].decode(), found[2].decode())
