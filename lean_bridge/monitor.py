"""Progress and cancellation, which a front end passes in."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lean_bridge.projects.toolchain import Notify


@dataclass(frozen=True)
class Monitor:
    """Follows one call. Once `stop` is set, the call ends with `CancelledError`."""

    stop: threading.Event = field(default_factory=threading.Event)
    notify: Notify | None = None  # takes warm-up messages, in place of the pool's own `notify`
    emit: Callable[[Any], None] = lambda _: None  # takes each result on the way


UNWATCHED = Monitor()
