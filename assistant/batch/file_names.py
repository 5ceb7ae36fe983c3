"""The name of a problem's file: its own where every system allows that, or one made from it."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

_FIT = re.compile(r"\w[\w.'!-]*")
_RESERVED = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?:\..*)?|lakefile", re.IGNORECASE)
_MAX_BYTES = 200
_READABLE_CHARACTERS = 40


def file_stems(names: Collection[str]) -> dict[str, str]:
    """No two are the same, even to a file system that ignores case."""
    uses = Counter(map(_folded, [*names, *map(derived_stem, names)]))
    return {
        name: name if _is_fit(name) and uses[_folded(name)] == 1 else derived_stem(name)
        for name in names
    }


def derived_stem(name: str) -> str:
    """It depends on no other problem, so any part of the set finds the same file."""
    readable = "_".join(re.findall(r"\w+", name))[:_READABLE_CHARACTERS] or "problem"
    return f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def names_by_stem(stems: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """A derived stem may have a copy's number after it. One that is nobody's stays as it is."""
    owners = {_folded(derived_stem(name)): name for name in names}
    return {
        stem: stem if stem in names else owners.get(_folded(re.sub(r"-\d{1,4}$", "", stem)), stem)
        for stem in stems
    }


def _is_fit(name: str) -> bool:
    is_short = len(name.encode()) <= _MAX_BYTES
    return is_short and bool(_FIT.fullmatch(name)) and not _RESERVED.fullmatch(name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name.upper().casefold())
