"""Builds the native worker once per toolchain and version of our Lean sources."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from lean_bridge import system
from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory
from lean_bridge.toolchain import TESTED_VERSION, Notify, Toolchain

_EXECUTABLE = "mathesis-worker" + system.EXECUTABLE_SUFFIX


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
    home = worker_path(toolchain).parent
    with FileLock(home / "build.lock"):
        if not (home / _EXECUTABLE).exists():
            notify("Building the Lean worker. This takes about a minute, once per Lean version.")
            _build(toolchain, home)
    return home / _EXECUTABLE


def _build(toolchain: Toolchain, home: Path) -> None:
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        for source in _sources():
            copy = Path(scratch, source.relative_to(_workspace()))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        command = [str(toolchain.program("lake")), "build"]
        result = system.run(command, Path(scratch), toolchain.environment())
        if result.returncode != 0:
            log = home / "build.log"
            log.write_text(result.stdout + result.stderr, encoding="utf-8")
            raise MathesisError(
                f"the worker does not build with Lean {toolchain.version()} "
                f"(Mathesis is tested with {TESTED_VERSION}); see {log}"
            )
        Path(scratch, ".lake", "build", "bin", _EXECUTABLE).replace(home / _EXECUTABLE)
