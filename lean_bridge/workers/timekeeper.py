"""A worker's account of time, which any number of threads may add to."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Iterator

_SPANS = 4096  # more tactics than can end while one other is running


class Timekeeper:
    def __init__(self) -> None:
        self.tactic_seconds = 0.0  # for which at least one tactic was running
        self._spans: deque[tuple[float, float]] = deque(maxlen=_SPANS)
        self._own = threading.local()
        self._lock = threading.Lock()
        self._warm_ups = 0
        self._stopped: tuple[float | None, float] = None, 0.0  # since when, and for how long before

    def clock(self) -> float:
        """Seconds on a clock that stands still during warm-up, which no budget pays for."""
        return self.reading()

    def reading(self) -> float:
        """`clock`, before any correction that a subclass makes."""
        since, earlier = self._stopped
        return (time.monotonic() if since is None else since) - earlier

    def python_clock(self) -> float:
        """The same, without the tactics that this thread has waited for."""
        return self.clock() - float(getattr(self._own, "seconds", 0.0))

    @property
    def is_warming_up(self) -> bool:
        return self._warm_ups > 0

    @contextlib.contextmanager
    def warming_up(self) -> Iterator[None]:
        self._count_warm_up(1)
        try:
            yield
        finally:
            self._count_warm_up(-1)

    def refund(self, started: float) -> None:
        """Puts the clock back to a reading, if the time since then was lost to a warm-up."""
        lost = max(0.0, self.reading() - started)
        with self._lock:
            since, earlier = self._stopped
            self._stopped = since, earlier + lost
            while self._spans and self._spans[-1][1] > self.reading():
                start, end = self._spans.pop()
                self.tactic_seconds -= end - start

    def count_tactic(self, seconds: float) -> None:
        """For one that has just ended."""
        if self.is_warming_up:
            return
        self._own.seconds = getattr(self._own, "seconds", 0.0) + seconds
        with self._lock:
            start = (end := self.reading()) - seconds
            while self._spans and self._spans[-1][1] > start:
                earlier_start, earlier_end = self._spans.pop()
                self.tactic_seconds -= earlier_end - earlier_start
                start = min(start, earlier_start)
            self._spans.append((start, end))
            self.tactic_seconds += end - start

    def _count_warm_up(self, change: int) -> None:
        with self._lock:
            now, reading = time.monotonic(), self.reading()
            self._warm_ups += change
            self._stopped = now if self._warm_ups else None, now - reading
