"""Keeps a warm worker for each file that is being worked on, in whichever project it is."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lean_bridge.draft import Draft
from lean_bridge.errors import CancelledError, ClosedError
from lean_bridge.project import find_project, set_up
from lean_bridge.source import Source
from lean_bridge.toolchain import Notify, find_toolchain
from lean_bridge.worker import Worker
from lean_bridge.worker_build import worker_executable

_WAITING_POLL_SECONDS = 0.05
_SEARCHES_THE_LIBRARY = re.compile(r"\b(?:(?:exact|apply|rw|try)\?|hint\b)")


@dataclass(eq=False)
class _Seat:
    name: str
    header: str
    draft: Draft | None = None
    stamp: int = 0
    is_cancelled: Callable[[], bool] | None = None  # set while the seat is in use
    timer: threading.Timer | None = None


class Desk:
    """At most `size` workers. One that is unused for `idle_seconds` is stopped."""

    def __init__(self, project: Path | None, size: int, memory_cap: int, idle_seconds: float):
        self.project = project and find_project(project, project)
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
            draft.worker.may_be_indexing = _SEARCHES_THE_LIBRARY.search(source.text) is not None
            draft.worker.is_cancelled, draft.worker.notify = is_cancelled, notify
            yield draft
        finally:
            self._release(seat)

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
        with self._changed:
            while not is_cancelled():
                if self._closed:
                    raise ClosedError("the server is stopping")
                if seat := self._vacant(source):
                    seat.is_cancelled = is_cancelled
                    if seat.timer:
                        seat.timer.cancel()
                    return seat
                self._await(source, needed)
                self._changed.wait(_WAITING_POLL_SECONDS)
            self._await(source, None)
        raise CancelledError

    def _await(self, source: Source, needed: str | None) -> None:
        for seat in self._seats:
            if seat.name == source.name and seat.draft:
                seat.draft.awaited = needed

    def _vacant(self, source: Source) -> _Seat | None:
        key = (source.name, source.header.text)
        own = [seat for seat in self._seats if (seat.name, seat.header) == key]
        if free := [seat for seat in own if not seat.is_cancelled]:
            return free[-1]
        if any(seat.is_cancelled and seat.is_cancelled() for seat in own):
            return None  # It is warm, and about to be free.
        if len(self._seats) >= self._size:
            if not (free := [seat for seat in self._seats if not seat.is_cancelled]):
                return None
            self._remove(free[0])
        self._seats.append(_Seat(source.name, source.header.text))
        return self._seats[-1]

    def _fresh_draft(self, seat: _Seat, source: Source, notify: Notify) -> Draft:
        if seat.draft and seat.draft.worker.setup.stamp() == seat.stamp:
            return seat.draft
        if seat.draft:
            seat.draft.worker.close()
            seat.draft = None
        project = find_project(source.path, self.project) if source.path else self.project
        toolchain = find_toolchain(project, notify)
        saved = source.path if source.path and source.path.is_file() else None
        setup, module = set_up(toolchain, project, seat.header, saved)
        worker = Worker(setup, worker_executable(toolchain, notify), self.memory_cap, notify)
        seat.draft, seat.stamp = Draft(worker, module, source), setup.stamp()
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
