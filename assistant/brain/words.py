"""Names as rows of the embedding table. They are hashed, so the weights hold no vocabulary."""

import re
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

from lean_bridge.projects.modules import user_name

WORDS = 2**15  # Row 0 is padding.
FIRST_LEMMA_WORD = WORDS // 2  # Lemmas' names are many and rare, and would crowd out the rest.

_BOUNDARY = re.compile(r"[._'!?]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def word(text: str) -> int:
    return 1 + _hash(text) % (FIRST_LEMMA_WORD - 1)


def lemma_word(name: str) -> int:
    return FIRST_LEMMA_WORD + _hash(user_name(name)) % (WORDS - FIRST_LEMMA_WORD)


@lru_cache(2**15)
def parts(name: str) -> tuple[str, ...]:
    """`List.mapIdx_cons` gives `cons`, `idx`, `map`, `list`: the most telling first."""
    pieces = _BOUNDARY.split(user_name(name))
    return tuple(dict.fromkeys(piece.lower() for piece in reversed(pieces) if piece))


def words(role: str, texts: Iterable[str], width: int) -> tuple[int, ...]:
    """Cut or padded to `width`."""
    found = [word(f"{role} {text}") for text in texts][:width]
    return (*found, *[0] * (width - len(found)))
