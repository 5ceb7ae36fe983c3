"""A place in a command, and the command with tactics of ours written there."""

import textwrap
from dataclasses import dataclass


@dataclass(frozen=True)
class Site:
    command: str
    start: int
    stop: int
    is_term: bool

    def filled(self, tactics: str) -> tuple[str, int]:
        """The command, and where `tactics` starts in it. All else keeps its column."""
        opening = f"{self.command[: self.start]}({'by' if self.is_term else ''}\n"
        padding = " " * max(0, self._column(self.stop) - 1)
        return f"{opening}{tactics}\n{padding}){self.command[self.stop :]}", len(opening)

    def own_text(self) -> str:
        """What stands there, as one tactic and in its own columns."""
        text = " " * self._column(self.start) + self.command[self.start : self.stop]
        return f"{'exact ' if self.is_term else ''}(\n{text})"

    def _column(self, index: int) -> int:
        return index - self.command.rfind("\n", 0, index) - 1


def beneath(opening: str, tactics: str) -> str:
    return f"{opening}\n{textwrap.indent(tactics, '  ')}"
