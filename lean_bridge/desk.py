"""Keeps a warm worker for each file that is being worked on, in whichever project it is."""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lean_bridge.draft import Draft
from lean_bridge.drivers import new_worker, worker_if_any
from lean_bridge.errors import CancelledError, ClosedError
from lean_bridge.projects.project import find_project
from lean_bridge.projects.toolchain import Notify
from lean_bridge.setups import Setups
from lean_bridge.text.source import Source

_WAITING_POLL_SECONDS = 0.05
_PATIENCE_SECONDS = 1.0


@dataclass(eq=False)
class _Seat:
    name: str
    header: str
    draft: Draft | None = None
    is_cancelled: Callable[[], bool] | None = None  # set while the seat is in use
    timer: threading.Timer | None = None

    @property
    def is_abandoned(self) -> bool:
        return self.is_cancelled is not None and self.is_cancelled()

    def is_worth_awaiting(self, waited: float) -> bool:
        """Its warm-up is work that a new worker would have to do too."""
        if self.draft is None or self.draft.worker.is_warming_up:
            return True
        return waited < _PATIENCE_SECONDS + self.draft.worker.start_seconds


class Desk:
    """At most `size` workers. One that is unused for `idle_seconds` is stopped."""

    def __init__(self, project: Path | None, size: int, memory_cap: int, idle_seconds: float):
        self.project = project and find_project(project, project)
        self._setups = Setups(self.project)
        self._size = size
        self.memory_cap = memory_cap
        self._idle_seconds = idle_seconds
        self._seats: list[_Seat] = []  # Least recently used first.
        self._closed = False
        self._changed = threading.Condition()

    def __len__(self) -> int:
        return len(self._seats)

    @contextlib.contextmanager
    def open(
        self, source: Source, cursor: int, is_cancelled: Callable[[], bool], notify: Notify
    ) -> Iterator[Draft]:
        seat = self._take(source, source.text[:cursor], is_cancelled)
        try:
            draft = self._fresh_draft(seat, source, notify)
            draft.source, draft.awaited = source, None
            draft.worker.is_cancelled, draft.worker.notify = is_cancelled, notify
            yield draft
        finally:
            self._release(seat)

    def imports_stamp(self, source: Source) -> Hashable:
        """Changes when the file's imports, configuration or toolchain change or get built."""
        return self._setups.stamp(source)

    def forget(self, name: str) -> None:
        """Stops the workers of a file that was closed."""
        with self._changed:
            for seat in [seat for seat in self._seats if seat.name == name]:
                self._remove(seat)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for seat in list(self._seats):
                self._remove(seat)

    def _take(self, source: Source, needed: str, is_cancelled: Callable[[], bool]) -> _Seat:
        started = time.monotonic()
        with self._changed:
            try:
                while not is_cancelled():
                    if self._closed:
                        raise ClosedError("the server is stopping")
                    if seat := self._vacant(source, time.monotonic() - started):
                        seat.is_cancelled = is_cancelled
                        if seat.timer:
                            seat.timer.cancel()
                        return seat
                    self._await(source, needed)
                    self._changed.wait(_WAITING_POLL_SECONDS)
            finally:
                self._await(source, None)
        raise CancelledError

    def _await(self, source: Source, needed: str | None) -> None:
        for seat in self._seats:
            if seat.name == source.name and seat.draft:
                seat.draft.awaited = needed

    def _vacant(self, source: Source, waited: float) -> _Seat | None:
        key = (source.name, source.header.text)
        own = [seat for seat in self._seats if (seat.name, seat.header) == key]
        if free := [seat for seat in own if not seat.is_cancelled]:
            return free[-1]
        if any(seat.is_abandoned and seat.is_worth_awaiting(waited) for seat in own):
            return None  # It is warm, and about to be free.
        if len(self._seats) >= self._size:
            free = [seat for seat in self._seats if not seat.is_cancelled]
            free += [seat for seat in self._seats if seat.is_abandoned and seat not in own]
            if not free:
                return None
            self._remove(free[0])
        self._seats.append(_Seat(source.name, source.header.text))
        return self._seats[-1]

    def _fresh_draft(self, seat: _Seat, source: Source, notify: Notify) -> Draft:
        setup, module = self._setups.of(source, notify)
        if seat.draft and (seat.draft.worker.setup, seat.draft.module) == (setup, module):
            return seat.draft
        if seat.draft:
            seat.draft.worker.close()
            seat.draft = None
        worker = new_worker(setup, worker_if_any(setup.toolchain, notify), self.memory_cap, notify)
        seat.draft = Draft(worker, module, source)
        return seat.draft

    def _release(self, seat: _Seat) -> None:
        with self._changed:
            seat.is_cancelled = None
            if seat not in self._seats or not (seat.draft and seat.draft.worker.alive):
                self._remove(seat)
                return
            self._seats.append(self._seats.pop(self._seats.index(seat)))
            seat.timer = threading.Timer(self._idle_seconds, self._expire, [seat])
            seat.timer.daemon = True
            seat.timer.start()
            self._changed.notify_all()

    def _expire(self, seat: _Seat) -> None:
        with self._changed:
            if not seat.is_cancelled:
                self._remove(seat)

    def _remove(self, seat: _Seat) -> None:
        if seat in self._seats:
            self._seats.remove(seat)
        if seat.timer:
            seat.timer.cancel()
        if seat.draft:
            seat.draft.worker.close()
        self._changed.notify_all()
