"""The settings of the training loop."""

import math
from dataclasses import dataclass

from lean_bridge.errors import MathesisError


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int

    def __post_init__(self) -> None:
        if not 0 < self.learning_rate < math.inf:
            raise MathesisError("--learning-rate must be a positive number")
