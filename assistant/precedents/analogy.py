"""If `foo_left` cited `bar_left`, then `foo_right` may want `bar_right`."""

from collections.abc import Set
from difflib import SequenceMatcher
from functools import lru_cache, partial

from assistant.premises.names import parts


class Analogy:
    """Carries the difference between two theorems' names over to the first one's lemmas."""

    def __init__(self, old: str, new: str, known: Set[str]) -> None:
        """`known` has the last parts of the names of relevant constants."""
        self._new, self._known = new.rpartition(".")[2], sorted(known)
        self._found: dict[str, str] = {}
        theirs, ours = _words(old.rpartition(".")[2]), _words(self._new)
        self._lost, self._gained = theirs - ours, ours - theirs

    def __call__(self, name: str) -> str:
        if name not in self._found:
            self._found[name] = ".".join(map(self._analogue, name.split(".")))
        return self._found[name]

    def _analogue(self, part: str) -> str:
        kept = _words(part) - self._lost
        if not self._gained or kept == _words(part):
            return part
        fitting = (other for other in self._known if kept < _words(other) <= kept | self._gained)
        return max(fitting, key=partial(self._closeness, part), default=part)

    def _closeness(self, part: str, other: str) -> float:
        return sum(SequenceMatcher(None, other, name).ratio() for name in (part, self._new))


@lru_cache(2**12)
def _words(name: str) -> frozenset[str]:
    return frozenset(parts(name))
