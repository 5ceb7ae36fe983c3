"""Which problems come next, and the fixed ones that measure an agent."""

import random
from collections.abc import Iterable, Iterator
from itertools import repeat

from assistant.training.reinforcement.families import LEVELS, TRAINING, Problem, generate

_PASS_MARK = 0.6
_TRIES = 2  # A problem costs Lean as much to open as several moves, so it is played again.
CHECKED_LEVELS = (1, 2)


def level_after(level: int, success: float) -> int:
    return min(level + (success >= _PASS_MARK), LEVELS[-1])


def training_problems(level: int, seed: str) -> Iterator[Problem]:
    """The training families in turn, at that level or below."""
    rng = random.Random(f"lessons {seed}")
    while True:
        for family in rng.sample(list(TRAINING), len(TRAINING)):
            yield from repeat(generate(family, rng.randint(1, level), rng), _TRIES)


def evaluation_problems(families: Iterable[str], count: int) -> list[Problem]:
    """`count` of each family at each checked level, the same for every run."""
    return [
        generate(family, level, random.Random(f"examination {family} {level} {number}"))
        for family in families
        for level in CHECKED_LEVELS
        for number in range(count)
    ]
