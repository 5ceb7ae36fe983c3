"""A file that is being edited. Its worker keeps what is elaborated above each edit."""

import time

from lean_bridge.document import COMMAND_SECONDS, Document
from lean_bridge.errors import WorkerLostError
from lean_bridge.protocol import Span
from lean_bridge.source import Source
from lean_bridge.state import GRACE_SECONDS
from lean_bridge.worker import Worker

_BETWEEN_REQUESTS_SECONDS = 2.0


class Draft:
    def __init__(self, worker: Worker, module: str, source: Source) -> None:
        self.worker = worker
        self.module = module
        self.source = source
        self.awaited: str | None = None  # the text up to the cursor of a request that is waiting
        self.fatal: set[int] = set()  # hashes of texts whose last command brings Lean down

    def visit(self, probed: Source, anchor: int) -> Document:
        """Starts at the command that holds `anchor`. `probed` may differ from there on."""
        return _Visit(self, probed, anchor)

    def whole(self) -> Document:
        return Document(self.worker, self.source, self.module)


class _Visit(Document):
    def __init__(self, draft: Draft, probed: Source, anchor: int) -> None:
        self._draft = draft
        self._offset = draft.source.byte_of_index(anchor)
        self._bytes = draft.source.text.encode()
        super().__init__(draft.worker, probed, draft.module)

    def _open(self) -> None:
        # A second try tells a command that brings Lean down from a worker that was killed.
        suspects: set[int] = set()
        while (command := self._catch_up()) is not None:
            self.worker.start()
            (self._draft.fatal if command in suspects else suspects).add(command)
        fields = {"text": self.source.text, "offset": self._offset}
        self.worker.ask("visit", fields, None, COMMAND_SECONDS)

    def _catch_up(self) -> int | None:
        """Elaborates what lies above the anchor. Gives the command that lost the worker, if any."""
        file = self._file(self._draft.source)
        span = self.worker.ask("edit", file, Span | None, COMMAND_SECONDS)
        while span is not None and span[1] <= self._offset:
            command = hash(self._bytes[: span[1]])
            try:
                span = self._extend(span[1], command in self._draft.fatal)
            except WorkerLostError:
                if command in self._draft.fatal:
                    raise
                return command
        return None

    def _extend(self, stop: int, skip: bool) -> Span | None:
        draft, needed = self._draft, self._bytes[:stop].decode()

        wanted_at = time.monotonic()

        def is_unwanted() -> bool:  # Fast typing must let a slow command above it finish.
            nonlocal wanted_at
            is_cancelled, awaited = self.worker.is_cancelled, draft.awaited
            if not (is_cancelled and is_cancelled()) or (awaited or "").startswith(needed):
                wanted_at = time.monotonic()
                return False
            return awaited is not None or time.monotonic() > wanted_at + _BETWEEN_REQUESTS_SECONDS

        self.worker.send("extend", {"millis": int(COMMAND_SECONDS * 1000), "skip": skip})
        seconds = 1.1 * COMMAND_SECONDS + GRACE_SECONDS
        span: Span | None = self.worker.receive(Span | None, seconds, is_unwanted)
        return span
