"""Progress and messages. All of it goes to standard error, and none of it is read as markup."""

import contextlib
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

_COLOURS = {"proved": "green", "conditional": "yellow", "refuted": "magenta", "error": "red"}
_COLOURS |= {"verified": "green", "rejected": "red"}

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(message: str) -> None:
    console.print(message)


def say_status(status: str, subject: str, detail: str | None = None) -> None:
    console.print(Text.assemble((f"{status:<11} ", _COLOURS.get(status, "")), subject))
    for line in (detail or "").splitlines():
        console.print(" " * 12 + line)


class Bar:
    def __init__(self, progress: Progress, label: str, total: int) -> None:
        self._progress = progress
        self._task = progress.add_task(label, total=total)

    def move_to(self, completed: int) -> None:
        self._progress.update(self._task, completed=completed)


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Bar]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as progress:
        yield Bar(progress, label, total)
