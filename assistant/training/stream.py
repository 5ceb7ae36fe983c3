"""Batches of examples of like size, in an order that the seed alone fixes.

Shards are read a window at a time, so memory does not grow with the data.
"""

import random
from collections.abc import Iterator, Sequence
from math import ceil
from typing import TypeVar

from assistant.training.shards import Example, Shard

T = TypeVar("T")

_WINDOW_EXAMPLES = 30_000
_BATCHES_SORTED_TOGETHER = 4


class Stream:
    def __init__(self, shards: Sequence[Shard], epochs: int, batch_size: int, seed: int) -> None:
        self._batch_size, self._seed = batch_size, seed
        rng = random.Random(seed)
        shuffled = (rng.sample(list(shards), len(shards)) for _ in range(epochs))
        self._windows = [window for epoch in shuffled for window in _windows(epoch)]

    def __len__(self) -> int:
        return sum(map(self._length, self._windows))

    def after(self, done: int) -> Iterator[list[Example]]:
        """The batches that follow the first `done`."""
        for number, window in enumerate(self._windows):
            if done < self._length(window):
                yield from self._batches(window, random.Random(f"{self._seed} {number}"))[done:]
            done = max(0, done - self._length(window))

    def _length(self, window: list[Shard]) -> int:
        return ceil(sum(shard.size for shard in window) / self._batch_size)

    def _batches(self, window: list[Shard], rng: random.Random) -> list[list[Example]]:
        examples = [example for shard in window for example in shard.read()]
        rng.shuffle(examples)
        batches = []
        for pool in batched(examples, self._batch_size * _BATCHES_SORTED_TOGETHER):
            pool.sort(key=lambda example: len(example.observation.admits))
            batches += batched(pool, self._batch_size)
        return rng.sample(batches, len(batches))


def batched(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _windows(shards: list[Shard]) -> list[list[Shard]]:
    """Of about equal size, since a small last one would be drawn from few modules."""
    count = ceil(sum(shard.size for shard in shards) / _WINDOW_EXAMPLES)
    return [shards[start::count] for start in range(min(count, len(shards)))]
