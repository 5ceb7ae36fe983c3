"""The formal side: the declarations table of an export."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from assistant.datasets.splits import HELD_OUT
from assistant.training.sources import open_dataset
from lean_bridge.errors import MathesisError

_COLUMNS = ["name", "kind", "private", "written", "statement", "docstring", "dependencies"]
_BETWEEN_WORDS = re.compile(r"[._]|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True, slots=True)
class Declaration:
    name: str
    module: str
    statement: str
    docstring: str
    dependencies: tuple[str, ...]

    @property
    def text(self) -> str:
        """Words come first: they are what an informal statement shares, and the end may be cut."""
        signature = re.sub(rf"^{re.escape(self.name)}(\.\{{[^}}]*\}})?", "", self.statement)
        words = _BETWEEN_WORDS.sub(" ", self.name)
        return " ".join(f"{words}. {self.docstring} {signature}".split())


Library = dict[str, Declaration]


def read_library(path: Path) -> Library:
    """Without held-out modules, private names, and definitions that were made on the side."""
    folder, library = open_dataset(path), {}
    for module, record in folder.records().items():
        if record.split == HELD_OUT:
            continue
        try:
            rows = list(folder.read("declarations", record, _COLUMNS))
        except (OSError, pa.ArrowException) as error:
            raise MathesisError(f"{path}: the shard of {module} is damaged: {error}") from error
        for row in rows:
            if not row["private"] and (row["written"] or row["kind"] == "theorem"):
                texts = row["statement"] or "", row["docstring"] or ""
                uses = tuple(row["dependencies"] or ())
                library[row["name"]] = Declaration(row["name"], module, *texts, uses)
    if not library:
        raise MathesisError(f"{path} holds no declaration outside its held-out modules")
    return library
