"""Finds the theorems in Lean text without starting Lean."""

import re
from dataclasses import dataclass
from itertools import pairwise

from lean_bridge.header import end_of_comment

_NOT_CODE = re.compile(r"""/-|--[^\n]*|"(?:[^"\\]|\\.)*"|(?<![\w'])'(?:[^'\\]|\\.)'""")
_PREFIX = r"(?:@\[[^\]]*\]\s*|(?:private|protected|public|noncomputable|nonrec|partial|unsafe)\s+)*"
_NEVER_IN_A_PROOF = (
    "theorem|lemma|example|def|abbrev|instance|structure|class|inductive|axiom|opaque|namespace|"
    "section|end|variable|universe|mutual|attribute|notation3?|infix[lr]?|macro|macro_rules|syntax"
)
_AT_THE_MARGIN = r"open|set_option|local|scoped|prefix|postfix|include|omit|export|elab|#[a-z_]+"
_COMMAND = re.compile(rf"^(?:[ \t]*{_PREFIX}(?:{_NEVER_IN_A_PROOF})|{_AT_THE_MARGIN})\b", re.M)
_THEOREM = re.compile(
    rf"(?:^|\bin\s)\s*{_PREFIX}(?:example\b|(?:theorem|lemma)\s+((?:«[^»]*»|[^\s(\[{{⦃:])+))"
)
_SCOPE = re.compile(rf"\s*{_PREFIX}(namespace|section|mutual|end)\b[ \t]*(\S*)")
_LANDMARK = re.compile(r"[(\[{⟨⦃)\]}⟩⦄]|:=|\b(?:let|letI|have|haveI|match|where)\b|\|\s[^|\n]*=>")


@dataclass(frozen=True)
class Command:
    """With the comments above it. `name` is a theorem's full name, or empty for an `example`."""

    text: str
    line: int
    name: str | None


def masked(text: str) -> str:
    """The text with comments and literals blanked, so that offsets and lines stay."""
    pieces, position = [], 0
    while found := _NOT_CODE.search(text, position):
        stop = end_of_comment(text, found.start()) if found[0] == "/-" else found.end()
        filler = " " if found[0][0] in "/-" else "_"
        pieces += [text[position : found.start()], re.sub(".", filler, text[found.start() : stop])]
        position = stop
    return "".join(pieces) + text[position:]


def has_hole(text: str) -> bool:
    return re.search(r"(?<![\w.'])(?:sorry|admit)(?![\w'])", masked(text)) is not None


def commands(text: str) -> list[Command]:
    code = masked(text)
    cuts = [0]
    for keyword in _COMMAND.finditer(code):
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
        token = landmark[0]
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


def _full_name(written: str, scopes: list[str]) -> str:
    if written.startswith("_root_."):
        return written.removeprefix("_root_.")
    return ".".join([*filter(None, scopes), written.rstrip(".")])


def _scopes_after(keyword: str, parts: list[str], scopes: list[str]) -> list[str]:
    if keyword == "end":
        return scopes[: -len(parts)]
    return scopes + (parts if keyword == "namespace" else [""] * len(parts))
