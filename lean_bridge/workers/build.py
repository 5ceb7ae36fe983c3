"""Builds our native programs, each once per toolchain and version of our Lean sources."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from lean_bridge import system
from lean_bridge.errors import WorkerBuildError
from lean_bridge.files import cache_directory, write_atomically
from lean_bridge.projects.toolchain import Notify, Toolchain


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    cpu_seconds: int
    """An estimate. For the others, it is on top of the worker's modules, which they share."""

    @property
    def file_name(self) -> str:
        return self.name + system.EXECUTABLE_SUFFIX


WORKER = Target("mathesis-worker", "the Lean worker", 220)
TRACER = Target("mathesis-tracer", "the tracer for `mathesis export`", 55)
DOJO = Target("mathesis-dojo", "Dojo's Lean worker", 30)

_USEFUL_CORES = 3  # Modules wait for their imports, so more cores than this stand idle.

# The sources are `module` files for the tactic's sake. The module system changed much before Lean
# 4.27, and a program has no use for it, so the programs are built from plain files.
_MODULE_SYNTAX = re.compile(rb"^(?:module(?=\r?$)|public )", re.MULTILINE)

# Signs that the machine stopped the build: a signal (or Windows' Ctrl-C), no disk, or no memory.
CUT_SHORT = re.compile(
    r"exited with code (?:129|130|137|143|3221225786)\b|\bKilled\b|no space left|quota exceeded"
    r"|not enough space|resource exhausted|out of memory|cannot allocate memory|bad_alloc"
    r"|failed to create thread",
    re.IGNORECASE,
)


def _workspace() -> Path:
    """The wheel carries the sources inside this package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    carried = package / "lake-workspace"
    return carried if carried.is_dir() else package.parent / "lake-workspace"


def _sources() -> list[Path]:
    root = _workspace()
    return [root / "lakefile.toml", root / "Main.lean", *sorted(root.glob("Mathesis/**/*.lean"))]


def worker_path(toolchain: Toolchain, target: Target = WORKER) -> Path:
    digest = hashlib.sha256(b"\0".join(source.read_bytes() for source in _sources())).hexdigest()
    return cache_directory("workers", f"{toolchain.githash[:12]}-{digest[:12]}") / target.file_name


def build_folder(toolchain: Toolchain) -> Path:
    """The Lake package that the programs are built in. It is kept, for the next of them."""
    return worker_path(toolchain).with_name("build")


def failure_log(toolchain: Toolchain, target: Target = WORKER) -> Path:
    """While it exists, the build is not tried again."""
    return worker_path(toolchain).with_name(f"{target.name}.failed.log")


def worker_executable(toolchain: Toolchain, notify: Notify, target: Target = WORKER) -> Path:
    """Builds it if need be."""
    executable = worker_path(toolchain, target)
    if executable.exists():  # Without the lock, which another target's build may hold.
        return executable
    with FileLock(executable.with_name("build.lock")):
        for needed in (target, WORKER):
            if (log := failure_log(toolchain, needed)).exists():
                raise _refusal(toolchain, target, log, is_fresh=False)
        if not executable.exists():
            wait = _wait(toolchain, target)
            notify(f"Building {target.title}. This takes {wait}, once per Lean version.")
            try:
                _build(toolchain, target).replace(executable)
            except OSError as error:
                raise _cut_short(toolchain, target, str(error)) from error
    return executable


def _wait(toolchain: Toolchain, target: Target) -> str:
    missing = {t for t in (WORKER, target) if not worker_path(toolchain, t).exists()}
    seconds = sum(t.cpu_seconds for t in missing) / min(os.cpu_count() or 1, _USEFUL_CORES)
    if seconds < 40:
        return "less than a minute"
    return "about a minute" if seconds < 80 else f"about {max(2, round(seconds / 60))} minutes"


def _refusal(toolchain: Toolchain, target: Target, log: Path, is_fresh: bool) -> WorkerBuildError:
    return WorkerBuildError(
        f"{target.title} does not build with Lean {toolchain.version()}; see {log}. "
        "To try again, delete that file's folder.",
        is_fresh,
    )


def _cut_short(toolchain: Toolchain, target: Target, cause: str) -> WorkerBuildError:
    return WorkerBuildError(
        f"the build of {target.title} with Lean {toolchain.version()} was cut short: {cause}. "
        "The next run tries again."
    )


def _build(toolchain: Toolchain, target: Target) -> Path:
    folder = build_folder(toolchain)
    for source in _sources():
        copy = folder / source.relative_to(_workspace())
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(_MODULE_SYNTAX.sub(b"", source.read_bytes()))
    command = [str(toolchain.program("lake")), "build", target.name]
    environment = toolchain.environment() | {"LAKE_ARTIFACT_CACHE": "false"}  # It moves the result.
    result = system.run(command, folder, environment)
    if result.returncode == 0:
        return folder / ".lake" / "build" / "bin" / target.file_name
    output = result.stdout + result.stderr
    if sign := CUT_SHORT.search(output):
        raise _cut_short(toolchain, target, f'Lake reported "{sign[0]}"')
    if result.returncode != 1 or "error:" not in output:
        raise _cut_short(toolchain, target, f"Lake ended with code {result.returncode}")
    log = failure_log(toolchain, target)
    write_atomically(log, output.encode())
    raise _refusal(toolchain, target, log, is_fresh=True)
