"""Splits a Lean file's import header from its body without starting Lean."""

import json
import re
from dataclasses import dataclass

_COMPONENT = r"(?:«[^»]*»|[\w'!?]+)"
_KEYWORD = re.compile(r"(?:module|prelude)(?![\w.'])")
_IMPORT = re.compile(
    r"(?P<public>public\s+)?(?P<meta>meta\s+)?import\s+(?P<all>all\s+)?"
    rf"(?P<name>{_COMPONENT}(?:\.{_COMPONENT})*)"
)
_BLANK = re.compile(r"(?:\s|--[^\n]*)*")
_COMMENT_DELIMITER = re.compile(r"/-|-/")


@dataclass(frozen=True)
class Header:
    lines: tuple[str, ...]
    body_start: int

    @property
    def text(self) -> str:
        """The same for any two headers that differ only in comments and spacing."""
        return "".join(line + "\n" for line in self.lines)

    def to_json(self) -> str:
        """As Lake takes the header of a file that is not saved."""
        is_module, imports = "module" in self.lines, []
        for line in self.lines:
            if found := _IMPORT.match(line):
                flags = {"importAll": bool(found["all"]), "isMeta": bool(found["meta"])}
                is_exported = bool(found["public"]) or not is_module
                imports.append({"module": found["name"], "isExported": is_exported, **flags})
        return json.dumps({"imports": imports, "isModule": is_module})


def end_of_comment(text: str, start: int) -> int:
    """Where the block comment that opens at `start` ends. Block comments nest."""
    depth = 0
    for delimiter in _COMMENT_DELIMITER.finditer(text, start):
        depth += 1 if delimiter.group() == "/-" else -1
        if depth == 0:
            return delimiter.end()
    return len(text)


def _skip_blank(text: str, position: int) -> int:
    while True:
        blank = _BLANK.match(text, position)
        position = blank.end() if blank else position
        if not text.startswith("/-", position) or text.startswith(("/--", "/-!"), position):
            return position
        position = end_of_comment(text, position)


def parse_header(text: str) -> Header:
    lines: list[str] = []
    end = 0
    while True:
        start = _skip_blank(text, end)
        item = _KEYWORD.match(text, start) or _IMPORT.match(text, start)
        if item is None:
            return Header(tuple(lines), end)
        lines.append(" ".join(item.group().split()))
        end = item.end()
