"""Finds the declaration that says what an informal statement says, by dense retrieval."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assistant.compose.cache import Vectors

_QUERIES_AT_ONCE = 256


@dataclass(frozen=True)
class Match:
    name: str
    similarity: float


class Aligner:
    def __init__(self, names: list[str], vectors: Vectors) -> None:
        self._names, self._vectors = names, vectors

    def nearest(self, queries: Vectors, count: int) -> Iterator[list[Match]]:
        """For each query, the best first."""
        count = min(count, len(self._names))
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            for row in queries[start : start + _QUERIES_AT_ONCE] @ self._vectors.T:
                best = sorted(np.argpartition(-row, count - 1)[:count], key=lambda at: -row[at])
                yield [Match(self._names[at], float(row[at])) for at in best]

    def align(self, queries: Vectors, threshold: float) -> list[Match | None]:
        return [
            best if best.similarity >= threshold else None for (best,) in self.nearest(queries, 1)
        ]
