"""Finds the Lean that a file should be checked with, and installs one if there is none."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from lean_bridge import system
from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory
from lean_bridge.stamps import stamp_of

TESTED_VERSION = "4.33.0"

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    githash: str

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / (name + system.EXECUTABLE_SUFFIX)

    def environment(self) -> dict[str, str]:
        """Puts this toolchain ahead of any shim, and drops search paths meant for another."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("LEAN_PATH", "LEAN_SRC_PATH", "LEAN_SYSROOT")
        }
        search = os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", "")])
        return inherited | {"PATH": search}

    def version(self) -> str:
        return _ask(self.program("lean"), "--short-version", None)


def find_toolchain(project: Path | None, notify: Notify) -> Toolchain:
    """Asks from inside the project, since that is how elan's shim learns which Lean is meant."""
    lean = _lean_on_machine() or _install(notify)
    prefix = Path(_ask(lean, "--print-prefix", project))
    return Toolchain(prefix, _ask(lean, "--githash", project))


def choice_stamp(folder: Path | None) -> int:
    """Changes when `find_toolchain` may give another Lean."""
    start = (folder or Path()).resolve()
    pins = (above / "lean-toolchain" for above in (start, *start.parents))
    elan = Path(os.environ.get("ELAN_HOME", Path.home() / ".elan"))
    leans = [*elan.glob("toolchains/*/bin/lean*"), *filter(None, [_lean_on_machine()])]
    return stamp_of([*pins, elan / "settings.toml", *leans])


def _lean_on_machine() -> Path | None:
    elan = Path(os.environ.get("ELAN_HOME", Path.home() / ".elan"), "bin")
    found = shutil.which("lean") or shutil.which("lean", path=elan)
    return Path(found).absolute() if found else None


def _ask(lean: Path, flag: str, directory: Path | None) -> str:
    result = system.run([lean, flag], directory)
    if result.returncode != 0:
        raise MathesisError(f"`{lean} {flag}` failed: {result.stderr.strip()}")
    return result.stdout.strip()


def _install(notify: Notify) -> Path:
    home = cache_directory("toolchains")
    prefix = home / f"lean-{TESTED_VERSION}"
    complete = prefix / ".complete"
    with FileLock(home / "install.lock"):
        if not complete.exists():
            notify(f"No Lean found. Installing Lean {TESTED_VERSION} (a 0.8 GB download) in {home}")
            try:
                _download(prefix)
            except Exception as error:  # rattler's errors share no base class
                raise MathesisError(f"could not install Lean from conda-forge: {error}") from error
            complete.touch()
    return Toolchain(prefix, "").program("lean")


def _download(prefix: Path) -> None:
    import asyncio

    import rattler

    async def solve_and_install() -> None:
        packages = cache_directory("toolchains", "packages")
        records = await rattler.solve(
            ["conda-forge"],
            [f"lean4 =={TESTED_VERSION}"],
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
        shutil.rmtree(packages)

    asyncio.run(solve_and_install())
