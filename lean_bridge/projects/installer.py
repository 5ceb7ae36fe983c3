"""Installs a Lean in the cache, for a machine that has none."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory

_COMPLETE = ".complete"


def installed_lean(
    series: str, notify: Callable[[str], None], channel: str = "conda-forge"
) -> Path:
    """The prefix of a Lean such as 4.33.1 for the series "4.33". It is the newest on offer."""
    home = cache_directory("toolchains")
    with FileLock(home / "install.lock"):
        if complete := [mark.parent for mark in home.glob(f"lean-{series}.*/{_COMPLETE}")]:
            return max(complete, key=lambda prefix: (len(prefix.name), prefix.name))
        notify(f"No Lean found. Installing Lean {series} (a 0.8 GB download) in {home}")
        try:
            prefix = _download(series, channel, home)
        except Exception as error:  # rattler's errors share no base class
            raise MathesisError(f"could not install Lean from {channel}: {error}") from error
        (prefix / _COMPLETE).touch()
        return prefix


def _download(series: str, channel: str, home: Path) -> Path:
    import asyncio

    import rattler

    async def solve_and_install() -> Path:
        packages = cache_directory("toolchains", "packages")
        records = await rattler.solve(
            [channel],
            [f"lean4 {series}.*"],  # Patch releases mend faults in the kernel.
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        version = next(record.version for record in records if record.name.normalized == "lean4")
        prefix = home / f"lean-{version}"
        await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
        shutil.rmtree(packages)
        return prefix

    return asyncio.run(solve_and_install())
