"""A constant's name as a hash, and as the words that it is made of."""

import re
from functools import lru_cache
from zlib import crc32

from lean_bridge.projects.modules import user_name

_BOUNDARY = re.compile(r"[._'!?]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def name_hash(name: str) -> int:
    return crc32(user_name(name).encode(errors="replace"))


@lru_cache(2**15)
def parts(name: str) -> tuple[str, ...]:
    """`List.mapIdx_cons` gives `cons`, `idx`, `map`, `list`: the most telling first."""
    pieces = _BOUNDARY.split(user_name(name))
    return tuple(dict.fromkeys(piece.lower() for piece in reversed(pieces) if piece))


def word_hashes(name: str) -> list[int]:
    return [crc32(part.encode(errors="replace")) for part in parts(name)]


def namespace_hash(name: str) -> int:
    return name_hash(user_name(name).rpartition(".")[0])
