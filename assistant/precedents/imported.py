"""A theorem of an imported module, as a text that Lean can elaborate by itself."""

import re
from functools import lru_cache
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import Setup
from lean_bridge.text.commands import Command, commands
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Source

_SETS_SCOPE = re.compile(
    r"\s*(?:@\[expose\]\s*|(?:public|noncomputable|meta)\s+)*"
    r"(?:namespace|section|open|variable|universe|include|omit|local|attribute\s*\[local)\b"
)


def in_its_scope(setup: Setup, module: str, theorem: str) -> str | None:
    """The commands that are still in force at the theorem, and then it, under another name."""
    found = setup.project and Modules(setup.toolchain, setup.project).find(module)
    if not found:
        return None
    scope: list[Command] = []
    for command in _commands_in(found.source, found.source.stat().st_mtime_ns):
        code = masked(command.text)
        if command.name == theorem and (name := re.search(r"(theorem|lemma)\s+[^\s(\[{⦃:]+", code)):
            renamed = f"{command.text[: name.end()]}_again{command.text[name.end() :]}"
            return "".join(f"{each.text}\n" for each in scope) + renamed
        scope = [each for each in scope if each.depth <= command.depth]
        if _SETS_SCOPE.match(code) and not command.declared and command.name is None:
            scope.append(command)
    return None


@lru_cache(16)
def _commands_in(file: Path, _modified: int) -> list[Command]:
    try:
        return commands(Source.read(file).text)
    except MathesisError:  # Lean has built it, so only its steps are lost.
        return []
