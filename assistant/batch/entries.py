"""Problems as people have them: a table, a Lean file of theorems, or a folder of Lean files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from assistant.batch.records import Place, read_records
from assistant.lean_text import Command, commands, has_hole, split_proof
from lean_bridge.errors import MathesisError
from lean_bridge.source import Source

NAME_FIELDS = AliasChoices(
    "name", "problem_name", "theorem_name", "full_name", "problem_id", "task_id", "id"
)
_STATEMENT_FIELDS = AliasChoices(
    "formal_statement", "lean4_statement", "lean_statement", "formal_theorem", "lean4_code",
    "formal", "theorem", "statement", "code",
)  # fmt: skip


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(validation_alias=NAME_FIELDS)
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


class _Splits:
    """Tells which entries are wanted, and remembers what there was to choose from."""

    def __init__(self, wanted: str | None) -> None:
        self._wanted = wanted
        self.seen: set[str] = set()

    def admit(self, split: object) -> bool:
        if split:
            self.seen.add(str(split))
        return self._wanted is None or self._wanted.casefold() == str(split).casefold()


def read_entries(path: Path, split: str | None) -> list[Entry]:
    splits, is_lean = _Splits(split), path.suffix.lower() == ".lean"
    read = _folder if path.is_dir() else _lean_file if is_lean else _table
    if entries := list(read(path, splits)):
        return entries
    if split is None:
        raise MathesisError(f"{path} has no problems in it")
    offered = ", ".join(sorted(splits.seen)) or "none"
    raise MathesisError(f"{path} has no problems in the split {split!r}; its splits: {offered}")


def lean_files(folder: Path) -> list[Path]:
    found = (file.relative_to(folder) for file in folder.rglob("*.[lL][eE][aA][nN]"))
    visible = (file for file in found if not any(part[0] == "." for part in file.parts))
    return sorted(folder / file for file in visible if file.name != "lakefile.lean")


def _table(path: Path, splits: _Splits) -> Iterator[Entry]:
    for place, row in read_records(path, _Row, "problem"):
        if splits.admit(row.split):
            yield Entry(place, row.name, row.header or "", row.statement, str(row.category or ""))


def _lean_file(path: Path, splits: _Splits) -> Iterator[Entry]:
    header = ""
    for command in commands(Source.read(path).text) if splits.admit(path.stem) else ():
        if command.name is None:
            header += command.text
        else:
            name = command.name or f"example_{command.line}"
            yield _theorem(Place.line(path, command.line), name, header, command)


def _folder(path: Path, splits: _Splits) -> Iterator[Entry]:
    """A file's last theorem is its problem. One with none, such as a list of imports, is left."""
    for file in lean_files(path):
        if splits.admit(file.absolute().parent.name):
            above = commands(Source.read(file).text)
            while above and above[-1].name is None:
                above.pop()
            if above:
                header = "".join(command.text for command in above[:-1])
                yield _theorem(Place(str(file), f"that of {file}"), file.stem, header, above[-1])


def _theorem(place: Place, name: str, header: str, command: Command) -> Entry:
    statement, proof = split_proof(command.text)
    if proof.split() in ([], [":="], [":=", "by"]) or has_hole(proof):
        return Entry(place, name, header, command.text.lstrip("\n"))
    return Entry(place, name, header, statement.lstrip("\n"), had_proof=True)
