"""An open file as the editor has it, and what is known of this version of it."""

import os
import re
import threading
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from assistant.advice.advice import Advice
from assistant.advice.probes import Probe, probes_at
from lean_bridge.errors import MathesisError
from lean_bridge.lean_text import hole_spans
from lean_bridge.source import Edit, Source

Span = tuple[int, int]
_COMMAND_START = re.compile(r"\n[^\s|]")


class Buffer:
    def __init__(self, uri: str, version: int, raw: str) -> None:
        self.uri = uri
        self.version = version
        self.is_stale = False
        self.path = to_fs_path(uri) if uri.startswith("file:") else None
        self.name = self.path or uri
        self.counterexamples: dict[Span, str] = {}
        self.glanced: set[Span] = set()
        self.advice: tuple[list[Probe], Advice] | None = None  # the latest, with its place
        self.jobs: set[threading.Event] = set()
        self.cursor_job = threading.Event()  # The next request about the cursor stops it.
        self._raw = raw

    @cached_property
    def source(self) -> Source:
        """Raises `MathesisError` if Lean could not read the text."""
        return Source(self._raw, self.name, Path(self.path) if self.path else None)

    @cached_property
    def holes(self) -> list[Span]:
        try:
            return hole_spans(self.source.text)
        except MathesisError:
            return []

    def retire(self) -> None:
        self.is_stale = True
        for stop in self.jobs:
            stop.set()

    def edited(self, version: int, raw: str) -> "Buffer":
        """A goal stays false while the text up to the end of its command stays the same."""
        self.retire()
        new = Buffer(self.uri, version, raw)
        if self.counterexamples and new.holes:
            shared = len(os.path.commonprefix([self.source.text, new.source.text]))  # noqa: RUF071
            starts = _COMMAND_START.finditer(new.source.text, 0, shared + 1)
            settled = max((start.start() for start in starts), default=0)
            new.counterexamples = {s: c for s, c in self.counterexamples.items() if s[1] <= settled}
        return new

    def place(self, cursor: int) -> list[Probe]:
        """Equal for cursors that mean the same goal."""
        return probes_at(self.source.text, cursor)

    def index(self, position: types.Position) -> int:
        return self.source.index_of_utf16(position.line, position.character)

    def range(self, start: int, stop: int) -> types.Range:
        ends = (types.Position(*self.source.utf16_position(index)) for index in (start, stop))
        return types.Range(*ends)

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.start, edit.stop), self.source.raw_text(edit))

    def workspace_edit(self, edits: list[Edit]) -> types.WorkspaceEdit:
        """The editor refuses it if the file has changed."""
        file = types.OptionalVersionedTextDocumentIdentifier(self.uri, self.version)
        change = types.TextDocumentEdit(file, list(map(self.text_edit, edits)))
        return types.WorkspaceEdit(document_changes=[change])
