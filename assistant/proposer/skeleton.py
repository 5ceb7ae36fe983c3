"""Proposed tactics, cut into steps by Lean's parser. See `Mathesis/Proof/Outline.lean`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lean_bridge.errors import RequestError
from lean_bridge.protocol import Piece
from lean_bridge.workers.state import State

_MAX_UNREADABLE_LINES = 6
_ERROR_LINE = re.compile(r"<tactic>:(\d+):")
_STEP_OPENING = re.compile(r"\s*(?:· |(?:\||case |next )[^=]*=> |.*:= by )?")


@dataclass(frozen=True)
class Part:
    """A step, whose parts are its holes; or a hole or a focus, whose parts are its steps."""

    kind: str
    text: str  # as if it began a line
    start: int  # in its parent's text
    stop: int
    parts: tuple["Part", ...]

    def with_holes(self, fillings: Sequence[str]) -> str:
        text = self.text
        for hole, filling in reversed(list(zip(self.parts, fillings, strict=True))):
            before = text[: hole.start].rstrip()
            line = before.rpartition("\n")[2]
            margin = len(line) - len(line.lstrip(" ·")) + 4 * line.startswith("calc")
            space = "" if filling[0] == "\n" or before[-1] in "(⟨[" else " "
            text = before + space + filling.replace("\n", "\n" + " " * margin) + text[hole.stop :]
        return text


def skeleton(state: State, text: str) -> tuple[Part, ...]:
    """A line that does not parse becomes a step that fails, so the others can be used."""
    lines = text.split("\n")
    outline = _outline(state, lines)
    for _ in range(_MAX_UNREADABLE_LINES):
        if not isinstance(outline, int):
            break
        options = ((_outline(state, option), option) for option in _excisions(lines, outline))
        outline, lines = max(options, key=lambda o: o[0] if isinstance(o[0], int) else len(text))
    if isinstance(outline, int):
        return ()
    data = "\n".join(lines).encode()
    return tuple(_part(data, piece) for piece in outline)


def _outline(state: State, lines: list[str]) -> list[Piece] | int:
    """Or the index of the line where parsing fails."""
    try:
        return state.outline("\n".join(lines))
    except RequestError as error:
        place = _ERROR_LINE.search(str(error))
        return min(int(place[1]), len(lines)) - 1 if place else 0


def _excisions(lines: list[str], failing: int) -> Iterator[list[str]]:
    """An unclosed bracket is noticed only on the next line."""
    for index in dict.fromkeys((failing, max(0, failing - 1))):
        opening = _STEP_OPENING.match(lines[index])
        yield [*lines[:index], f"{opening[0] if opening else ''}fail", *lines[index + 1 :]]
    yield [*lines[:failing], *lines[failing + 1 :]] or ["fail"]


def _part(data: bytes, piece: Piece, start: int = 0, stop: int = 0) -> Part:
    column = len(data[data.rfind(b"\n", 0, piece.start) + 1 : piece.start].decode())
    later = data[piece.start : piece.stop].decode().split("\n")[1:]
    margin = min((len(line) - len(line.lstrip()) for line in later), default=column)
    surplus = "\n" + " " * (column if margin >= column else max(0, margin - 2))

    def text_to(end: int) -> str:
        return data[piece.start : end].decode().replace(surplus, "\n")

    parts = (_part(data, p, len(text_to(p.start)), len(text_to(p.stop))) for p in piece.parts)
    return Part(piece.kind, text_to(piece.stop), start, stop, tuple(parts))
