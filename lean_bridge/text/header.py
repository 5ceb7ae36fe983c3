"""Splits a Lean file's import header from its body without starting Lean."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from lean_bridge.text.lexer import end_of_comment

_COMPONENT = r"(?:«[^»]*»|[\w'!?]+)"
_KEYWORD = re.compile(r"(?:module|prelude)(?![\w.'])")
_IMPORT = re.compile(
    r"(?P<public>public\s+)?(?P<meta>meta\s+)?import\s+(?P<all>all\s+)?"
    rf"(?P<name>{_COMPONENT}(?:\.{_COMPONENT})*)"
)
_PART = re.compile(r"«([^»/\\]+)»|([\w'!?]+)")
_NAME = re.compile(rf"(?:{_PART.pattern})(?:\.(?:{_PART.pattern}))*")
_BLANK = re.compile(r"(?:\s|--[^\n]*)*")


@dataclass(frozen=True)
class Header:
    lines: tuple[str, ...]
    body_start: int

    @property
    def text(self) -> str:
        """The same for any two headers that differ only in comments and spacing."""
        return "".join(line + "\n" for line in self.lines)

    @property
    def modules(self) -> tuple[str, ...]:
        return tuple(found["name"] for found in map(_IMPORT.match, self.lines) if found)

    def to_json(self) -> str:
        """As Lake takes the header of a file that is not saved."""
        is_module, imports = "module" in self.lines, []
        for line in self.lines:
            if found := _IMPORT.match(line):
                flags = {"importAll": bool(found["all"]), "isMeta": bool(found["meta"])}
                is_exported = bool(found["public"]) or not is_module
                imports.append({"module": found["name"], "isExported": is_exported, **flags})
        return json.dumps({"imports": imports, "isModule": is_module})


def module_parts(name: str) -> list[str] | None:
    """None for what is not a module's name, so that no name leads out of a search path."""
    parts = [quoted or plain for quoted, plain in _PART.findall(name)]
    is_name = _NAME.fullmatch(name) and not any(p.startswith(".") or len(p) > 200 for p in parts)
    return parts if is_name else None


def module_file(root: Path, name: str, suffix: str) -> Path | None:
    return root.joinpath(*parts[:-1], parts[-1] + suffix) if (parts := module_parts(name)) else None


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
