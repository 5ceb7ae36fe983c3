"""A run's folder, which only runs of its own kind may use, one at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from safetensors import SafetensorError, safe_open

from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder, make_folder

_OWN_METADATA = ("size", "mathesis_checkpoint")  # of a shard of examples, and of a checkpoint


@contextlib.contextmanager
def claimed(folder: Path, mark: str) -> Iterator[None]:
    """`mark` names the folder within that tells this kind of run."""
    require_usable(folder, mark)
    make_folder(folder / f".{mark.lstrip('.')}")
    with exclusive_folder(folder):
        make_folder(folder / mark)
        yield


def require_usable(folder: Path, mark: str) -> None:
    """People have folders named `examples` too, so without a hidden mark we look for our files."""
    if (folder / f".{mark.lstrip('.')}").is_dir() or not folder.is_dir():
        return
    visible = [entry for entry in folder.iterdir() if entry.name[0] != "."]
    is_begun = (folder / mark).is_dir() and (
        not any(map(_has_content, visible)) or _has_own_files(folder, mark)
    )
    if visible and not is_begun:
        raise MathesisError(f"{folder} holds something else; give another --out")


def _has_content(entry: Path) -> bool:
    return not entry.is_dir() or any(inner.name[0] != "." for inner in entry.iterdir())


def _has_own_files(folder: Path, mark: str) -> bool:
    """`train expert` searches before it has any shard, and a first stage precedes the second."""
    if (folder / "searches.json").is_file() and (folder / "experience").is_dir():
        return True
    files = [*(folder / mark).glob("*.safetensors"), *folder.glob("stage-1/*.safetensors")]
    return any(map(_is_own, [*files, folder / "checkpoint.safetensors"]))


def _is_own(file: Path) -> bool:
    try:
        with safe_open(file, "numpy") as stored:
            return list(stored.metadata() or ()) in ([key] for key in _OWN_METADATA)
    except (SafetensorError, OSError):
        return False
