"""A run's folder, which only runs of its own kind may use, one at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder, make_folder


@contextlib.contextmanager
def claimed(folder: Path, mark: str) -> Iterator[None]:
    """`mark` names the folder within that tells this kind of run."""
    if not (folder / mark).is_dir():
        if folder.is_dir() and any(entry.name[0] != "." for entry in folder.iterdir()):
            raise MathesisError(f"{folder} holds something else; give another --out")
        make_folder(folder / mark)
    with exclusive_folder(folder):
        yield
