"""What a frozen model has computed, kept between runs."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory

Vectors = NDArray[np.float32]

_FOLDER = "compose-1"  # with the format's version
_MAX_BYTES = 4 * 2**30  # A file of this size takes no more.
_WAIT_SECONDS = 60.0


class Cache:
    """Flat arrays by text."""

    def __init__(self, name: str) -> None:
        self._path = cache_directory(_FOLDER) / f"{name}.sqlite"

    def find(self, texts: Sequence[str]) -> dict[str, Vectors]:
        query = "SELECT value FROM arrays WHERE key = ?"
        with self._open() as table:
            rows = ((text, table.execute(query, [_key(text)]).fetchone()) for text in texts)
            return {text: np.frombuffer(row[0], "<f4").copy() for text, row in rows if row}

    def keep(self, arrays: Mapping[str, Vectors]) -> None:
        rows = ((_key(text), array.astype("<f4").tobytes()) for text, array in arrays.items())
        with self._open() as table:
            if self._path.stat().st_size < _MAX_BYTES:
                table.executemany("INSERT OR IGNORE INTO arrays VALUES (?, ?)", rows)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with contextlib.closing(sqlite3.connect(self._path, _WAIT_SECONDS)) as table, table:
                table.execute(
                    "CREATE TABLE IF NOT EXISTS arrays (key BLOB PRIMARY KEY, value BLOB)"
                )
                yield table
        except sqlite3.Error as error:
            raise MathesisError(f"cannot use {self._path}: {error}; it may be deleted") from error


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
