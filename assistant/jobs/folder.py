"""A job's folder. It survives a kill or a full disk at any moment, and the user's files are safe.

Just before a file takes its name, its SHA-256 is added to a receipt in `.mathesis/`. A file is
replaced or removed only if its content is on its receipt, so one that the user has added or edited
stays. A folder without receipts (from 0.1.0, or copied without its hidden files) gets them when it
is first opened, for the files that the job's `Layout` recognises.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, replacing, write_atomically

FORMAT_VERSION = 1
_RECEIPTS = ".mathesis"


@dataclass(frozen=True)
class Folder:
    """Names are relative to `path`. Workers may write through a copy, each to files of its own."""

    path: Path
    receipts: Path

    @classmethod
    def at(cls, path: Path) -> "Folder":
        """With no lock. A job gets its folder from `Layout.open`."""
        return cls(path, path / _RECEIPTS)

    def within(self, name: str) -> "Folder":
        return Folder(self.path / name, self.receipts)

    def may_write(self, name: str) -> bool:
        """Whether the name is free, or its file is just as this job wrote it."""
        file, receipt = self.path / name, self._receipt(name)
        with errors_named("read", file):
            is_recorded = file.is_file() and receipt.exists()
            return (
                _digest(file) in receipt.read_bytes() if is_recorded else not os.path.lexists(file)
            )

    def require_writable(self, *names: str) -> None:
        """Writing checks this too. Call it first so that no long work ends in a refusal."""
        for name in names:
            if not self.may_write(name):
                cause = "was not written by Mathesis, or was edited since"
                raise MathesisError(f"{self.path / name} {cause}; move it or give another --out")

    def write(self, name: str, data: bytes) -> Path:
        with self.writing(name) as stream:
            stream.write(data)
        return self.path / name

    @contextlib.contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """Readers see the old file or the new one."""
        make_folder((self.path / name).parent)
        make_folder(self.receipts)
        with replacing(self.path / name) as stream:
            yield stream
            stream.flush()
            self.require_writable(name)
            append(self._receipt(name), _digest(Path(stream.name)))

    def remove(self, name: str) -> None:
        """A file of the user's stays."""
        if self.may_write(name):
            (self.path / name).unlink(missing_ok=True)

    def manifest(self, name: str) -> dict[str, Any] | None:
        return read_manifest(self.path / name) if os.path.lexists(self.path / name) else None

    def write_manifest(self, name: str, fields: Mapping[str, Any]) -> None:
        """People do edit manifests, so this replaces any file that reads as one."""
        self.manifest(name)
        text = json.dumps({"version": FORMAT_VERSION, **fields}, indent=2, ensure_ascii=False)
        write_atomically(self.path / name, f"{text}\n".encode())

    def require_same(self, settings: Mapping[str, Any], stored: Mapping[str, Any]) -> None:
        if changed := ", ".join(n for n, value in settings.items() if stored.get(n) != value):
            raise MathesisError(
                f"{self.path} holds a run with other settings ({changed}); give another --out"
            )

    def _receipt(self, name: str) -> Path:
        relative = (self.path / name).relative_to(self.receipts.parent).as_posix()
        return self.receipts / hashlib.sha256(os.fsencode(relative)).hexdigest()[:32]


@dataclass(frozen=True)
class Layout:
    """One kind of job's folder."""

    name: str
    mark: str  # a file or folder that every begun job of this kind has
    files: Mapping[str, Callable[[Path], bool]]  # by glob: how to know them without a receipt
    needs_empty: bool = True  # whether a new job refuses a folder that holds other files

    def require_usable(self, path: Path) -> None:
        is_ours = (path / _RECEIPTS / self.name).exists() or any(self._recognised(path))
        if self.needs_empty and not is_ours and _has_files(path):
            raise MathesisError(f"{path} holds something else; give another --out")

    @contextlib.contextmanager
    def open(self, path: Path) -> Iterator[Folder]:
        """Makes the folder if need be, and keeps any other job out of it."""
        self.require_usable(path)
        folder, lock = Folder.at(path), FileLock(path / ".mathesis.lock")
        make_folder(folder.receipts)
        with errors_named("lock", path):
            try:
                held = lock.acquire(timeout=0)
            except Timeout as error:
                raise MathesisError(f"another run is using {path}") from error
        with held:
            if not (folder.receipts / self.name).exists():
                for file in self._recognised(path):
                    append(folder._receipt(str(file.relative_to(path))), _digest(file))
                append(folder.receipts / self.name, b"")
            for directory in {Path(pattern).parent for pattern in self.files}:
                for draft in path.glob(str(directory / ".mathesis-*.tmp")):  # left by a kill
                    draft.unlink()
            yield folder

    def _recognised(self, path: Path) -> Iterator[Path]:
        for pattern, is_ours in self.files.items() if (path / self.mark).exists() else ():
            for file in path.glob(pattern):
                with errors_named("read", file):
                    if file.is_file() and is_ours(file):
                        yield file


def starts_with(pattern: bytes) -> Callable[[Path], bool]:
    """Recognises a file by a regular expression on its first few kilobytes."""

    def matches(file: Path) -> bool:
        with file.open("rb") as stream:
            return re.match(pattern, stream.read(4096), re.DOTALL) is not None

    return matches


def _has_files(path: Path) -> bool:
    """Hidden ones do not count."""
    entries = (e for e in path.iterdir() if e.name[0] != ".") if path.is_dir() else ()
    return any(not entry.is_dir() or _has_files(entry) for entry in entries)


def read_manifest(file: Path) -> dict[str, Any]:
    try:
        fields = dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise MathesisError(f"{file.parent} has no readable {file.name}") from error
    if fields.get("version") != FORMAT_VERSION:
        raise MathesisError(f"{file} is in a format that this release does not know")
    return fields


def append(file: Path, data: bytes) -> None:
    with errors_named("write", file), file.open("ab") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest().encode() + b"\n"


@contextlib.contextmanager
def errors_named(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MathesisError(f"cannot {verb} {path}: {error.strerror}") from error
