"""A file that is being edited. Its worker keeps what is elaborated above each edit."""

import time

from lean_bridge.errors import WorkerLostError
from lean_bridge.protocol import Span
from lean_bridge.text.source import Source
from lean_bridge.workers.document import COMMAND_SECONDS, Document, ask_within
from lean_bridge.workers.worker import Worker

_BETWEEN_REQUESTS_SECONDS = 2.0


class Draft:
    def __init__(self, worker: Worker, module: str, source: Source) -> None:
        self.worker = worker
        self.module = module
        self.source = source
        self.awaited: str | None = None  # the text up to the cursor of a request that is waiting
        self.fatal: set[int] = set()  # hashes of texts whose last command brings Lean down

    def visit(self, patched: Source, anchor: int) -> Document:
        """Starts at the command that holds `anchor`. `patched` may differ from there on."""
        return _Visit(self, patched, anchor)


class _Visit(Document):
    def __init__(self, draft: Draft, patched: Source, anchor: int) -> None:
        self._draft = draft
        self._offset = draft.source.byte_of_index(anchor)
        super().__init__(draft.worker, patched, draft.module)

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
        file = self.file_fields(self._draft.source)
        span = self.worker.ask("edit", file, Span | None, COMMAND_SECONDS)
        fatal = self._draft.fatal
        while span is not None and (stop := span[1]) <= self._offset:
            skip = bool(fatal) and hash(self._text_up_to(stop)) in fatal
            try:
                span = self._extend(stop, skip)
            except WorkerLostError:
                if skip:
                    raise
                return hash(self._text_up_to(stop))
        return None

    def _extend(self, stop: int, skip: bool) -> Span | None:
        wanted_at = time.monotonic()

        def is_unwanted() -> bool:  # Fast typing must let a slow command above it finish.
            nonlocal wanted_at
            is_cancelled, awaited = self.worker.is_cancelled, self._draft.awaited
            if not (is_cancelled and is_cancelled()) or (awaited or "").startswith(
                self._text_up_to(stop)
            ):
                wanted_at = time.monotonic()
                return False
            return awaited is not None or time.monotonic() > wanted_at + _BETWEEN_REQUESTS_SECONDS

        span: Span | None = ask_within(
            self.worker, "extend", {"skip": skip}, Span | None, COMMAND_SECONDS, is_unwanted
        )
        return span

    def _text_up_to(self, offset: int) -> str:
        source = self._draft.source
        return source.text[: source.index_of_byte(offset)]
