"""A place in a command, and the command with tactics of ours written there."""

import textwrap
from dataclasses import dataclass

from lean_bridge.text.lexer import column_of


@dataclass(frozen=True)
class Site:
    command: str
    start: int
    stop: int
    is_term: bool

    def filled(self, tactics: str) -> tuple[str, int]:
        """The command, and where `tactics` starts in it. All else keeps its column."""
        opening = f"{self.command[: self.start]}({'by' if self.is_term else ''}\n"
        padding = " " * max(0, column_of(self.command, self.stop) - 1)
        return f"{opening}{tactics}\n{padding}){self.command[self.stop :]}", len(opening)

    def own_text(self) -> str:
        """What stands there, as one tactic and in its own columns."""
        text = " " * column_of(self.command, self.start) + self.command[self.start : self.stop]
        return f"{'exact ' if self.is_term else ''}(\n{text})"


def beneath(opening: str, tactics: str) -> str:
    return f"{opening}\n{textwrap.indent(tactics, '  ')}"
