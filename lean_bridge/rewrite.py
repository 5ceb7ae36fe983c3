"""Changes the content of a user's file, and nothing else about it.

Renaming a finished copy over the file is atomic, so that is done wherever the copy can pass for the
file. It cannot if the file has another owner or a second hard link. Such a file is overwritten in
place, with its old content kept in the cache until the new is on the disk.
"""

import contextlib
import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory

# A folder that takes no new file, or a file that is mounted by itself
_CANNOT_RENAME = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


def rewrite(path: Path, old: bytes, new: bytes) -> None:
    """Raises `MathesisError` if the file no longer holds `old`, or cannot take `new`."""
    target = path.resolve()
    try:
        if target.read_bytes() != old:
            raise MathesisError(f"{path} changed while it was being proved; it was not written")
        if not os.access(target, os.W_OK):
            raise MathesisError(f"{path} is read-only; it was not written")
        if not _replace(target, new):
            _overwrite(target, old, new)
    except OSError as error:
        raise MathesisError(f"{path}: {error.strerror}; it was not written") from error


def _replace(target: Path, new: bytes) -> bool:
    status = target.stat()
    if status.st_nlink > 1:
        return False
    try:
        with _saved(new, target.parent, ".mathesis-", ".tmp") as copy:
            made = copy.stat()
            if (made.st_uid, made.st_gid) != (status.st_uid, status.st_gid):
                return False
            shutil.copystat(target, copy)  # the mode, and Linux's access lists
            os.utime(copy)
            copy.replace(target)
    except OSError as error:
        if error.errno in _CANNOT_RENAME:
            return False
        raise
    return True


def _overwrite(target: Path, old: bytes, new: bytes) -> None:
    with _saved(old, cache_directory("backups"), f"{target.stem[:40]}-", ".lean") as backup:
        try:
            # The file grows first, so a full disk is met before any of the old text is gone.
            _write_from(len(old), target, old + new[len(old) :])
            _write_from(0, target, new)
        except BaseException:
            try:
                if target.read_bytes() != old:
                    _write_from(0, target, old)
            except OSError as error:
                kept = backup.replace(backup.with_suffix(".kept.lean"))
                raise MathesisError(
                    f"{target}: {error.strerror}; it may be damaged, and its old text is in {kept}"
                ) from error
            raise


def _write_from(start: int, path: Path, content: bytes) -> None:
    """Makes `content` the whole of a file that has its first `start` bytes already."""
    with path.open("r+b") as stream:
        stream.seek(start)
        stream.write(content[start:])
        stream.truncate()
        os.fsync(stream.fileno())


@contextlib.contextmanager
def _saved(content: bytes, folder: Path, prefix: str, suffix: str) -> Iterator[Path]:
    """A new file that only its owner can read. It is deleted unless it was renamed."""
    descriptor, name = tempfile.mkstemp(suffix, prefix, folder)
    os.close(descriptor)
    try:
        _write_from(0, Path(name), content)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
