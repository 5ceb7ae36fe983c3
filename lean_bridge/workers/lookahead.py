"""Reads a file ahead of its `Document`, in the same process, so that later holes need not wait.

It skips proofs and takes every theorem on trust. So what is found at its holes is only a hint,
which the document has to check.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from lean_bridge import protocol
from lean_bridge.errors import CancelledError
from lean_bridge.workers.document import Document, Hole
from lean_bridge.workers.state import GRACE_SECONDS, State
from lean_bridge.workers.worker import Worker


class _Guest(Worker):
    """It has a clock of its own, and is cancelled when the process is lost."""

    is_ahead = True

    def __init__(self, host: Worker, is_over: Callable[[], bool]) -> None:
        super().__init__(host.setup, host.executable, 0, host.notify)
        self._process, self.library_search = host._process, host.library_search
        self.is_cancelled = lambda: is_over() or not self.alive

    def start(self) -> None:
        raise CancelledError


class Lookahead:
    def __init__(self, document: Document, is_over: Callable[[], bool]) -> None:
        self._document, self._is_over = document, is_over
        self._worker = _Guest(document.worker, is_over)

    def holes(self) -> Iterator[Hole]:
        """All of the file's, in order. Each one's states last until they are freed."""
        document, worker = self._document, self._worker
        source, seconds = document.source, document.command_seconds
        worker.ask("openFile", document.file_fields(source), None, seconds)
        while True:
            fields, patience = {"millis": int(seconds * 1000)}, 1.1 * seconds + GRACE_SECONDS
            report = worker.ask("skim", fields, protocol.CommandReport, patience)
            for hole in report.holes:
                own = _Guest(worker, self._is_over)
                states = tuple(State.without_replay(own, b, "it was freed") for b in hole.states)
                yield replace(hole.moved(source.index_of_byte), states=states)
            if report.last:
                return
