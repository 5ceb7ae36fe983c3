"""A file that is being edited. Its worker keeps what is elaborated above each edit."""

from lean_bridge.document import COMMAND_SECONDS, Document
from lean_bridge.errors import WorkerLostError
from lean_bridge.protocol import Span
from lean_bridge.source import Source
from lean_bridge.state import GRACE_SECONDS
from lean_bridge.worker import Worker


class Draft:
    def __init__(self, worker: Worker, module: str, source: Source) -> None:
        self.worker = worker
        self.module = module
        self.source = source
        self.newest = source  # what the next request will be about
        self.fatal: set[bytes] = set()  # commands that bring Lean down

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
        suspects: set[bytes] = set()
        while (command := self._catch_up()) is not None:
            self.worker.start()
            (self._draft.fatal if command in suspects else suspects).add(command)
        fields = {"text": self.source.text, "offset": self._offset}
        self.worker.ask("visit", fields, None, COMMAND_SECONDS)

    def _catch_up(self) -> bytes | None:
        """Elaborates what lies above the anchor. Gives the command that lost the worker, if any."""
        file = self._file(self._draft.source)
        span = self.worker.ask("edit", file, Span | None, COMMAND_SECONDS)
        while span is not None and span[1] <= self._offset:
            command = self._bytes[slice(*span)]
            try:
                span = self._extend(span[1], command in self._draft.fatal)
            except WorkerLostError:
                if command in self._draft.fatal:
                    raise
                return command
        return None

    def _extend(self, stop: int, skip: bool) -> Span | None:
        draft, needed = self._draft, self._bytes[:stop].decode()

        def is_unwanted() -> bool:  # Else fast typing would never let a slow command finish.
            is_cancelled = self.worker.is_cancelled
            return bool(
                is_cancelled and is_cancelled() and not draft.newest.text.startswith(needed)
            )

        self.worker.send("extend", {"millis": int(COMMAND_SECONDS * 1000), "skip": skip})
        seconds = 1.1 * COMMAND_SECONDS + GRACE_SECONDS
        span: Span | None = self.worker.receive(Span | None, seconds, is_unwanted)
        return span
