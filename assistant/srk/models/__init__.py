"""Model finding: counterexamples, and witnesses for `∃`."""

from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

ENGINE = Engine(
    lambda goal: WEIGHTS["engines"]["models"] * (goal.graph.head(goal.target) == "Exists"),
    lazy("assistant.srk.models.engine:read"),
    limit=0.5,
)
