"""How a job shows its progress. On the command line, the module `cli.terminal` is passed in."""

from contextlib import AbstractContextManager, nullcontext
from typing import Protocol


class Bar(Protocol):
    def move_to(self, completed: int) -> None: ...


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def say_status(self, status: str, subject: str, detail: str | None = None) -> None: ...

    def progress_bar(self, label: str, total: int) -> AbstractContextManager[Bar]: ...


class _Silent:
    def say(self, *_: object, **__: object) -> None:
        pass

    say_status = move_to = say

    def progress_bar(self, label: str, total: int) -> AbstractContextManager[Bar]:
        return nullcontext(self)


SILENT: Progress = _Silent()
