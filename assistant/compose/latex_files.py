"""The documents in a folder of LaTeX, without comments and with their `\\input`s in place."""

import os
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path

from assistant.compose.corpus import read_file
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify

_UNREAD = re.compile(
    r"\\[\\%]|(%[^\n]*|\\verb\*?([^\w\s])[^\n]*?\2"
    r"|\\begin\{(verbatim\*?|comment|lstlisting|minted)\}.*?\\end\{\3\})",
    re.S,
)
_INPUT = re.compile(r"\\(?:input|include|subfile)\s*\{([^{}#\\]+)\}")
_MAX_DEPTH, _MAX_PIECES = 30, 100_000


@dataclass
class Document:
    name: str
    pieces: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # of each piece, in the whole text
    origins: list[tuple[Path, int]] = field(default_factory=list)  # each piece's file and line

    def add(self, piece: str, file: Path, line: int) -> None:
        self.starts.append(self.starts[-1] + len(self.pieces[-1]) if self.pieces else 0)
        self.pieces.append(piece)
        self.origins.append((file, line))

    def place(self, offset: int) -> str:
        at = bisect_right(self.starts, offset) - 1
        file, line = self.origins[at]
        below = self.pieces[at].count("\n", 0, offset - self.starts[at])
        return f"{file}:{line + below}"


def documents_in(folder: Path, warn: Notify) -> list[Document]:
    """A document is a file that no other takes in."""
    files = (
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() == ".tex" and file.is_file()
        if not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )
    texts = {Path(os.path.normpath(file)): _read(file) for file in files}
    if not texts:
        raise MathesisError(f"{folder} holds no .tex file")

    def taken(name: str, *bases: Path) -> Path | None:
        paths = (base / (name.strip() + end) for base in (*bases, folder) for end in (".tex", ""))
        return next((p for path in paths if (p := Path(os.path.normpath(path))) in texts), None)

    def expand(document: Document, chain: tuple[Path, ...]) -> None:
        file, text, position, line = chain[-1], texts[chain[-1]], 0, 1
        for command in _INPUT.finditer(text):
            document.add(text[position : command.start()], file, line)
            line += text.count("\n", position, command.end())
            position = command.end()
            if (inner := taken(command[1], chain[0].parent, file.parent)) is None:
                warn(f"{file}:{line}: {command[1]!r} is not a .tex file of this folder")
            elif inner in chain or len(chain) > _MAX_DEPTH or len(document.pieces) > _MAX_PIECES:
                raise MathesisError(f"{file}:{line}: the \\input of {inner} does not end")
            else:
                inputs.add(inner)
                expand(document, (*chain, inner))
        document.add(text[position:], file, line)

    inputs: set[Path] = set()
    documents = {}
    # Main files go first, so that their parts are known as such and are not read on their own.
    for file in sorted(texts, key=lambda file: "\\begin{document}" not in texts[file]):
        if file not in inputs:
            name = Path(os.path.relpath(file, folder)).with_suffix("").as_posix()
            documents[file] = Document(name)
            expand(documents[file], (file,))
    return [documents[file] for file in sorted(documents) if file not in inputs]


def _read(file: Path) -> str:
    text = re.sub(r"\r\n?", "\n", read_file(file))
    return _UNREAD.sub(lambda found: "\n" * found[0].count("\n") if found[1] else found[0], text)
