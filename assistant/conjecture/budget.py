"""The time of a whole run, and the share that the current piece of work may use."""

import contextlib
import time
from collections.abc import Iterator

from assistant.errors import DeclinedError, OutOfTimeError
from lean_bridge.errors import RequestError, WorkerLostError


class Budget:
    def __init__(self, seconds: float) -> None:
        self._started = time.monotonic()
        self._deadline = self._stop = self._started + seconds

    def spent(self) -> float:
        return time.monotonic() - self._started

    def left(self) -> float:
        return self._deadline - time.monotonic()

    def poll(self) -> None:
        if time.monotonic() > self._stop:
            raise OutOfTimeError

    @contextlib.contextmanager
    def at_most(self, seconds: float) -> Iterator[None]:
        """The block is cut short when its time is up, or if Lean or the reader gives up."""
        self._stop = min(self._deadline, time.monotonic() + seconds)
        with contextlib.suppress(OutOfTimeError, DeclinedError, RequestError, WorkerLostError):
            yield

    def share(self, fraction: float) -> contextlib.AbstractContextManager[None]:
        """Of the time that is left."""
        return self.at_most(fraction * self.left())
