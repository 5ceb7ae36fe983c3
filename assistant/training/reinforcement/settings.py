"""The settings of PPO that a resumed run must keep."""

import math
from dataclasses import dataclass
from enum import StrEnum

from lean_bridge.errors import MathesisError


class Reward(StrEnum):
    DENSE = "dense"
    SPARSE = "sparse"


@dataclass(frozen=True)
class PpoSettings:
    reward: Reward = Reward.DENSE
    seed: int = 0
    workers: int = 1
    rollout: int = 128  # steps between updates
    learning_rate: float = 0.001
    entropy: float = 0.03  # the weight of the bonus
    pull: float = 0.01  # the weight of the divergence from the cloned policy

    def __post_init__(self) -> None:
        if not (0 <= self.entropy < math.inf and 0 <= self.pull < math.inf):
            raise MathesisError("--entropy and --pull must be numbers, and not negative")
