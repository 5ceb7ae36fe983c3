"""Cuts an earlier proof into the steps and scripts that may serve again, each with its goal."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lean_bridge.protocol import Piece, Precedent, Sketch, Span
from lean_bridge.text.brackets import outside_brackets
from lean_bridge.text.lexer import blanked, comment_spans, has_hole, masked

_MAX_LINES = 20
_NEVER = re.compile(
    r"\b(mathesis|native_decide|bv_decide|run_tac|rename_i|stop)\b(?! =>)|[a-z]\?(?!\S)"
)
_ALTERNATIVES = re.compile(r"((?:fun_)?(?:induction|cases) .*?)\s+with\b.*", re.DOTALL)
_REST = re.compile(r"\s(=>|↦|<\|)\s+")
_BARE_SIMP = re.compile(rb"simp(_all)?(?!\w| only)")


class Name(NamedTuple):
    written: str
    at_hole: str  # what means the same there, if it is a constant


@dataclass(frozen=True)
class Remembered:
    """A step, with `?_` for the proofs within it, or a script that closes its goal."""

    declaration: str
    goal: Sketch
    parts: tuple[str | Name, ...]
    column: int
    is_term: bool
    is_script: bool

    @property
    def names(self) -> list[Name]:
        return [part for part in self.parts if isinstance(part, Name)]

    def text(self, renaming: Mapping[Name, str]) -> str:
        written = "".join(renaming[p] if isinstance(p, Name) else p for p in self.parts)
        lines = [line.rstrip() for line in blanked(written, comment_spans(written)).split("\n")]
        first, *rest = filter(None, lines)
        if self.is_term or any(line[: self.column].strip() for line in rest):
            rest = textwrap.indent(textwrap.dedent("\n".join(rest)), "  ").splitlines()
        else:
            rest = [line[self.column :] for line in rest]
        text = "\n".join(["exact " * self.is_term + first, *rest])
        if self.is_script:
            return text
        if cases := _ALTERNATIVES.fullmatch(text):  # Search names the cases' variables itself.
            return cases[1]
        return re.sub(r"^exact\b", "refine", text) if "?_" in text else text


def remembered(declaration: str, precedent: Precedent) -> list[Remembered]:
    return list(_Reader(declaration, precedent).block(precedent.pieces))


def field_facts(precedent: Precedent) -> Iterator[str]:
    """A `have` for each field that an instance has proved before the hole."""
    text, statements = precedent.text.encode(), dict(precedent.fields)
    for piece in _descendants(precedent.pieces):
        if piece.kind == "field" and piece.start in statements and piece.stop <= len(text):
            name, *binders = piece.name.split()
            first, *rest = text[piece.start : piece.stop].decode().split("\n")
            opening = f"fun {' '.join(binders)} => " * bool(binders)
            lines = [f"have {name} : {statements[piece.start]} := {opening}{first}"]
            lines += textwrap.indent(textwrap.dedent("\n".join(rest)), "  ").splitlines()
            if not has_hole(fact := "\n".join(lines)):
                yield fact


def _descendants(pieces: Sequence[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        yield from _descendants(piece.parts)


class _Reader:
    def __init__(self, declaration: str, precedent: Precedent) -> None:
        self._declaration, self._text = declaration, precedent.text.encode()
        self._goals, self._names = dict(precedent.goals[::-1]), dict(precedent.names)

    def block(self, pieces: Sequence[Piece]) -> Iterator[Remembered]:
        for at, piece in enumerate(pieces):
            if piece.kind in ("step", "term") and piece.start in self._goals:
                whole = (piece.start, pieces[-1].stop if piece.kind == "step" else piece.stop)
                holes = [(part.start, part.stop) for part in piece.parts]
                is_last = not holes and whole[1] == piece.stop
                if not is_last:
                    yield from self._cut(piece, (piece.start, piece.stop), holes, is_script=False)
                if opening := self._opening(piece):
                    yield from self._cut(piece, whole, [opening], is_script=False)
                if is_last and piece.kind == "step":  # It may be of use even if it leaves goals.
                    yield from self._cut(piece, whole, [], is_script=False)
                elif (is_last or at == 0) and self._is_rigid(pieces[at:]):
                    yield from self._cut(piece, whole, [], is_script=True)
            yield from self.block(piece.parts)

    def _opening(self, piece: Piece) -> Span | None:
        """In a term such as `f a fun x => …`, the rest, which a new goal can replace."""
        if piece.kind != "term" or piece.stop > len(self._text):
            return None
        term = self._text[piece.start : piece.stop].decode()
        found = _REST.search(outside_brackets(masked(term)))
        return found and (piece.start + len(term[: found.end()].encode()), piece.stop)

    def _is_rigid(self, pieces: Sequence[Piece]) -> bool:
        """Linters object to a bare `simp` in the middle. Step by step, search pins it down."""
        middle = (piece for piece in pieces[:-1] if piece.kind == "step")
        is_plain = not any(_BARE_SIMP.match(self._text, piece.start) for piece in middle)
        return is_plain and all(self._is_rigid(piece.parts) for piece in pieces)

    def _cut(
        self, piece: Piece, span: Span, holes: Sequence[Span], is_script: bool
    ) -> Iterator[Remembered]:
        def is_within(inner: Span, outer: Span) -> bool:
            return outer[0] <= inner[0] and inner[1] <= outer[1]

        if span[1] > len(self._text):
            return
        marks: dict[Span, str | Name] = {
            place: Name(self._text[slice(*place)].decode(), at_hole)
            for place, at_hole in self._names.items()
            if is_within(place, span) and not any(is_within(place, hole) for hole in holes)
        }
        parts: list[str | Name] = []
        copied = span[0]
        for (start, stop), mark in sorted((marks | dict.fromkeys(holes, "?_")).items()):
            if start >= copied:
                parts += (self._text[copied:start].decode(), mark)
                copied = stop
        parts.append(self._text[copied : span[1]].decode())
        code = "".join(part for part in parts if isinstance(part, str))
        if not (has_hole(code) or _NEVER.search(masked(code)) or code.count("\n") >= _MAX_LINES):
            column = len(self._text[self._text.rfind(b"\n", 0, span[0]) + 1 : span[0]].decode())
            goal, is_term = self._goals[piece.start], piece.kind == "term"
            yield Remembered(self._declaration, goal, tuple(parts), column, is_term, is_script)
