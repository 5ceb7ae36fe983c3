"""Several threads on one search. They take turns with the tree, and wait for Lean side by side."""

import contextlib
import math
import sys
import threading
from collections.abc import Callable, Iterator

from lean_bridge.errors import CancelledError
from lean_bridge.workers.worker import Worker

MAX_THREADS = 8  # for one goal. Python, which runs one thread at a time, could not feed more.
_HEAD_START = 0.1  # seconds for one thread alone, so that an easy goal always gets the same proof
_POLL_SECONDS = 0.05
_SWITCH_SECONDS = 0.0005  # By default, a reply from Lean waits 5 ms for a thread that computes.


class Cores:
    """Shares a number of cores among the searches that are under way."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._searches: list[None] = []

    def searches(self) -> int:
        return len(self._searches)

    def share(self) -> int:
        return math.ceil(self.count / max(1, self.searches()))

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        if self.count > 1:
            sys.setswitchinterval(_SWITCH_SECONDS)
        self._searches.append(None)
        try:
            yield
        finally:
            self._searches.pop()


class Team:
    """With no worker, it is the calling thread alone."""

    def __init__(self, cores: Cores | None = None, worker: Worker | None = None) -> None:
        self._cores, self._worker = cores or Cores(), worker
        self._turn = threading.Condition(threading.Lock())
        self._aside = 0

    def run(self, work: Callable[[], bool], is_done: Callable[[], bool]) -> None:
        """Repeats `work`, which says whether it found anything to do, until there is no more."""
        over, errors = threading.Event(), list[BaseException]()

        def loop(rank: int) -> None:
            try:
                if not (rank and over.wait(_HEAD_START)):
                    self._loop(rank, work, lambda: over.is_set() or is_done())
            except BaseException as error:
                if not (over.is_set() and isinstance(error, CancelledError)):
                    errors.append(error)
            finally:
                over.set()
                with self._turn:
                    self._turn.notify_all()

        size = min(self._cores.count, MAX_THREADS) if self._worker else 1
        helpers = [threading.Thread(target=loop, args=[r], daemon=True) for r in range(1, size)]
        with contextlib.ExitStack() as stack:
            if helpers and self._worker:
                stack.enter_context(self._worker.cancelled_by(over.is_set))
            for helper in helpers:
                helper.start()
                stack.callback(helper.join)
            loop(0)
            if errors:
                raise errors[0]

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Within `work`, for what is slow and does not touch the tree."""
        self._aside += 1
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()
            self._aside -= 1

    def _loop(self, rank: int, work: Callable[[], bool], is_over: Callable[[], bool]) -> None:
        with self._turn:
            while not is_over():
                if rank < self._cores.share() and work():
                    self._turn.notify_all()
                elif rank == 0 and not self._aside:
                    return
                else:
                    self._turn.wait(_POLL_SECONDS)
