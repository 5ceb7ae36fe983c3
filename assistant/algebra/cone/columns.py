"""Products of facts in normal form, as the columns of a matrix."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from assistant.algebra.cone.block import Matrix
from assistant.algebra.cone.certificate import Fact
from assistant.algebra.cone.rewriting import Rewriter
from assistant.algebra.polynomial import Polynomial

_SCALINGS = 12
MAX_FACTORS = 6
MAX_COLUMN_TERMS = 120
_MAX_EXPANDED = 300
NORM = -1  # the row in which the weights of the strictly positive columns add up
Key = tuple[int, ...]  # the places of a product's factors


class Offer(NamedTuple):
    """An inequality, or else the square of `base`."""

    fact: Fact
    cost: float = 1.0  # how much it adds to a proof
    is_doubtful: bool = False  # Its conditions may well fail, so they are checked early.
    base: Polynomial | None = None
    is_last_resort: bool = False  # It may be as hard as the goal, so the first rounds do without.


class Columns:
    def __init__(
        self, offers: Sequence[Offer], rewriter: Rewriter, remaining: Callable[[], float]
    ) -> None:
        self._offers, self._rewriter, self._remaining = offers, rewriter, remaining
        packed = (rewriter.pack(offer.fact.poly) for offer in offers)
        self._polys = [rewriter.in_floats({m: float(c) for m, c in p.items()}) for p in packed]
        self._degrees = [max(map(rewriter.degree, poly), default=0) for poly in self._polys]
        self._rows = {NORM: 0}
        self.keys: list[Key] = []
        self._seen: set[Key] = set()
        self._entries: tuple[list[float], list[int], list[int]] = [], [], [0]

    def distinct(self, places: Iterable[int]) -> list[int]:
        """Without numbers, and without weak copies of earlier facts."""
        found: dict[object, int] = {}
        for place in places:
            if self._degrees[place]:
                poly, is_strict = (
                    frozenset(self._polys[place].items()),
                    self._offers[place].fact.strict,
                )
                if (poly, True) not in found:
                    found.setdefault((poly, is_strict), place)
        return list(found.values())

    def matrix(self) -> Matrix:
        """Rows are scaled as Curtis and Reid do, or a large constant would pass for infinity."""
        values, rows, starts = (np.array(entries) for entries in self._entries)
        rows, shape = rows.astype(int), (len(self._rows), len(self.keys))
        columns, is_term = np.repeat(np.arange(shape[1]), np.diff(starts)), rows != 0
        i, j, sizes = rows[is_term], columns[is_term], np.log(np.abs(values[is_term]))
        for _ in range(_SCALINGS):
            for places in (j, i):
                sizes -= (np.bincount(places, sizes) / np.bincount(places).clip(1))[places]
        scaled = np.sign(values[is_term]) * np.exp(sizes)
        values[is_term] = scaled / np.sqrt(np.bincount(j, scaled**2))[j]
        return sparse.csc_array((values, rows, starts), shape=shape)

    def extend(self, keys: Iterable[Key]) -> None:
        values, rows, starts = self._entries
        highest = max(self._degrees, default=0) + 3
        for key in keys:
            if key in self._seen or len(key) > MAX_FACTORS:
                continue
            self._seen.add(key)
            if len(self._seen) % 200 == 0:
                self._remaining()
            is_bulky = key[1:] and prod(len(self._polys[place]) for place in key) > _MAX_EXPANDED
            if is_bulky or sum(self._degrees[place] for place in key) > highest:
                continue
            poly = self._rewriter.in_floats(reduce(_times, (self._polys[p] for p in key), {0: 1.0}))
            if len(poly) > MAX_COLUMN_TERMS and len(key) > 1:
                continue
            poly = {code: c for code, c in poly.items() if c}
            values += poly.values()
            rows += [self._rows.setdefault(code, len(self._rows)) for code in poly]
            if all(self._offers[place].fact.strict for place in key):
                values.append(1.0)
                rows.append(0)
            starts.append(len(rows))
            self.keys.append(key)


def _times(a: dict[int, float], b: dict[int, float]) -> dict[int, float]:
    product: dict[int, float] = defaultdict(float)
    for m, c in a.items():
        for n, d in b.items():
            product[m + n] += c * d
    return product
