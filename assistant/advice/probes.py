"""Where a `sorry` would stand for the goal at a cursor. Layout guesses, and Lean judges."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice

from assistant.writing.brackets import depths, outside_brackets
from lean_bridge.lean_text import HOLE, masked
from lean_bridge.source import Edit

_MAX_PROBES = 8
_STARTS_A_BLOCK = r"·|(?<![^ ])\.|(?<![\w.'])(?:decreasing_)?by|=>"
_BEFORE_A_TACTIC = re.compile(rf"^ *(?=\S)|(?:{_STARTS_A_BLOCK}) +(?=\S)")
_OPENER = re.compile(rf"(?:{_STARTS_A_BLOCK}|:=) *$")
_LAST_LINK = re.compile(r".*(?:;|<;>) +(?=\S)")
_WAITING_HOLE = re.compile(r" *(?:[·.] +)?(sorry|admit) *$")


@dataclass(frozen=True)
class Probe:
    """`edit` writes the `sorry`. Offsets are those of the text as the user has it."""

    edit: Edit
    anchor: int  # a place before the edit, in the same command
    tactic: tuple[int, int] | None = None  # the tactic just before, which has to work
    is_written: bool = False  # the user's own `sorry`
    is_anywhere: bool = False  # it need not be a step of a tactic block
    mends: bool = False  # it takes the place of a tactic, which has to be broken

    @property
    def hole(self) -> int:
        """Where the `sorry` starts once it is written."""
        return self.edit.start + len(self.edit.text) - len(self.edit.text.lstrip())

    def over(self, end: int) -> "Probe":
        """The same in place of the steps up to `end`."""
        return replace(self, edit=Edit(self.edit.start, end, self.edit.text.rstrip()))


def probes_at(text: str, cursor: int) -> list[Probe]:
    return list(islice(_Layout(text).probes(cursor), _MAX_PROBES))


def written(start: int, stop: int, text: str) -> Probe:
    return Probe(Edit(start, stop, text[start:stop]), start, is_written=True)


class _Layout:
    def __init__(self, text: str) -> None:
        self._text = text
        self._code = masked(text)
        self._lines = self._code.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def probes(self, cursor: int) -> Iterator[Probe]:
        row = bisect_right(self._starts, cursor) - 1
        line, start = self._lines[row], self._starts[row]
        column = cursor - start
        if holes := list(HOLE.finditer(line)):
            hole = min(holes, key=lambda hole: max(hole.start() - column, column - hole.end()))
            yield written(start + hole.start(), start + hole.end(), self._text)
        elif not line.strip():
            yield from self._on_blank(row, column)
        else:
            yield from self._on_code(row, column)

    def _on_blank(self, row: int, column: int) -> Iterator[Probe]:
        above = next((r for r in range(row - 1, -1, -1) if self._lines[r].strip()), None)
        if above is None:
            return
        start, stop = self._starts[row], self._starts[row + 1] - 1
        is_comment = bool(self._text[start:stop].strip())
        columns = [] if is_comment else [column]
        columns += self._opened(above)
        columns += [c for r in self._outwards(above) for c in reversed(self._tactics(r))]
        for indent in dict.fromkeys(columns):
            if indent >= max(1, self._indent(self._next(row))):
                hole = " " * indent + "sorry"
                edit = Edit(stop, stop, f"\n{hole}") if is_comment else Edit(start, stop, hole)
                probe = Probe(edit, self._end(above) - 1, is_anywhere=self._wants_a_term(above))
                yield self._before(self._next(row), indent, probe)

    def _on_code(self, row: int, column: int) -> Iterator[Probe]:
        indent, start = self._indent(row), self._starts[row]
        if 0 < indent >= column and not self._lines[row].startswith("|", indent):
            edit = Edit(start + indent, start + indent, "sorry\n" + " " * indent)
            yield self._before(row, indent, Probe(edit, self._anchor(edit.start)))
        if not self._lines[row].rstrip().endswith(":="):
            for opened in self._opened(row):
                probe = self._after(row, opened, self._end(row))
                yield replace(probe, is_anywhere=self._wants_a_term(row))
        yield from self._in_the_line(row, column)
        for outer in self._outwards(row):
            for tactic in reversed(self._tactics(outer, column if outer == row else None)):
                first, last = self._starts[outer] + tactic, self._last_row(outer, tactic)
                stop = self._stop(first, self._end(last))
                yield replace(self._after(last, tactic, stop), tactic=(first, stop))
                if outer == row == last:
                    yield from self._mendings(first, stop)

    def _in_the_line(self, row: int, column: int) -> Iterator[Probe]:
        """Right after a `by`, `:=` or `=>` that nothing follows."""
        line = self._lines[row]
        for before in dict.fromkeys([line[:column].rstrip(), line.rstrip()]):
            if _OPENER.search(before) and line[len(before) :].lstrip()[:1] in ",)⟩]}":
                at = self._starts[row] + len(before)
                yield Probe(Edit(at, at, " sorry"), at - 1, is_anywhere=True)

    def _mendings(self, start: int, stop: int) -> Iterator[Probe]:
        if link := _LAST_LINK.match(outside_brackets(self._code[start:stop])):
            edit = Edit(start + link.end(), stop, "sorry")
            yield Probe(edit, self._anchor(edit.start), is_anywhere=True, mends=True)
        yield Probe(Edit(start, stop, "sorry"), self._anchor(start), mends=True)

    def _stop(self, start: int, limit: int) -> int:
        """A tactic within brackets ends at their comma, or where they close."""
        text = self._code[start:limit]
        depth = list(depths(text))
        end = next((i for i, d in enumerate(depth) if d < 0), len(text))
        if end < len(text) or text.endswith(","):
            end = next((i for i in range(end) if text[i] == "," and depth[i] == 0), end)
        return start + len(text[:end].rstrip())

    def _after(self, row: int, indent: int, stop: int) -> Probe:
        hole = "\n" + " " * indent + "sorry"
        if stop < self._end(row):
            return Probe(Edit(stop, stop, hole), stop - 1)
        line_end = self._starts[row + 1] - 1
        return self._before(
            self._next(row), indent, Probe(Edit(line_end, line_end, hole), stop - 1)
        )

    def _wants_a_term(self, row: int) -> bool:
        return self._lines[row].rstrip().endswith((":=", "=>"))

    def _before(self, row: int, indent: int, probe: Probe) -> Probe:
        """`probe` comes just before `row`, unless the `sorry` is there already."""
        if self._indent(row) == indent and (hole := _WAITING_HOLE.match(self._lines[row])):
            start, stop = (self._starts[row] + at for at in hole.span(1))
            return written(start, stop, self._text)
        return probe

    def _opened(self, row: int) -> list[int]:
        """The column of the block that starts at the end of the line, if one does."""
        line = self._lines[row]
        if not _OPENER.search(line):
            return []
        own = len(line) - len(line.lstrip(" ·.")) if line.strip(" ·.") else len(line.rstrip()) - 1
        if line.lstrip().startswith("|") or not line.startswith(" "):
            own = self._indent(row)
        below = self._indent(self._next(row))
        if below > own:
            return [below]
        # After a statement of several lines, the proof is less indented than its `by`.
        outer = [self._indent(r) + 2 for r in self._outwards(row)]
        is_statement = self._indent(row) > 2 and outer[-1] == 2 and not self._in_block(row)
        return [below or 2] if is_statement else [own + 2]

    def _in_block(self, row: int) -> bool:
        *_, top = self._outwards(row)
        return any(_OPENER.search(line) for line in self._lines[top:row])

    def _tactics(self, row: int, cursor: int | None = None) -> list[int]:
        """The columns at which a tactic may start. One in brackets must be at the cursor."""
        line, start = self._lines[row], self._starts[row]
        depth = list(depths(line))

        def is_near(column: int) -> bool:
            stop = self._stop(start + column, self._end(row)) - start
            return depth[column - 1] <= 0 or (cursor is not None and column <= cursor <= stop)

        found = (found.end() for found in _BEFORE_A_TACTIC.finditer(line))
        return [column for column in found if column and line[column] != "|" and is_near(column)]

    def _outwards(self, row: int) -> Iterator[int]:
        """The row, and each row above it that is indented less than the last."""
        limit = self._indent(row) + 1
        for above in range(row, -1, -1):
            if limit > 0 and self._lines[above].strip() and self._indent(above) < limit:
                limit = self._indent(above)
                yield above

    def _last_row(self, row: int, column: int) -> int:
        """Of the tactic that starts at `column`."""
        has_cases = self._lines[row].rstrip().endswith(("with", "first"))
        while (indent := self._indent(below := self._next(row))) > column or (
            has_cases and indent == column and self._lines[below].startswith("|", column)
        ):
            row = below
        return row

    def _next(self, row: int) -> int:
        rows = range(row + 1, len(self._lines))
        return next((r for r in rows if self._lines[r].strip()), len(self._lines))

    def _indent(self, row: int) -> int:
        line = self._lines[row] if row < len(self._lines) else ""
        return len(line) - len(line.lstrip(" "))

    def _end(self, row: int) -> int:
        return self._starts[row] + len(self._lines[row].rstrip())

    def _anchor(self, before: int) -> int:
        return max(0, len(self._code[:before].rstrip()) - 1)
