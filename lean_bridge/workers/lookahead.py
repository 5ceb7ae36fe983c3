"""Reads a file ahead of its `Document`, in the same process, so that later holes need not wait.

It skips proofs and takes every theorem on trust. So what is found at its holes is only a hint,
which the document has to check.
"""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from lean_bridge import protocol
from lean_bridge.errors import CancelledError
from lean_bridge.workers.document import Document, Hole, ask_within
from lean_bridge.workers.state import State
from lean_bridge.workers.worker import Worker


class _Guest(Worker):
    """It is cancelled when the process is lost, and has a clock of its own.

    Python runs one thread at a time. That clock leaves out the turns of other holes' searches, so
    that a hole gets as much done as it would alone.
    """

    is_ahead = True

    def __init__(
        self, host: Worker, is_over: Callable[[], bool], searches: Callable[[], int]
    ) -> None:
        super().__init__(host.setup, host.executable, 0, host.notify)
        self._process, self.library_search = host._process, host.library_search
        self.is_cancelled = lambda: is_over() or not self.alive
        self._searches = searches
        self._owner: int | None = None  # the thread that first read the clock
        self._last: tuple[float, float] | None = None  # the time, and the owner's busy time
        self._in_lean = self._waited = self._others_share = 0.0

    def start(self) -> None:
        raise CancelledError

    def clock(self) -> float:
        now, thread = super().clock(), threading.get_ident()
        self._owner = self._owner or thread
        if thread == self._owner:
            busy = time.thread_time() + self._in_lean
            (then, was_busy), self._last = self._last or (now, busy), (now, busy)
            if (searches := self._searches()) > 1 and now > then:
                self._waited += max(0.0, now - then - (busy - was_busy))
                self._others_share += (now - then) * (1 - 1 / searches)
        return now - min(self._waited, self._others_share)

    def _read(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> bytes:
        started, line = time.monotonic(), super()._read(seconds, is_unwanted)
        self._in_lean += (time.monotonic() - started) * (threading.get_ident() == self._owner)
        return line


class Lookahead:
    def __init__(
        self, document: Document, is_over: Callable[[], bool], searches: Callable[[], int]
    ) -> None:
        """`searches` says how many are under way in this Python."""
        self._document = document
        self._guest_of = partial(_Guest, is_over=is_over, searches=searches)
        self._worker = self._guest_of(document.worker)

    def holes(self) -> Iterator[Hole]:
        """All of the file's, in order. Each one's states last until they are freed."""
        document, worker = self._document, self._worker
        source, seconds = document.source, document.command_seconds
        worker.ask("openFile", document.file_fields(source), None, seconds)
        while True:
            report = ask_within(worker, "skim", {}, protocol.CommandReport, seconds)
            for hole in report.holes:
                own = self._guest_of(worker)
                states = tuple(State.without_replay(own, b, "it was freed") for b in hole.states)
                yield replace(hole.moved(source.index_of_byte), states=states)
            if report.last:
                return
