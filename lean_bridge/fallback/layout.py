"""What the worker reads off Lean's syntax trees, guessed from the text. Lean judges the result."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lean_bridge.protocol import Place
from lean_bridge.text.brackets import end_of_brackets, outside_brackets
from lean_bridge.text.commands import commands
from lean_bridge.text.lexer import HOLE, column_of, masked
from lean_bridge.text.source import Source

_OPENS_A_BLOCK = re.compile(
    r"(?:(?<![\w.'])(?:(?:decreasing_)?by|all_goals|any_goals|try|repeat'?|focus|next|in)"
    r"|=>|[·|({]|(?<!\S)\.)\s*$"
)
_BEFORE_A_TERM = re.compile(
    r"(?:(?<![\w.'])(?:exact|refine|apply|from|then|else|using|with|return|use)|[^\w')\]}⟩])\s*$"
)
_AFTER_THE_PROOF = re.compile(r"(?:where|termination_by|decreasing_by|deriving)\b")
_BINDERS = "∀∃∑∏⋃⋂⨆⨅∫"


class CommandText(NamedTuple):
    """One command, or a `mutual` block, with the comments above it."""

    start: int
    text: str
    name: str


def command_texts(source: Source) -> list[CommandText]:
    """Up to the end of the file or its `#exit`."""
    start = source.header.body_start
    found: list[CommandText] = []
    text, names = "", list[str]()
    for command in commands(source.text[start:]):
        text += command.text
        names += [name for _, name in command.declared]
        code = masked(text)
        if code.lstrip().startswith("#exit"):
            return found or [CommandText(start, "", "")]
        if re.search(r"^\s*mutual\b", code, re.M) and not re.search(r"\bend\s*$", code):
            continue
        found.append(CommandText(start, text, command.name or next(iter(names), "example")))
        start, text, names = start + len(text), "", []
    return [*found, CommandText(start, text, "example")] if text else found


def hole_spans(command: str) -> Iterator[tuple[int, int]]:
    """Those outside quotations."""
    code = masked(command)
    quoted = [(q.start(), end_of_brackets(code, q.end())) for q in re.finditer(r"`\(", code)]
    for hole in HOLE.finditer(code):
        if not any(start < hole.start() < stop for start, stop in quoted):
            yield hole.span()


def term_place(command: str, start: int) -> Place:
    return "term" if _BEFORE_A_TERM.search(masked(command)[:start].rstrip()[-20:]) else "argument"


def tactic_place(command: str, start: int, stop: int) -> tuple[Place, list[int]]:
    """Also where the next three steps of its block end, and the last."""
    code = masked(command)
    before = code[:start].rstrip()[-20:]
    if before.endswith("<;>") or code[stop:].lstrip().startswith("<;>"):
        return "operand", []
    ends = list(_ends_of_steps(code, start, stop))
    is_block = _OPENS_A_BLOCK.search(before) and not ends
    return "block" if is_block else "step", ends[:3] + ends[3:][-1:]


def looks_like_a_tactic(command: str, start: int) -> bool:
    before = masked(command)[:start]
    starts_line = not before.rpartition("\n")[2].strip()
    before = before.rstrip()[-20:]
    if before.endswith((":=", "(")):
        return False
    return starts_line or before.endswith((";", "<;>")) or bool(_OPENS_A_BLOCK.search(before))


def _ends_of_steps(code: str, start: int, stop: int) -> Iterator[int]:
    column = column_of(code, start)
    lines = code[stop : _end_of_item(code, stop)].split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=stop)
    end = None
    for row, (line, at) in enumerate(zip(lines, starts, strict=False)):
        indent = len(line) - len(line.lstrip())
        if not line.strip() or (row == 0 and not line.lstrip().startswith(";")):
            continue
        if row > 0 and (indent < column or _AFTER_THE_PROOF.match(line, indent)):
            break
        if row > 0 and indent == column:
            if end is None and line[indent] == "|":
                break
            if end is not None and line[indent] != "|":
                yield end
        end = at + len(line.rstrip())
    if end is not None:
        yield end


def _end_of_item(code: str, start: int) -> int:
    """Between brackets, a comma that is no binder's starts the next item."""
    end, binders = end_of_brackets(code, start), 0
    for index, character in enumerate(outside_brackets(code[start:end]), start):
        binders += (character in _BINDERS) - (character == ",")
        if binders < 0 and end < len(code):
            return index
    return end
