"""Where caches live, and how files are read and replaced."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs
from filelock import FileLock, Timeout

from lean_bridge.errors import MathesisError


def cache_directory(*parts: str) -> Path:
    root = os.environ.get("MATHESIS_CACHE") or platformdirs.user_cache_dir("mathesis")
    directory = Path(root, *parts).absolute()
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MathesisError(
            f"cannot use the cache at {root}: {error.strerror}. Set MATHESIS_CACHE to move it."
        ) from error
    return directory


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MathesisError(f"cannot use {path} as a run's folder: {error.strerror}") from error


@contextlib.contextmanager
def exclusive_folder(path: Path) -> Iterator[None]:
    """Makes the folder if need be, and keeps any other run out of it."""
    make_folder(path)
    lock = FileLock(path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise MathesisError(f"another run is using {path}") from error
    except OSError as error:
        raise MathesisError(f"cannot lock {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def read_text(path: Path, max_bytes: int) -> str:
    """The file's exact text: line ends and a byte-order mark are left as they are."""
    try:
        with path.open("rb") as stream:
            data = stream.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise MathesisError(f"{path}: larger than the limit of {max_bytes // 2**20} MiB")
        return data.decode("utf-8")
    except OSError as error:
        raise MathesisError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MathesisError(f"{path}:{line}: not UTF-8; save the file as UTF-8") from error


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as stream:
        stream.write(data)


@contextlib.contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one. A link is followed, and the mode is kept."""
    target = path.resolve()
    draft = target.with_name(f".mathesis-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise MathesisError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if draft.exists():
            draft.unlink()
