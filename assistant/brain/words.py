"""Names as rows of the embedding table. They are hashed, so the weights hold no vocabulary."""

from collections.abc import Iterable
from zlib import crc32

from lean_bridge.projects.modules import user_name

WORDS = 2**15  # Row 0 is padding.
FIRST_LEMMA_WORD = WORDS // 2  # Lemmas' names are many and rare, and would crowd out the rest.


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def word(text: str) -> int:
    return 1 + _hash(text) % (FIRST_LEMMA_WORD - 1)


def lemma_word(name: str) -> int:
    return FIRST_LEMMA_WORD + _hash(user_name(name)) % (WORDS - FIRST_LEMMA_WORD)


def words(role: str, texts: Iterable[str], width: int) -> tuple[int, ...]:
    """Cut or padded to `width`."""
    found = [word(f"{role} {text}") for text in texts][:width]
    return (*found, *[0] * (width - len(found)))
