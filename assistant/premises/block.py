"""One module's lemmas as arrays, and the bytes that the cache holds them as."""

import io
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lean_bridge.protocol import Premise

PATTERN_WIDTH = 17  # a role, a carrier type and fifteen positions
FORMAT_VERSION = 1

_HEADER = struct.Struct("<IIIII")
_TRAITS = np.dtype([("patterns", "u1"), ("symbols", "<u2"), ("hypotheses", "u1"), ("loose", "?")])


@dataclass(frozen=True)
class Block:
    """`traits` has a row per lemma, which says how many `patterns` and `symbols` are its."""

    names: bytes  # each ends in a NUL
    traits: NDArray[np.void]
    patterns: NDArray[np.uint16]
    symbols: NDArray[np.uint32]

    @classmethod
    def of(cls, premises: Sequence[Premise]) -> "Block":
        traits = [
            (len(p.patterns), len(p.symbols), min(p.hypotheses, 255), p.loose) for p in premises
        ]
        patterns = [pattern for premise in premises for pattern in premise.patterns]
        return cls(
            "".join(premise.name + "\0" for premise in premises).encode(),
            np.array(traits, _TRAITS),
            np.array(patterns, "<u2").reshape(-1, PATTERN_WIDTH),
            np.array([symbol for premise in premises for symbol in premise.symbols], "<u4"),
        )

    def to_bytes(self) -> bytes:
        parts = [self.names, self.traits.tobytes(), self.patterns.tobytes(), self.symbols.tobytes()]
        return _HEADER.pack(FORMAT_VERSION, *map(len, parts)) + b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Block | None":
        """None if the bytes are of another version or cut short."""
        if len(data) < _HEADER.size:
            return None
        version, *sizes = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION or _HEADER.size + sum(sizes) != len(data):
            return None
        names, traits, patterns, symbols = map(io.BytesIO(data[_HEADER.size :]).read, sizes)
        return cls(
            names,
            np.frombuffer(traits, _TRAITS),
            np.frombuffer(patterns, "<u2").reshape(-1, PATTERN_WIDTH),
            np.frombuffer(symbols, "<u4"),
        )
