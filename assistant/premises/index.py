"""Some modules' lemmas, with an inverted index on their symbols, their words and what they cite."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assistant.premises.block import BAGS, Block
from assistant.premises.origin import is_own
from assistant.premises.patterns import Indices, PatternTable

Hashes = NDArray[np.uint32]
Scores = NDArray[np.float32]

_COMMON_SHARE = 0.05  # A hash that more lemmas than this have says nothing.
_RECENT_MODULES = 8


class Postings:
    """Which lemmas have each hash. A hash weighs more the rarer it is in `library`."""

    def __init__(self, hashes: Hashes, counts: Indices, library: "Postings | None") -> None:
        self._count, self._library = len(counts), library or self
        owners = np.repeat(np.arange(len(counts), dtype=np.uint64), counts)
        packed = np.sort(hashes.astype(np.uint64) << 32 | owners)  # quicker than `argsort`
        self._hashes, self._owners = (packed >> 32).astype(np.uint32), packed.astype(np.int32)
        starts = np.flatnonzero(np.diff(self._hashes.astype(np.int64), prepend=-1))
        sizes = np.diff(starts, append=len(hashes))
        self.totals = self._sums(self._owners, np.repeat(self.rarity(self._hashes[starts]), sizes))

    def rarity(self, hashes: Hashes) -> Scores:
        starts, stops = self._library._spans(hashes)
        share = (stops - starts + 1) / (self._library._count + 1000)
        return np.maximum(0, np.log(_COMMON_SHARE / share)).astype(np.float32)

    def shared(self, hashes: Hashes) -> Scores:
        """For each lemma, the weight of those hashes that it has."""
        found = np.zeros(self._count, np.float32)
        for start, stop, rarity in zip(*self._spans(hashes), self.rarity(hashes), strict=True):
            if rarity and start < stop:
                found[self._owners[start:stop]] += rarity
        return found

    def _spans(self, hashes: Hashes) -> tuple[Indices, Indices]:
        return self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, "right")

    def _sums(self, owners: NDArray[np.int32], weights: Scores) -> Scores:
        return np.bincount(owners, weights, minlength=self._count).astype(np.float32)


class Tally:
    """A sum of weights for each hash."""

    def __init__(self, hashes: Hashes, *weights: NDArray[np.floating]) -> None:
        self.hashes, groups = np.unique(hashes, return_inverse=True)
        sums = [np.bincount(groups, column, minlength=len(self.hashes) + 1) for column in weights]
        self.sums = np.array(sums, np.float32)  # The last column, of zeros, is for all others.

    def __getitem__(self, hashes: Hashes) -> Scores:
        found: Scores = self.sums[:, positions(self.hashes, hashes)]
        return found


def positions(ordered: NDArray[np.integer], wanted: NDArray[np.integer]) -> Indices:
    """Where each is, or the length of `ordered` for one that is absent."""
    if not len(ordered):
        return np.zeros(len(wanted), np.intp)
    at = ordered.searchsorted(wanted)
    return np.where(ordered.take(at, mode="clip") == wanted, at, len(ordered))


class PremiseIndex:
    def __init__(
        self, modules: Sequence[tuple[str, Block]], library: "PremiseIndex | None" = None
    ) -> None:
        """A small index takes rarity from its `library`."""
        self._modules = [name for name, _ in modules]
        blocks = [*(block for _, block in modules), Block.of([])]
        self._names: list[bytes] = b"".join(block.names for block in blocks).split(b"\0")[:-1]
        self.traits = traits = _joined([block.traits for block in blocks])
        owners = np.repeat(np.arange(len(self)), traits["patterns"])
        self.patterns = PatternTable(np.concatenate([b.patterns for b in blocks]), owners)
        *bags, self._cited = map(np.concatenate, zip(*(b.bags for b in blocks), strict=True))
        known = {} if library is None else library.postings
        self.postings: dict[str, Postings] = {
            kind: Postings(bag, traits[kind].astype(np.intp), known.get(kind))
            for kind, bag in zip(BAGS, bags, strict=False)
        }
        self.size = self.postings["symbols"].totals + self.postings["pairs"].totals
        self._cited_ends = np.cumsum(traits["cited"], dtype=np.intp)
        self._by_hash = np.argsort(traits["name"])
        self._hashes = traits["name"][self._by_hash]

        sizes = [len(block.traits) for _, block in modules]
        self._module_of = np.repeat(np.arange(len(modules)), sizes)
        self.is_own = np.repeat(np.array(list(map(is_own, self._modules)), bool), sizes)
        self.is_std = np.repeat(
            np.array([m.startswith("Std.") for m in self._modules], bool), sizes
        )
        self.recency = 1 / (1 + (len(modules) - 1 - self._module_of) / _RECENT_MODULES)
        near = np.repeat(np.maximum(self.is_own, self.recency), traits["cited"]).astype(np.float32)
        self.popularity = Tally(self._cited, np.ones_like(near), near)[traits["name"]]
        self.favourites = np.concatenate([best(row, 150) for row in self.popularity])

    def __len__(self) -> int:
        return len(self._names)

    def name(self, lemma: int) -> str:
        return self._names[lemma].decode()

    def module(self, lemma: int) -> str:
        return self._modules[int(self._module_of[lemma])]

    def cited_by(self, lemma: int) -> Hashes:
        stop = self._cited_ends[lemma]
        cited: Hashes = self._cited[stop - int(self.traits["cited"][lemma]) : stop]
        return cited

    def find(self, hashes: Hashes) -> Indices:
        """Those of the names that are lemmas here."""
        at = positions(self._hashes, hashes)
        return self._by_hash[at[at < len(self)]]


def _joined(tables: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    """`np.concatenate` would compare the fields of every table, which is most of its time."""
    return np.frombuffer(b"".join(table.tobytes() for table in tables), tables[0].dtype)


def best(scores: Scores, count: int) -> Indices:
    """Where the highest scores above zero are, in no order."""
    above = np.flatnonzero(scores > 0)
    return above if len(above) <= count else above[np.argpartition(scores[above], -count)[-count:]]
