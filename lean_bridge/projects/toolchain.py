"""Finds the Lean that a file should be checked with."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lean_bridge import system
from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.projects import elan
from lean_bridge.projects.installer import installed_lean
from lean_bridge.projects.stamps import stamp_of

TESTED_VERSION = "4.33.0"
GET_ELAN = f"Install elan ({elan.INSTRUCTIONS}); Mathesis then uses the Lean that elan gets."

_RELEASE = re.compile(r"(?:^|:)v?(\d+)\.(\d+)\.(\d+)(?:-\w+)?$")
_MAX_PIN_BYTES = 2**20

Notify = Callable[[str], None]
Release = tuple[int, ...]


def release_of(name: str) -> Release | None:
    """(4, 30, 0) for `4.30.0` or `leanprover/lean4:v4.30.0-rc1`. None for a nightly or `stable`."""
    found = _RELEASE.search(name)
    return tuple(map(int, found.groups())) if found else None


class Origin(StrEnum):
    ELAN = "elan"
    PATH = "PATH"
    CACHE = "Mathesis's cache"


class Pin(NamedTuple):
    """A `lean-toolchain` file, and the toolchain that it names."""

    file: Path
    name: str

    def __str__(self) -> str:
        return f"{self.file} asks for {self.name}"


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    githash: str
    origin: Origin = field(default=Origin.PATH, compare=False)
    pin: Pin | None = field(default=None, compare=False)

    def program(self, name: str) -> Path:
        return _program(self.prefix, name)

    def environment(self) -> dict[str, str]:
        """Puts this toolchain ahead of any shim, and drops search paths meant for another."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("LEAN_PATH", "LEAN_SRC_PATH", "LEAN_SYSROOT")
        }
        search = os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", "")])
        return inherited | {"PATH": search}

    @functools.cache  # noqa: B019 (there are few, and equal ones share an answer)
    def version(self) -> str:
        return _answer(system.run([self.program("lean"), "--short-version"]))

    def describe(self) -> str:
        commit = f"commit {self.githash[:10]}"
        return f"Lean {self.version()} ({commit}) in {self.prefix}, from {self.origin}"

    def mismatch(self) -> str | None:
        """What to tell the user if `lean-toolchain` names another release. elan is never wrong."""
        if self.pin is None or self.origin is Origin.ELAN:
            return None
        if release_of(self.pin.name) in (None, release_of(self.version())):
            return None
        return f"{self.pin}, but this is {self.describe()}. {GET_ELAN}"


def find_toolchain(folder: Path | None, notify: Notify) -> Toolchain:
    """For a project, or for the folder of a file that is in none. By default, the current one."""
    start = next(filter(Path.is_dir, _upwards(folder)))
    pin, proxy, on_path = _pin(start), elan.proxy(), _lean_on_path()
    if proxy and (pin or not on_path or on_path.resolve().parent == proxy.resolve().parent):
        origin, asked = Origin.ELAN, elan.run([str(proxy), "--print-prefix"], start, notify)
    elif on_path:
        origin, asked = Origin.PATH, system.run([on_path, "--print-prefix"], start)
    else:
        origin, asked = Origin.CACHE, system.run([_install(pin, notify), "--print-prefix"])
    prefix = Path(_answer(asked))
    githash = _answer(system.run([_program(prefix, "lean"), "--githash"]))
    toolchain = Toolchain(prefix, githash, origin, pin)
    if mismatch := toolchain.mismatch():
        notify(mismatch)
    return toolchain


def choice_stamp(folder: Path | None) -> int:
    """Changes when `find_toolchain` may give another Lean."""
    leans = filter(None, [elan.proxy(), _lean_on_path()])
    return stamp_of([*_pin_files(folder), *elan.state_files(), *leans])


def _upwards(folder: Path | None) -> list[Path]:
    start = (folder or Path()).resolve()
    return [start, *start.parents]


def _pin_files(folder: Path | None) -> list[Path]:
    return [above / "lean-toolchain" for above in _upwards(folder)]


def _pin(folder: Path) -> Pin | None:
    """The nearest one counts, and only its first line, as for elan."""
    if (file := next(filter(Path.is_file, _pin_files(folder)), None)) is None:
        return None
    return Pin(file, read_text(file, _MAX_PIN_BYTES).partition("\n")[0].strip("\ufeff \t\r"))


def _lean_on_path() -> Path | None:
    found = shutil.which("lean")
    return Path(found).absolute() if found else None


def _install(pin: Pin | None, notify: Notify) -> Path:
    series = TESTED_VERSION.rpartition(".")[0]
    wanted = release_of(pin.name) if pin else None
    if wanted and f"{wanted[0]}.{wanted[1]}" != series:
        raise MathesisError(f"{pin}, and no Lean is installed. {GET_ELAN}")
    return _program(installed_lean(series, notify), "lean")


def _program(prefix: Path, name: str) -> Path:
    return prefix / "bin" / (name + system.EXECUTABLE_SUFFIX)


def _answer(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode != 0:
        command = " ".join(map(str, result.args))
        raise MathesisError(f"`{command}` failed: {result.stderr.strip()}")
    return result.stdout.strip()
