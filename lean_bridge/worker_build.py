"""Builds the native worker once per toolchain and version of our Lean sources."""

import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from lean_bridge import system
from lean_bridge.errors import WorkerBuildError
from lean_bridge.files import cache_directory, write_atomically
from lean_bridge.toolchain import Notify, Toolchain

_EXECUTABLE = "mathesis-worker" + system.EXECUTABLE_SUFFIX
_FAILURE_LOG = "failed.log"
_CPU_SECONDS = 120
_USEFUL_CORES = 3  # Modules wait for their imports, so more cores than this stand idle.

# Signs that the machine stopped the build: a signal (or Windows' Ctrl-C), no disk, or no memory.
_CUT_SHORT = re.compile(
    r"exited with code (?:129|130|137|143|3221225786)\b|\bKilled\b|no space left|quota exceeded"
    r"|not enough space|resource exhausted|out of memory|cannot allocate memory|bad_alloc"
    r"|failed to create thread",
    re.IGNORECASE,
)


def _workspace() -> Path:
    """The wheel carries the sources inside this package; a checkout has them beside it."""
    package = Path(__file__).parent
    carried = package / "lake-workspace"
    return carried if carried.is_dir() else package.parent / "lake-workspace"


def _sources() -> list[Path]:
    root = _workspace()
    return [root / "lakefile.toml", root / "Main.lean", *sorted(root.glob("Mathesis/**/*.lean"))]


def worker_path(toolchain: Toolchain) -> Path:
    digest = hashlib.sha256(b"\0".join(source.read_bytes() for source in _sources())).hexdigest()
    return cache_directory("workers", f"{toolchain.githash[:12]}-{digest[:12]}") / _EXECUTABLE


def worker_executable(toolchain: Toolchain, notify: Notify) -> Path:
    """Builds it if need be. A build that Lean has refused is not tried again."""
    home = worker_path(toolchain).parent
    with FileLock(home / "build.lock"):
        if (home / _FAILURE_LOG).exists():
            raise _refusal(toolchain, home, is_fresh=False)
        if not (home / _EXECUTABLE).exists():
            notify(f"Building the Lean worker. This takes {_wait()}, once per Lean version.")
            try:
                _build(toolchain, home)
            except OSError as error:
                raise _cut_short(toolchain, str(error)) from error
    return home / _EXECUTABLE


def _wait() -> str:
    minutes = round(_CPU_SECONDS / min(os.cpu_count() or 1, _USEFUL_CORES) / 60 + 0.25)
    return f"about {minutes} minutes" if minutes > 1 else "about a minute"


def _refusal(toolchain: Toolchain, home: Path, is_fresh: bool) -> WorkerBuildError:
    return WorkerBuildError(
        f"the worker does not build with Lean {toolchain.version()}; see {home / _FAILURE_LOG}. "
        "To try again, delete that file's folder.",
        is_fresh,
    )


def _cut_short(toolchain: Toolchain, cause: str) -> WorkerBuildError:
    return WorkerBuildError(
        f"the worker's build with Lean {toolchain.version()} was cut short: {cause}. "
        "The next run tries again."
    )


def _build(toolchain: Toolchain, home: Path) -> None:
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        for source in _sources():
            copy = Path(scratch, source.relative_to(_workspace()))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        command = [str(toolchain.program("lake")), "build"]
        result = system.run(command, Path(scratch), toolchain.environment())
        if result.returncode == 0:
            Path(scratch, ".lake", "build", "bin", _EXECUTABLE).replace(home / _EXECUTABLE)
            return
    output = result.stdout + result.stderr
    if sign := _CUT_SHORT.search(output):
        raise _cut_short(toolchain, f'Lake reported "{sign[0]}"')
    if result.returncode != 1 or "error:" not in output:
        raise _cut_short(toolchain, f"Lake ended with code {result.returncode}")
    write_atomically(home / _FAILURE_LOG, output.encode())
    raise _refusal(toolchain, home, is_fresh=True)
