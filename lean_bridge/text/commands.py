"""Cuts Lean text into commands, and a theorem into its statement and its proof."""

import re
import textwrap
from dataclasses import dataclass
from itertools import pairwise

from lean_bridge.text.brackets import depths
from lean_bridge.text.lexer import masked, word

USES_SORRY = re.compile(r"declaration uses .sorry.")  # an error under `warningAsError`
EXAMPLE = re.compile(word(r"example(?![.!?])"))
_ATTRIBUTE = r"@\[(?:[^\[\]]|\[[^\]]*\])*\]\s*"
_MODIFIER = r"(?:private|protected|public|meta|noncomputable|nonrec|partial|unsafe|local|scoped)\s+"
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
_DECLARED_NAME = r"((?:«[^»]*»|[^\s(\[{⦃:])+)"
_THEOREM = re.compile(
    rf"(?:^|\bin\s)\s*{_PREFIX}(?:example\b|(?:theorem|lemma)\s+{_DECLARED_NAME})"
)
_DECLARATION = re.compile(
    word("(theorem|lemma|def|abbrev|instance|opaque|structure|inductive|class(?! inductive))")
    + rf"\s+{_DECLARED_NAME}"
)
_LANDMARK = re.compile(
    r":=|\b(?:let|letI|have|haveI|match|where)\b|^[ \t]*\|(?=\s.*(?:=>|\n\s*\|\s))", re.M
)
_SCOPE = re.compile(rf"\s*{_PREFIX}(namespace|section|mutual|end)\b[ \t]*(\S*)")
_OPENS_A_BLOCK = re.compile(r"(\bby|\bwith|=>|:=|,)\s*$|^(·|calc\b)")


@dataclass(frozen=True)
class Command:
    """With the comments above it. `name` is a theorem's full name, or empty for an `example`."""

    text: str
    line: int
    name: str | None
    start: int
    declared: tuple[tuple[str, str], ...]  # the keyword and full name of each declaration in it
    depth: int  # how many namespaces, sections and `mutual` blocks are open after it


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
        first_line = line + own.count("\n", 0, blank)
        declared = tuple((kind, _full_name(n, scopes)) for kind, n in _DECLARATION.findall(own))
        found.append(Command(text[start:stop], first_line, name, start, declared, len(scopes)))
        line += own.count("\n")
    return found


def split_proof(theorem: str) -> tuple[str, str]:
    """The statement, and the rest from its `:=`, its `where` or its first alternative."""
    code, local_definitions, has_match = masked(theorem), 0, False
    depth = list(depths(code))
    for landmark in _LANDMARK.finditer(code):
        token = landmark[0].strip()
        if depth[landmark.start()] > 0:
            continue
        if token.startswith(("let", "have")):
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
