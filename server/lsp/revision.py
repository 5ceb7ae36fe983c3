"""Finds the places of a text again after the user has edited it."""

import os
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from lean_bridge.text.commands import commands
from lean_bridge.text.lexer import Span, masked


@dataclass(frozen=True, order=True)
class _Declaration:
    code: str  # without the comments around it
    start: int
    definitions_above: int  # commands that may change what its statement means


class _Outline:
    def __init__(self, text: str) -> None:
        self.declarations: list[_Declaration] = []
        self.definitions: list[str] = []
        for command in commands(text):
            bare = masked(command.text)
            start, stop = len(bare) - len(bare.lstrip()), len(bare.rstrip())
            if code := command.text[start:stop]:
                self.declarations.append(
                    _Declaration(code, command.start + start, len(self.definitions))
                )
                if command.name is None or code.startswith("@["):
                    self.definitions.append(code)
        self._sorted = sorted(self.declarations)

    def starting_with(self, head: str) -> list[_Declaration]:
        def key(declaration: _Declaration) -> str:
            return declaration.code[: len(head)]

        first, last = (find(self._sorted, head, key=key) for find in (bisect_left, bisect_right))
        return sorted(self._sorted[first:last], key=lambda declaration: declaration.start)


class Revision:
    """A place is known by its declaration's text up to there, wherever that has moved."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = _Outline(old), _Outline(new)
        definitions = [self._old.definitions, self._new.definitions]
        self._shared_definitions = len(os.path.commonprefix(definitions))  # noqa: RUF071

    def moved(self, span: Span) -> Span | None:
        """None if the declaration has changed before the span's end."""
        if (pair := self._counterparts(span)) is None:
            return None
        shift = pair[1].start - pair[0].start
        return span[0] + shift, span[1] + shift

    def keeps_claim(self, span: Span) -> bool:
        """Whether its declaration is untouched, and only theorems have changed above it."""
        if (pair := self._counterparts(span)) is None:
            return False
        old, new = pair
        is_settled = old.definitions_above == new.definitions_above <= self._shared_definitions
        return is_settled and old.code == new.code

    def _counterparts(self, span: Span) -> tuple[_Declaration, _Declaration] | None:
        """Of several that start alike, the first goes with the first, and so on."""
        declarations = self._old.declarations
        if not (above := bisect_right(declarations, span[0], key=lambda found: found.start)):
            return None
        own = declarations[above - 1]
        head = own.code[: span[1] - own.start]
        pairs = zip(self._old.starting_with(head), self._new.starting_with(head), strict=False)
        return next((pair for pair in pairs if pair[0] is own), None)
