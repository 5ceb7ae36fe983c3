"""Keeps a `Dojo`'s worker for a while, since the next theorem is often of the same file."""

import contextlib
import os
import threading
from pathlib import Path
from typing import NamedTuple

from lean_bridge.errors import MathesisError
from lean_bridge.text.source import Source
from lean_bridge.workers.worker import Worker

KEPT_SECONDS = 10.0

Request = tuple[Path, Path, tuple[str, ...]]  # a repository, a file in it, and more imports


class Opened(NamedTuple):
    request: Request
    path: Path
    text: str
    stamp: int
    worker: Worker


_spares: dict[tuple[int, int], tuple[Opened, threading.Timer]] = {}


def _owner() -> tuple[int, int]:
    """A forked process must not use its parent's pipes."""
    return os.getpid(), threading.get_ident()


def keep(opened: Opened) -> None:
    """Each thread keeps one."""
    take(None)
    timer = threading.Timer(KEPT_SECONDS, _expire, [_owner()])
    timer.daemon = True
    _spares[_owner()] = opened, timer
    timer.start()


def take(request: Request | None) -> Opened | None:
    """This thread's worker, if it has this file open as the file and its imports now are."""
    opened, timer = _spares.pop(_owner(), (None, None))
    if opened is None or timer is None:
        return None
    timer.cancel()
    worker = opened.worker
    if opened.request == request and worker.alive and worker.setup.stamp() == opened.stamp:
        with contextlib.suppress(MathesisError):
            if Source.read(opened.path).text == opened.text:
                return opened
    worker.close()
    return None


def _expire(owner: tuple[int, int]) -> None:
    opened, _ = _spares.pop(owner, (None, None))
    if opened is not None:
        opened.worker.close()
