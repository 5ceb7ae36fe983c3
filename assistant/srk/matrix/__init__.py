"""The engine for equations between matrices of any size. Start from `engine.py`."""

from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

ENGINE = Engine(
    lambda goal: WEIGHTS["engines"]["matrix"] * ("Matrix" in goal.types),
    lazy("assistant.srk.matrix.engine:read"),
    first_share=0.1,
    has_energy=True,
    refute=lazy("assistant.srk.matrix.engine:refute"),
)
