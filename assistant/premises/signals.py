"""The signs that a proof will cite a lemma. `ranking.py` fuses them.

A lemma is a candidate if it fits the goal's patterns, if its statement or its name is like the
goal's, if theorems like the goal cite it, if the file above has or cites it, or if it is popular.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from assistant.premises.index import Hashes, PremiseIndex, Scores, Tally, best, positions
from assistant.premises.names import name_hash, namespace_hash, word_hashes
from assistant.premises.patterns import FITTING_USES, Indices
from lean_bridge.protocol import Citing, GoalPatterns

SIGNALS = (
    *(f"fits {use.name.lower()}" for use in FITTING_USES),
    *("fit", "shared symbols", "missing symbols", "shared pairs", "missing pairs"),
    *("likeness", "likeness to best", "shared words", "missing words", "share of the name"),
    *("words in the goal", "same namespace", "votes", "close votes", "votes by name"),
    *("cited above", "cited lately", "cited last", "in the file", "age", "own", "recency"),
    *("popularity", "popularity nearby", "hypotheses", "loose", "size", "cites", "equation"),
    *("best likeness", "length of the name", "length of the file"),
)
NEIGHBOURS = 96

_SHARED_WEIGHT, _MISSING_WEIGHT, _OWN_BONUS, _FILE_BONUS = 0.4, 0.6, 2.0, 4.0
_NAME_WEIGHT = 0.35  # in the likeness of two theorems, beside that of their statements
_PER_FIT, _PER_SIGNAL = 80, 160


def _hashes(numbers: Sequence[int]) -> Hashes:
    return np.array(numbers, np.uint32)


class Comparison:
    """One goal beside all the lemmas of one index."""

    def __init__(self, index: PremiseIndex, goal: GoalPatterns, is_file: bool) -> None:
        self.index, self.is_file, self._goal = index, is_file, goal
        self.fits = index.patterns.fits(goal)
        name = _hashes(word_hashes(goal.declaration) if goal.declaration != "_example" else [])
        bags = {"symbols": _hashes(goal.symbols), "pairs": _hashes(goal.pairs), "words": name}
        self._shared = {kind: index.postings[kind].shared(bag) for kind, bag in bags.items()}
        self._totals = {kind: index.postings[kind].rarity(bag).sum() for kind, bag in bags.items()}
        size = self._totals["symbols"] + self._totals["pairs"]
        shared = self._shared["symbols"] + self._shared["pairs"]
        # `Std` repeats each lemma for dozens of containers, which would crowd out all others.
        spoken = [hash_ for c in goal.constants for hash_ in (name_hash(c), namespace_hash(c))]
        self._is_apt = ~index.is_std
        self._is_apt[index.is_std] = np.isin(index.traits["namespace"][index.is_std], spoken)
        self._alike = best(shared * self._is_apt, 20 * _PER_SIGNAL)
        self._likeness = shared / np.sqrt((index.size + 1) * (size + 1))
        self._named = best(self._shared["words"] * self._is_apt, 4 * _PER_SIGNAL)

    def fit(self, lemmas: Indices) -> Scores:
        """A lemma gains by each rare symbol that it shares with the goal, and loses by others."""
        shared = self._shared["symbols"][lemmas]
        missing = self.index.postings["symbols"].totals[lemmas] - shared
        bonus = _FILE_BONUS if self.is_file else _OWN_BONUS * self.index.is_own[lemmas]
        found: Scores = _SHARED_WEIGHT * shared - _MISSING_WEIGHT * missing + bonus
        return found

    def name_likeness(self, lemmas: Indices) -> Scores:
        sizes = (self.index.postings["words"].totals[lemmas] + 1) * (self._totals["words"] + 1)
        found: Scores = self._shared["words"][lemmas] / np.sqrt(sizes)
        return found

    def likeness(self, lemmas: Indices) -> Scores:
        found: Scores = self._likeness[lemmas] + _NAME_WEIGHT * self.name_likeness(lemmas)
        return found

    def nearest(self, count: int, with_proofs: bool = False) -> Indices:
        lemmas = np.union1d(self._alike, self._named)
        if with_proofs:
            lemmas = lemmas[self.index.traits["cited"][lemmas] > 0]
        return lemmas[best(self.likeness(lemmas), count)]

    def candidates(self, cited: Hashes) -> Indices:
        index = self.index
        found = [self.nearest(2 * _PER_SIGNAL), index.find(cited)]
        found.append(index.favourites[self._is_apt[index.favourites]])
        found.append(self._alike[best(self.fit(self._alike) + 100, _PER_SIGNAL)])
        found.append(self._named[best(self.name_likeness(self._named), _PER_SIGNAL // 2)])
        for lemmas, specificity, _ in self.fits.values():
            fame = np.log1p(index.popularity[0, lemmas])
            scores = (self.fit(lemmas) + specificity + fame + 100) * self._is_apt[lemmas]
            found.append(lemmas[best(scores, _PER_FIT)])
        if self.is_file:
            found.append(best(index.traits["line"].astype(np.float32) + 1, _PER_SIGNAL))
        return np.unique(np.concatenate(found))

    def signals(self, lemmas: Indices, votes: Tally, above: "History", top: float) -> Scores:
        """A row for each lemma, with a column for each of `SIGNALS`."""
        index, goal, traits = self.index, self._goal, self.index.traits[lemmas]
        columns: list[ArrayLike] = []
        for use in FITTING_USES:
            fits = self.fits.get(use)
            at = positions(fits.lemmas, lemmas) if fits else 0
            columns.append(np.sqrt(np.append(fits.specificity, 0)[at]) if fits else 0)
        columns.append(self.fit(lemmas).clip(-20, 20))
        for kind in ("symbols", "pairs"):
            columns += self._overlap(kind, lemmas)
        columns += (self._likeness[lemmas], self.likeness(lemmas) / (top + 0.01))
        columns += self._overlap("words", lemmas)
        words = index.postings["words"]
        spoken = _hashes(list({word for name in goal.constants for word in word_hashes(name)}))
        columns += (
            self._shared["words"][lemmas] / (self._totals["words"] + 1),
            words.shared(spoken)[lemmas] / (words.totals[lemmas] + 1),
            traits["namespace"] == namespace_hash(goal.declaration),
            *np.log1p(20 * votes[traits["name"]]),
            *np.log1p(3 * above.tally[traits["name"]]),
            self.is_file,
            np.log1p(above.ages(traits["line"])) if self.is_file else 0,
            index.is_own[lemmas],
            index.recency[lemmas] * (not self.is_file),
            *np.log1p(index.popularity[:, lemmas]),
            np.minimum(traits["hypotheses"], 4),
            traits["loose"],
            np.log1p(traits["pairs"]),
            np.log1p(traits["cited"]),
            traits["patterns"] >= 3,
            top,
            np.log1p(self._totals["words"]),
            np.log1p(above.length),
        )
        table = np.empty((len(SIGNALS), len(lemmas)), np.float32)
        for row, column in zip(table, columns, strict=True):
            row[:] = column
        return table.T

    def _overlap(self, kind: str, lemmas: Indices) -> tuple[Scores, Scores]:
        shared = self._shared[kind][lemmas]
        missing = self.index.postings[kind].totals[lemmas] - shared
        return np.log1p(shared), np.log1p(missing.clip(0))


class History:
    """What the file above has cited."""

    def __init__(self, citing: Sequence[Citing]) -> None:
        """The nearest declaration comes first."""
        citing = [each for each in citing if each.cited]
        self.length = len(citing)
        self._lines = np.array(sorted(each.line for each in citing))
        hashes = _hashes([name_hash(name) for each in citing for name in each.cited])
        ages = np.repeat(np.arange(len(citing), dtype=np.float32), [len(c.cited) for c in citing])
        self.tally = Tally(hashes, np.ones_like(ages), 1 / (1 + ages / 4), 0.5**ages)

    def ages(self, lines: Indices) -> Indices:
        """How many declarations have come after each line."""
        return len(self._lines) - self._lines.searchsorted(lines, "right")


class Candidates(NamedTuple):
    comparison: Comparison
    lemmas: Indices
    signals: Scores


def candidates(
    library: PremiseIndex, file: PremiseIndex, above: History, goal: GoalPatterns
) -> list[Candidates]:
    both = [Comparison(library, goal, is_file=False), Comparison(file, goal, is_file=True)]
    cited, likeness, by_name = list[Hashes](), list[Scores](), list[Scores]()
    for comparison in both:
        near = comparison.nearest(NEIGHBOURS, with_proofs=True)
        cited += map(comparison.index.cited_by, near)
        likeness.append(comparison.likeness(near))
        by_name.append(comparison.name_likeness(near))
    alike, sizes = np.concatenate(likeness), list(map(len, cited))
    top = float(alike.max(initial=0))
    shares = (alike**2 / 8, (alike / (top + 0.01)) ** 8, np.concatenate(by_name) ** 4)
    votes = Tally(np.concatenate([_hashes([]), *cited]), *(np.repeat(s, sizes) for s in shares))
    lately = above.tally.hashes[best(above.tally.sums[1, :-1], 3 * _PER_SIGNAL)]
    chosen = [(each, each.candidates(np.concatenate([votes.hashes, lately]))) for each in both]
    return [Candidates(c, lemmas, c.signals(lemmas, votes, above, top)) for c, lemmas in chosen]
