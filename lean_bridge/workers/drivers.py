"""How Lean is driven: by our worker if it builds, and else through Lean's own language server."""

import os
from pathlib import Path

from lean_bridge.errors import MathesisError, WorkerBuildError
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Notify, Toolchain
from lean_bridge.workers.build import worker_executable, worker_path
from lean_bridge.workers.worker import Worker

_unbuilt: set[Path] = set()  # Even a build that was only cut short waits for the next run.


def is_worker_off() -> bool:
    choice = os.environ.get("MATHESIS_WORKER", "").lower()
    if choice not in ("", "on", "off"):
        raise MathesisError(f"MATHESIS_WORKER must be `on` or `off`, not `{choice}`")
    return choice == "off"


def worker_if_any(toolchain: Toolchain, notify: Notify) -> Path | None:
    """Builds the worker if need be. None stands for the fallback."""
    if is_worker_off() or (_unbuilt and worker_path(toolchain) in _unbuilt):
        return None
    try:
        return worker_executable(toolchain, notify)
    except WorkerBuildError as error:
        _unbuilt.add(worker_path(toolchain))
        if error.is_fresh:
            notify(f"Using Lean's language server, which proves less, because {error}")
        return None


def new_worker(setup: Setup, executable: Path | None, memory_cap: int, notify: Notify) -> Worker:
    if executable is not None:
        return Worker(setup, executable, memory_cap, notify)
    from lean_bridge.fallback.worker import FallbackWorker

    return FallbackWorker(setup, memory_cap, notify)
