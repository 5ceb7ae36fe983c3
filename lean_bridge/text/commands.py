"""Finds the theorems in Lean text without starting Lean."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lean_bridge.text.header import end_of_comment

HOLE = re.compile(r"(?<![\w.])(?<![\w'!?]')(?:sorry|admit)(?![\w'])")  # as in `a[i]'sorry` too
USES_SORRY = re.compile(r"declaration uses .sorry.")  # an error under `warningAsError`
_NOT_CODE = re.compile(
    r"""/-|--[^\n]*|"(?:[^"\\]|\\.)*"|(?<![\w'])(?:'(?:[^'\\]|\\.)'|r(#*)".*?"\1)""", re.S
)
_ATTRIBUTE = r"@\[(?:[^\[\]]|\[[^\]]*\])*\]\s*"
_MODIFIER = r"(?:private|protected|public|noncomputable|nonrec|partial|unsafe|local|scoped)\s+"
_PREFIX = rf"(?:{_ATTRIBUTE}|{_MODIFIER})*"
_NEVER_IN_A_PROOF = (
    "theorem|lemma|example|def|abbrev|instance|structure|class|inductive|axiom|opaque|namespace|"
    "section|end|variable|universe|mutual|attribute|notation3?|infix[lr]?|macro|macro_rules|syntax"
)
_UNLESS_INDENTED = (
    "open|set_option|scoped|prefix|postfix|include|omit|export|elab|elab_rules|alias|"
    "irreducible_def|declare_syntax_cat|deriving instance|#[a-z_]{4,}"
)
_COMMAND = re.compile(
    rf"^([ \t]*){_PREFIX}(?:{_NEVER_IN_A_PROOF}|({_UNLESS_INDENTED}))(?![\w'])", re.M
)
_THEOREM = re.compile(
    rf"(?:^|\bin\s)\s*{_PREFIX}(?:example\b|(?:theorem|lemma)\s+((?:«[^»]*»|[^\s(\[{{⦃:])+))"
)
_SCOPE = re.compile(rf"\s*{_PREFIX}(namespace|section|mutual|end)\b[ \t]*(\S*)")
_OPENS_A_BLOCK = re.compile(r"(\bby|\bwith|=>|:=|,)\s*$|^(·|calc\b)")
_LANDMARK = re.compile(
    r"[(\[{⟨⦃)\]}⟩⦄]|:=|\b(?:let|letI|have|haveI|match|where)\b|^[ \t]*\|(?=\s.*=>)", re.M
)


@dataclass(frozen=True)
class Command:
    """With the comments above it. `name` is a theorem's full name, or empty for an `example`."""

    text: str
    line: int
    name: str | None


def masked(text: str) -> str:
    """The text with comments and literals blanked, so that offsets and lines stay."""
    pieces, position = [], 0
    for start, stop in _comments_and_literals(text):
        filler = " " if text[start] in "/-" else "_"
        pieces += [text[position:start], re.sub(".", filler, text[start:stop])]
        position = stop
    return "".join(pieces) + text[position:]


def comment_spans(text: str) -> list[tuple[int, int]]:
    return [span for span in _comments_and_literals(text) if text[span[0]] in "/-"]


def has_hole(text: str) -> bool:
    return HOLE.search(masked(text)) is not None


def hole_spans(text: str) -> list[tuple[int, int]]:
    return [hole.span() for hole in HOLE.finditer(masked(text))]


def mentions(text: str, name: str) -> bool:
    last = re.escape(name.rpartition(".")[2])
    return re.search(rf"(?<![\w']){last}(?![\w'])", masked(text)) is not None


def is_command(text: str) -> bool:
    """Whether anything in the text starts a command, as nothing in a proof does."""
    return any(not keyword[2] for keyword in _COMMAND.finditer(masked(text)))


def commands(text: str) -> list[Command]:
    code = masked(text)
    cuts, margin = [0], 0
    for keyword in _COMMAND.finditer(code):
        if keyword[2] and len(keyword[1]) > margin and _has_body(code[cuts[-1] : keyword.start()]):
            continue
        margin = len(keyword[1])
        before = code[cuts[-1] : keyword.start()].rstrip()
        if before and not re.search(r"\sin$", before):  # `open … in` is part of what follows it.
            cuts.append(cuts[-1] + len(before))
    found, line = [], 1
    scopes: list[str] = []
    for start, stop in pairwise([*cuts, len(text)]):
        own, name = code[start:stop], None
        if theorem := _THEOREM.search(own):
            name = _full_name(theorem[1], scopes) if theorem[1] else ""
        elif scope := _SCOPE.match(own):
            scopes = _scopes_after(scope[1], scope[2].split("."), scopes)
        blank = len(own) - len(own.lstrip())
        found.append(Command(text[start:stop], line + own.count("\n", 0, blank), name))
        line += own.count("\n")
    return found


def split_proof(theorem: str) -> tuple[str, str]:
    """The statement, and the rest from its `:=`, its `where` or its first alternative."""
    depth = local_definitions = 0
    has_match = False
    for landmark in _LANDMARK.finditer(masked(theorem)):
        token = landmark[0].strip()
        if token in "([{⟨⦃)]}⟩⦄":
            depth += 1 if token in "([{⟨⦃" else -1
        elif depth > 0:
            continue
        elif token.startswith(("let", "have")):
            local_definitions += 1
        elif token == ":=" and local_definitions:
            local_definitions -= 1
        elif token == "match":
            has_match = True
        elif not (has_match and token[0] == "|"):
            return theorem[: landmark.start()], theorem[landmark.start() :]
    return theorem, ""


def aligned(tactics: str) -> str:
    """At the margin, even if the first line's indentation was stripped from it."""
    lines = [line.rstrip() for line in tactics.split("\n") if line.strip()]
    if len(lines) > 1 and not lines[0].startswith("  "):
        first, rest = lines[0].lstrip(), "\n".join(lines[1:])
        margins = [len(line) - len(line.lstrip()) for line in lines[1:]]
        if min(margins) < margins[0] or not _OPENS_A_BLOCK.search(first) or "|" in lines[1][:3]:
            return f"{first}\n{textwrap.dedent(rest)}"
        return f"{first}\n{rest}"
    return textwrap.dedent("\n".join(lines))


def _comments_and_literals(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _NOT_CODE.search(text, position):
        position = end_of_comment(text, found.start()) if found[0] == "/-" else found.end()
        yield found.start(), position


def _has_body(code: str) -> bool:
    return bool(_THEOREM.search(code) or re.search(r":=|\bby\b", code))


def _full_name(written: str, scopes: list[str]) -> str:
    if written.startswith("_root_."):
        return written.removeprefix("_root_.")
    return ".".join([*filter(None, scopes), written.rstrip(".")])


def _scopes_after(keyword: str, parts: list[str], scopes: list[str]) -> list[str]:
    if keyword == "end":
        return scopes[: -len(parts)]
    return scopes + (parts if keyword == "namespace" else [""] * len(parts))
