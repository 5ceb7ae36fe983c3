"""elan, Lean's version manager. Its `lean` runs whichever Lean the current folder asks for."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from lean_bridge import system

INSTRUCTIONS = "https://lean-lang.org/install/"
_POLL_SECONDS = 3.0


def home() -> Path:
    return Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")


def proxy() -> Path | None:
    """elan's `lean`, which need not be on `PATH`. A package manager puts it beside `elan`."""
    folders = [home() / "bin"]
    if program := shutil.which("elan"):
        folders.append(Path(program).resolve().parent)
    found = (shutil.which("lean", path=folder) for folder in folders)
    return next((Path(lean).absolute() for lean in found if lean), None)


def state_files() -> list[Path]:
    """They change when elan installs a Lean, or gets another default or override."""
    return [home() / "settings.toml", *home().glob("toolchains/*/bin/lean*")]


def run(
    command: list[str], folder: Path, notify: Callable[[str], None]
) -> subprocess.CompletedProcess[str]:
    """Runs the proxy, and reports the download that it may make first."""
    started, reported = time.time(), None

    def report(_: int) -> None:
        nonlocal reported
        if (progress := _progress(started)) and progress != reported:
            notify(reported := progress)

    return system.run(command, folder, watch=report, watch_seconds=_POLL_SECONDS)


def _progress(since: float) -> str | None:
    """elan prints its progress only to a terminal, so this reads it from elan's files."""
    if _sizes("toolchains/*.tmp", since):
        return "elan is unpacking Lean"
    if sizes := _sizes("tmp/*", since):
        return f"elan is downloading Lean: {max(sizes) // 10**6} MB so far"
    return None


def _sizes(pattern: str, since: float) -> list[int]:
    sizes = []
    for path in home().glob(pattern):
        with contextlib.suppress(OSError):
            if (status := path.stat()).st_mtime >= since - 1:  # Older ones are leftovers.
                sizes.append(status.st_size)
    return sizes
