"""Problems as people have them: a table, a Lean file of theorems, or a folder of Lean files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from assistant.batch.records import Place, read_records
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify
from lean_bridge.text.commands import Command, commands, split_proof
from lean_bridge.text.lexer import has_hole, masked, mentions
from lean_bridge.text.source import Source

_NAME_FIELDS = AliasChoices(
    "name", "problem_name", "theorem_name", "full_name", "problem_id", "task_id", "id"
)
_STATEMENT_FIELDS = AliasChoices(
    "formal_statement", "lean4_statement", "lean_statement", "formal_theorem", "lean4_code",
    "formal", "theorem", "statement", "code",
)  # fmt: skip
_THEOREM_KEYWORD = re.compile(r"(?<![\w.'«])(?:theorem|lemma)\s")


class NamedRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(validation_alias=_NAME_FIELDS)


class _Row(NamedRow):
    statement: str = Field(validation_alias=_STATEMENT_FIELDS)
    header: str | None = Field(None, validation_alias=AliasChoices("header", "src_header"))
    split: Any = None
    category: Any = None


@dataclass(frozen=True)
class Entry:
    place: Place
    name: str
    header: str
    statement: str
    category: str = ""
    had_proof: bool = False


_IsWanted = Callable[[object], bool]  # asked of a split, before its problems are read


def read_entries(path: Path, split: str | None, notify: Notify) -> list[Entry]:
    seen: set[str] = set()

    def is_wanted(own: object) -> bool:
        seen.add(str(own or ""))
        return split is None or split.casefold() == str(own).casefold()

    read = _folder if path.is_dir() else _lean_file if path.suffix.lower() == ".lean" else _table
    if entries := list(read(path, is_wanted, notify)):
        return entries
    if split is None:
        raise MathesisError(f"{path} has no problems in it")
    offered = ", ".join(sorted(seen - {""})) or "none"
    raise MathesisError(f"{path} has no problems in the split {split!r}; its splits: {offered}")


def lean_files(folder: Path) -> list[Path]:
    found = (file.relative_to(folder) for file in folder.rglob("*.[lL][eE][aA][nN]"))
    visible = (file for file in found if not any(part[0] == "." for part in file.parts))
    return sorted(folder / file for file in visible if file.name != "lakefile.lean")


def _table(path: Path, is_wanted: _IsWanted, _: Notify) -> Iterator[Entry]:
    for place, row in read_records(path, _Row, "problem"):
        if is_wanted(row.split):
            *above, last = commands(row.statement)
            stated = last.text if last.name is None else _without_proof(last.text)
            text = "".join(command.text for command in above) + stated
            header, category = row.header or "", str(row.category or "")
            yield Entry(place, row.name, header, text, category, text != row.statement)


def _lean_file(path: Path, is_wanted: _IsWanted, notify: Notify) -> Iterator[Entry]:
    context: list[str] = []
    theorems: list[str] = []
    unfinished: dict[str, str] = {}  # Each goes only to the problems that name it.
    for command in commands(Source.read(path).text) if is_wanted(path.stem) else ():
        code, place = masked(command.text).strip(), Place.line(path, command.line)
        if code.startswith("#exit"):
            break
        if len(_THEOREM_KEYWORD.findall(code)) > (command.name is not None) and "`(" not in code:
            raise MathesisError(f"{place.prefix}: start each theorem on a line of its own")
        if command.name is not None:
            theorems.append(name := command.name or f"example_{command.line}")
            yield _theorem(place, name, _header(context, unfinished, command), command)
        elif not (code[:1] == "#" or _is_about(code, theorems)):
            context.append(command.text)
            if has_hole(code):
                unfinished[command.text] = (
                    command.declared[0][1] if command.declared else "instance"
                )
                notify(f"{place.prefix} has a sorry but is no theorem; only what names it sees it")


def _is_about(code: str, theorems: list[str]) -> bool:
    return code.startswith(("attribute", "alias")) and any(mentions(code, t) for t in theorems)


def _header(context: list[str], unfinished: dict[str, str], theorem: Command) -> str:
    kept = [theorem.text]
    for text in reversed(context):
        if text not in unfinished or any(mentions(later, unfinished[text]) for later in kept):
            kept.append(text)
    return "".join(kept[:0:-1])


def _folder(path: Path, is_wanted: _IsWanted, notify: Notify) -> Iterator[Entry]:
    """A file's last theorem is its problem."""
    for file in lean_files(path):
        if is_wanted(file.absolute().parent.name):
            above = commands(Source.read(file).text)
            while above and above[-1].name is None:
                above.pop()
            if above:
                header = "".join(command.text for command in above[:-1])
                yield _theorem(Place(str(file), f"that of {file}"), file.stem, header, above[-1])
            else:
                notify(f"{file} has no theorem, and is left out")


def _theorem(place: Place, name: str, header: str, command: Command) -> Entry:
    stated = _without_proof(command.text)
    return Entry(place, name, header, stated.lstrip("\n"), had_proof=stated != command.text)


def _without_proof(theorem: str) -> str:
    """A proof with holes in it stays."""
    statement, proof = split_proof(theorem)
    is_open = re.fullmatch(r"(:=\s*(by)?)?\s*", masked(proof)) or has_hole(proof)
    return theorem if is_open else statement
