"""Loads what a long search will want on a spare core, while Lean is busy with its imports."""

import contextlib
import threading
from functools import partial

from assistant.loading import load
from assistant.search.settings import Settings
from assistant.srk.kernel import SrkMode
from lean_bridge.errors import MathesisError


class Preloading:
    """It loads only what these settings can use. Search never waits for what it does not need."""

    def __init__(self, settings: Settings) -> None:
        self._loads = [partial(load, "assistant.premises.cache")]
        if settings.srk is not SrkMode.OFF:
            self._loads.append(partial(load, "assistant.srk.models.refutation"))
        if settings.brain:
            self._loads.append(partial(settings.brain.load))
        self._thread = threading.Thread(target=self._run)
        self._unstarted = threading.Lock()

    def start(self) -> None:
        if self._unstarted.acquire(blocking=False):
            self._thread.start()

    def stop(self) -> None:
        """After the load that is under way."""
        self._loads = []

    def _run(self) -> None:
        while loads := self._loads:
            with contextlib.suppress(MathesisError):  # Search reports it, if it comes to that.
                loads.pop(0)()
