"""Where a `sorry` would stand for the goal at a cursor. Layout guesses, and Lean judges."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise

from lean_bridge.text.brackets import depths, outside_brackets
from lean_bridge.text.lexer import HOLE, column_of, comment_spans, masked
from lean_bridge.text.source import Edit

_MAX_PATCHES = 16
_STARTS_A_BLOCK = r"·|(?<![^ ])\.|(?<![\w.'])(?:decreasing_)?by|=>"
_BEFORE_A_TACTIC = re.compile(rf"^ *(?=\S)|(?:{_STARTS_A_BLOCK}) +(?=\S)")
_OPENER = re.compile(rf"(?:{_STARTS_A_BLOCK}|:=) *$")
_SEMICOLON = re.compile(r"(?<!<);")
_LAST_OPERAND = re.compile(r".*(?:<;>|\b(?:all|any)_goals) +(?=\S)")
_NEXT_ALTERNATIVE = re.compile(r"(?:(?!\b(?:with|fun|intro)\b).)*?(?= \| [^|\n]*=>)")
_WAITING_HOLE = re.compile(r" *(?:[·.] +)?(sorry|admit) *$")


@dataclass(frozen=True)
class Patch:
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
        return self.edit.start + len(self.edit.text) - len(masked(self.edit.text).lstrip())


def patches_at(text: str, cursor: int) -> list[Patch]:
    return list(islice(Layout(text).patches(cursor), _MAX_PATCHES))


def written(start: int, stop: int, text: str) -> Patch:
    return Patch(Edit(start, stop, text[start:stop]), start, is_written=True)


def in_place_of(text: str, start: int, stop: int) -> Edit:
    """A `sorry` for the steps from `start` to `stop`. Their comments stay, on lines above it."""
    steps, margin = text[start:stop], "\n" + " " * column_of(text, start)
    comments = [steps[first:last] for first, last in comment_spans(steps)]
    return Edit(start, stop, margin.join([*comments, "sorry"]))


class Layout:
    def __init__(self, text: str) -> None:
        self._text = text
        self._code = masked(text)
        self._comments = comment_spans(text)
        self._lines = self._code.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def patches(self, cursor: int) -> Iterator[Patch]:
        row = self._row(cursor)
        line, start = self._lines[row], self._starts[row]
        column = cursor - start
        if holes := list(HOLE.finditer(line)):
            hole = min(holes, key=lambda hole: max(hole.start() - column, column - hole.end()))
            yield written(start + hole.start(), start + hole.end(), self._text)
        elif not line.strip():
            yield from self._on_blank(row, column)
        else:
            yield from self._on_code(row, column)

    def next_token(self, index: int) -> int:
        return len(self._code) - len(self._code[index:].lstrip(" \n;"))

    def end_of_step(self, start: int) -> int:
        row = self._row(start)
        return self._stop(start, self._end(self._last_row(row, start - self._starts[row])))

    def end_of_block(self, start: int) -> int:
        """`start` is that of one of its steps."""
        row = self._row(start)
        column = start - self._starts[row]
        while self._indent(below := self._next(row)) >= max(1, column):
            row = below
        return self._stop(start, self._end(row))

    def end_of_block_opened(self, index: int) -> int:
        """Of the block that the first `by`, `·` or `=>` from `index` on starts."""
        if (opener := re.compile(_STARTS_A_BLOCK).search(self._code, index)) is None:
            return index
        row, first = self._row(opener.start()), self.next_token(opener.end())
        has_steps = self._row(first) == row or self._opened(row) == [column_of(self._code, first)]
        return self.end_of_block(first) if has_steps and self._code[first:] else opener.end()

    def _on_blank(self, row: int, column: int) -> Iterator[Patch]:
        above = next((r for r in range(row - 1, -1, -1) if self._lines[r].strip()), None)
        if above is None:
            return
        start, stop = self._starts[row], self._line_end(row)
        is_comment = bool(self._text[start:stop].strip())
        columns = [] if is_comment else [column]
        columns += self._opened(above)
        columns += [c for r in self._outwards(above) for c in reversed(self._tactics(r))]
        for indent in dict.fromkeys(columns):
            if indent >= max(1, self._indent(self._next(row))):
                hole = " " * indent + "sorry"
                edit = Edit(stop, stop, f"\n{hole}") if is_comment else Edit(start, stop, hole)
                patch = Patch(edit, self._end(above) - 1, is_anywhere=self._wants_a_term(above))
                yield self._before(self._next(row), indent, patch)

    def _on_code(self, row: int, column: int) -> Iterator[Patch]:
        indent, start = self._indent(row), self._starts[row]
        if 0 < indent >= column and not self._lines[row].startswith("|", indent):
            edit = Edit(start + indent, start + indent, "sorry\n" + " " * indent)
            yield self._before(row, indent, Patch(edit, self._anchor(edit.start)))
        if not self._lines[row].rstrip().endswith(":="):
            for opened in self._opened(row):
                patch = self._after(row, opened, self._end(row))
                yield replace(patch, is_anywhere=self._wants_a_term(row))
        yield from self._in_the_line(row, column)
        for outer in self._outwards(row):
            for tactic in reversed(self._tactics(outer, column if outer == row else None)):
                first, last = self._starts[outer] + tactic, self._last_row(outer, tactic)
                stop = self._stop(first, self._end(last))
                yield replace(self._after(last, tactic, stop), tactic=(first, stop))
                if outer == row == last:
                    yield from self._mendings(first, stop)

    def _in_the_line(self, row: int, column: int) -> Iterator[Patch]:
        """Right after a `by`, `:=` or `=>` that nothing follows."""
        line = self._lines[row]
        for before in dict.fromkeys([line[:column].rstrip(), line.rstrip()]):
            if _OPENER.search(before) and line[len(before) :].lstrip()[:1] in ",)⟩]}":
                at = self._starts[row] + len(before)
                yield Patch(Edit(at, at, " sorry"), at - 1, is_anywhere=True)

    def _mendings(self, start: int, stop: int) -> Iterator[Patch]:
        """One tactic at a time, since the one after a `;` may be for another goal."""
        code = outside_brackets(self._code[start:stop])
        cuts = [-1, *(found.start() for found in _SEMICOLON.finditer(code)), len(code)]
        for left, right in pairwise(cuts):
            if tactic := code[left + 1 : right].strip():
                first = start + code.index(tactic, left + 1)
                operand = _LAST_OPERAND.match(tactic)
                for at in [first + operand.end(), first] if operand else [first]:
                    edit = in_place_of(self._text, at, first + len(tactic))
                    yield Patch(edit, self._anchor(at), is_anywhere=at > first, mends=True)

    def _stop(self, start: int, limit: int) -> int:
        """Brackets end a tactic in them, as do their comma and the next `| … =>` on its line."""
        text = self._code[start:limit]
        is_alternative = self._code.endswith("=>", 0, self._anchor(start) + 1)
        if is_alternative and (own := _NEXT_ALTERNATIVE.match(outside_brackets(text))):
            text = text[: own.end()]
        depth = list(depths(text))
        end = next((i for i, d in enumerate(depth) if d < 0), len(text))
        if end < len(text) or text.endswith(","):
            end = next((i for i in range(end) if text[i] == "," and depth[i] == 0), end)
        return start + len(text[:end].rstrip())

    def _after(self, row: int, indent: int, stop: int) -> Patch:
        hole = "\n" + " " * indent + "sorry"
        if stop < self._end(row):
            return Patch(Edit(stop, stop, hole), stop - 1)
        line_end = self._line_end(row)
        return self._before(
            self._next(row), indent, Patch(Edit(line_end, line_end, hole), stop - 1)
        )

    def _wants_a_term(self, row: int) -> bool:
        return self._lines[row].rstrip().endswith((":=", "=>"))

    def _before(self, row: int, indent: int, patch: Patch) -> Patch:
        """`patch` comes just before `row`, unless the `sorry` is there already."""
        if self._indent(row) == indent and (hole := _WAITING_HOLE.match(self._lines[row])):
            start, stop = (self._starts[row] + at for at in hole.span(1))
            return written(start, stop, self._text)
        return patch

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
        """Where tactics may start, innermost last. One that ends early must be at the cursor."""
        line, start = self._lines[row], self._starts[row]
        depth = list(depths(line))
        columns = []
        for found in _BEFORE_A_TACTIC.finditer(line):
            if not (column := found.end()) or line[column] == "|":
                continue
            stop = self._stop(start + column, self._end(row)) - start
            has_cursor = cursor is not None and column <= cursor <= stop
            is_among_alternatives = line[stop:].lstrip().startswith("|")
            if has_cursor or (depth[column - 1] <= 0 and not is_among_alternatives):
                columns.append(column)
            if has_cursor and is_among_alternatives:
                break
        return columns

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

    def _line_end(self, row: int) -> int:
        """Past a comment that goes on over further lines."""
        end = self._starts[row + 1] - 1
        for start, stop in self._comments:
            if start <= end < stop:
                end = self._starts[self._row(stop) + 1] - 1
        return end

    def _row(self, index: int) -> int:
        return bisect_right(self._starts, index) - 1

    def _anchor(self, before: int) -> int:
        return max(0, len(self._code[:before].rstrip()) - 1)
