"""Problem files: one JSON object a line, each made into a Lean file with one hole."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.header import parse_header
from lean_bridge.source import BYTE_ORDER_MARK, Source

MAX_PROBLEM_FILE_BYTES = 256 * 2**20

_FIT_FOR_A_FILE = re.compile(r"\w[\w.'!-]*")
_MAX_NAME_BYTES = 200
_COMMENT = re.compile(r"/-.*?-/|--[^\n]*", re.DOTALL)


class _Row(BaseModel):
    name: str
    formal_statement: str
    header: str | None = None


@dataclass(frozen=True)
class Problem:
    name: str
    text: str


def read_problems(path: Path, imports: Path | None = None) -> list[Problem]:
    import_lines = None if imports is None else _read_imports(imports)
    text = read_text(path, MAX_PROBLEM_FILE_BYTES).removeprefix(BYTE_ORDER_MARK)
    problems = []
    first_lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}:{number}"
        row = _parse(line, place)
        # Names become file names, and some file systems ignore case.
        if (first := first_lines.setdefault(row.name.casefold(), number)) != number:
            raise MathesisError(f"{place}: the name {row.name!r} is also on line {first}")
        source = Source(_lean_text(row, import_lines), f"{place}: the problem's text")
        problems.append(Problem(row.name, source.text))
    if not problems:
        raise MathesisError(f"{path} has no problems in it")
    return problems


def _read_imports(path: Path) -> str:
    source = Source.read(path)
    rest = source.text[source.header.body_start :]
    if parse_header(rest + "\nprelude").lines != ("prelude",):  # Only comments may follow.
        raise MathesisError(f"{path} must hold nothing but `import` lines and comments")
    return source.header.text


def _parse(line: str, place: str) -> _Row:
    try:
        row = _Row.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(
            [*map(str, fault["loc"]), fault["msg"].replace("line 1 column", "column")]
        )
        raise MathesisError(
            f"{place}: malformed problem: {cause} (one JSON object a line)"
        ) from error
    if not _FIT_FOR_A_FILE.fullmatch(row.name) or len(row.name.encode()) > _MAX_NAME_BYTES:
        raise MathesisError(f"{place}: the name {row.name!r} cannot be a file's name")
    if not row.formal_statement.strip():
        raise MathesisError(f"{place}: malformed problem: formal_statement is empty")
    return row


def _lean_text(row: _Row, import_lines: str | None) -> str:
    text = "\n\n".join([(row.header or "").rstrip(), _with_hole(row.formal_statement)])
    header = parse_header(text)
    imports = header.text if import_lines is None else import_lines
    # Otherwise a misspelt name would become a variable, and the statement another one.
    parts = [imports.strip(), "set_option autoImplicit false", text[header.body_start :].strip()]
    return "\n\n".join(filter(None, parts)) + "\n"


def _with_hole(statement: str) -> str:
    statement = statement.rstrip()
    code = _COMMENT.sub("", statement).rstrip()
    if re.search(r"\bsorry\b", code):
        return statement
    if re.search(r"\bby$", code):
        return statement + "\n  sorry"
    space = "\n  " if "--" in statement else " "
    return statement + space + ("by" if code.endswith(":=") else ":= by") + "\n  sorry"
