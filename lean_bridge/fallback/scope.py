"""The commands above a place in a file. Text is elaborated beneath them, and they are reused."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lean_bridge.errors import CancelledError, RequestError
from lean_bridge.fallback.server import LanguageServer
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Source
from lean_bridge.workers.state import GRACE_SECONDS

ERROR, WARNING, INFORMATION = 1, 2, 3

KERNEL_ON = "set_option debug.skipKernelTC false\n"
_KERNEL_OFF = re.compile(r"«?debug»?\.«?skipKernelTC»?(?=\s+true\b)")
_ON_BY_DEFAULT = "pp.match"
# Lean elaborates a command again if the space after it changes, and a broken one may run on.
_SEPARATOR = "\nsection end\n"


class OverdueError(RequestError):
    """Lean did not finish in the time that it was given."""


@dataclass(frozen=True)
class Message:
    """One of Lean's messages, at an index into the text that it is about."""

    start: int
    severity: int
    text: str

    @property
    def is_error(self) -> bool:
        return self.severity == ERROR


@dataclass(frozen=True)
class Scope:
    server: LanguageServer
    above: str

    def followed_by(self, *commands: str) -> "Scope":
        added = "".join(_before_import(_with_kernel_on(text)) + _SEPARATOR for text in commands)
        return replace(self, above=self.above + added)

    def elaborate(self, text: str, seconds: float) -> list[Message]:
        try:
            found = self.server.elaborate(f"{self.above}{_with_kernel_on(text)}\n", seconds)
        except CancelledError:
            self.server.show(self.above)
            raise
        if found is None:
            self.server.show(self.above)
            self.server.await_rest(GRACE_SECONDS)
            raise OverdueError(f"Lean took more than {seconds:.0f} s on this command")
        source, first, messages = Source(text, "the command"), self.above.count("\n"), []
        for diagnostic in found:
            if (at := diagnostic["range"]["start"])["line"] >= first:
                start = source.index_of_utf16(at["line"] - first, at["character"])
                severity = diagnostic.get("severity", ERROR)
                messages.append(Message(start, severity, diagnostic["message"]))
        return messages

    def query(self, queries: Sequence[str], seconds: float) -> list[str | None]:
        """What each command of one line, such as `#print`, says. None if it fails."""
        answers: list[str | None] = []
        for messages in self.messages_on_each(queries, seconds):
            said = [m.text for m in messages if m.severity == INFORMATION]
            has_failed = not said or any(m.is_error for m in messages)
            answers.append(None if has_failed else "\n".join(said))
        return answers

    def messages_on_each(self, lines: Sequence[str], seconds: float) -> list[list[Message]]:
        text = "".join(f"{line}\n" for line in lines)
        found: list[list[Message]] = [[] for _ in lines]
        for message in self.elaborate(text, seconds) if lines else ():
            found[min(text.count("\n", 0, message.start), len(lines) - 1)].append(message)
        return found


def _before_import(command: str) -> str:
    """Lean reads nothing after an `import` that is out of place."""
    found = re.search(r"^import\s", masked(command), re.M) if "import" in command else None
    return command[: found.start()] if found else command


def _with_kernel_on(text: str) -> str:
    """Another option takes the place of the one that skips the kernel, so that offsets stay."""
    if "skipKernelTC" in text:
        for found in _KERNEL_OFF.finditer(masked(text)):
            text = text[: found.start()] + _ON_BY_DEFAULT.ljust(len(found[0])) + text[found.end() :]
    return text
