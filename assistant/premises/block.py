"""One module's lemmas as arrays, and the bytes that the cache holds them as."""

import io
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from assistant.premises.names import name_hash, namespace_hash, word_hashes
from lean_bridge.projects.modules import user_name
from lean_bridge.protocol import Premise

PATTERN_WIDTH = 17  # a role, a carrier type and fifteen positions
FORMAT_VERSION = 2
BAGS = ("symbols", "pairs", "words", "cited")  # A lemma has any number of hashes of each kind.

_HEADER = struct.Struct(f"<{4 + len(BAGS)}I")
_TRAITS = np.dtype(
    [
        *((count, "<u2") for count in ("patterns", *BAGS, "hypotheses")),
        *((number, "<u4") for number in ("name", "namespace", "line")),
        ("loose", "?"),
    ]
)


@dataclass(frozen=True)
class Block:
    """`traits` has a row per lemma, which says how much of `patterns` and of each bag is its."""

    names: bytes  # each ends in a NUL
    traits: NDArray[np.void]
    patterns: NDArray[np.uint16]
    bags: tuple[NDArray[np.uint32], ...]

    @classmethod
    def of(
        cls, premises: Sequence[Premise], citations: Mapping[str, Sequence[str]] | None = None
    ) -> "Block":
        traits, bags = [], []
        for p in premises:
            own = name_hash(p.name)
            cited = set(map(name_hash, (citations or {}).get(user_name(p.name), ()))) - {own}
            bags.append((p.symbols, p.pairs, word_hashes(p.name), sorted(cited)))
            counts = (len(p.patterns), *map(len, bags[-1]), p.hypotheses)
            traits.append((*counts, own, namespace_hash(p.name), p.line, p.loose))
        patterns = [pattern for premise in premises for pattern in premise.patterns]
        return cls(
            "".join(premise.name + "\0" for premise in premises).encode(),
            np.array(traits, _TRAITS),
            np.array(patterns, "<u2").reshape(-1, PATTERN_WIDTH),
            tuple(np.fromiter(chain(*(row[at] for row in bags)), "<u4") for at in range(len(BAGS))),
        )

    def to_bytes(self) -> bytes:
        parts = [self.names, *(a.tobytes() for a in (self.traits, self.patterns, *self.bags))]
        return _HEADER.pack(FORMAT_VERSION, *map(len, parts)) + b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Block | None":
        """None if the bytes are of another version or cut short."""
        if len(data) < _HEADER.size:
            return None
        version, *sizes = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION or _HEADER.size + sum(sizes) != len(data):
            return None
        names, traits, patterns, *bags = map(io.BytesIO(data[_HEADER.size :]).read, sizes)
        return cls(
            names,
            np.frombuffer(traits, _TRAITS),
            np.frombuffer(patterns, "<u2").reshape(-1, PATTERN_WIDTH),
            tuple(np.frombuffer(bag, "<u4") for bag in bags),
        )
