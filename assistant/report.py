"""A file's results, and the file as it would be with its proofs written in."""

import difflib
import os
import re
from collections.abc import Iterable

from assistant.results import Result, Status
from lean_bridge.document import Diagnostic
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically
from lean_bridge.source import Source

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Report:
    """Made by `Prover`. `errors` are Lean's errors in the file as it was given."""

    def __init__(self, source: Source, events: Iterable[Result | Diagnostic]) -> None:
        events = list(events)
        self._source = source
        self.results = tuple(event for event in events if isinstance(event, Result))
        self.errors = tuple(event for event in events if isinstance(event, Diagnostic))
        self.text = source.edited(result._edit for result in self.results if result._edit)

    @property
    def all_proved(self) -> bool:
        """Whether every hole is proved, in a declaration that has no error elsewhere."""
        return all(r.status is Status.PROVED and not r._beside_error for r in self.results)

    def diff(self) -> str:
        old, new = _LINE.findall(self._source.raw), _LINE.findall(self.text)
        lines = difflib.unified_diff(old, new, self._source.name, self._source.name)
        unended = "\n\\ No newline at end of file\n"
        return "".join(line if line.endswith("\n") else line + unended for line in lines)

    def write(self) -> None:
        """Replaces the file in one step. Raises `MathesisError` if it has changed meanwhile."""
        if self._check_writable():
            assert self._source.path is not None
            write_atomically(self._source.path, self.text.encode())

    def _check_writable(self) -> bool:
        """Whether there is anything to write."""
        path = self._source.path
        if path is None:
            raise MathesisError(f"{self._source.name} did not come from a file")
        if self.text == self._source.raw:
            return False
        try:
            unchanged = path.read_bytes() == self._source.raw.encode()
        except OSError as error:
            raise MathesisError(f"{path}: {error.strerror}; it was not written") from error
        if not unchanged:
            raise MathesisError(f"{path} changed while it was being proved; it was not written")
        if not os.access(path, os.W_OK):
            raise MathesisError(f"{path} is read-only; it was not written")
        return True
