"""Q-learning with a table that gains a row whenever a new state is met."""

import random
from collections.abc import Hashable
from typing import Any, NamedTuple

from assistant.training.reinforcement.environment import UNDO, ProofEnv

_RATE, _DISCOUNT = 0.5, 0.9
_EXPLORATION, _DECAY = 0.1, 0.9  # The chance of a random action shrinks with each episode.


class EpisodeStats(NamedTuple):
    attempts: int
    errors: int
    undos: int
    rows: int  # in the table at its end
    proof: str | None


class QLearner:
    """For an environment with undo. A state is the steps of the proof so far, or its goal's key."""

    def __init__(self, env: ProofEnv, by_history: bool, random_ties: bool, seed: int) -> None:
        self.table: dict[Hashable, list[float]] = {}
        self._env, self._rng = env, random.Random(seed)
        self._key = "script" if by_history else "key"
        self._random_ties = random_ties
        self._exploration = _EXPLORATION

    def episode(self) -> EpisodeStats:
        _, info = self._env.reset()
        row, actions, errors = self._row(info), [], 0
        while info["steps_left"]:
            actions.append(action := self._choose(row))
            _, reward, has_ended, _, info = self._env.step(action)
            if not info["crashed"]:
                following = [0.0] if has_ended else self._row(info)
                row[action] += _RATE * (reward + _DISCOUNT * max(following) - row[action])
                row, errors = following, errors + info["error"]
        self._exploration *= _DECAY
        proof = info["script"] if info["is_success"] else None
        return EpisodeStats(len(actions), errors, actions.count(UNDO), len(self.table), proof)

    def _row(self, info: dict[str, Any]) -> list[float]:
        return self.table.setdefault(info[self._key], [0.0] * len(self._env.action_masks()))

    def _choose(self, row: list[float]) -> int:
        if self._rng.random() < self._exploration:
            return self._rng.randrange(len(row))
        best = [action for action, value in enumerate(row) if value == max(row)]
        return self._rng.choice(best) if self._random_ties else best[0]
