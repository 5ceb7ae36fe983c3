"""Model finding: counterexamples (start from `refutation.py`), and witnesses for `∃`.

A goal is read as a `Statement`, that gives `Constraints`, and `ModelFinder` satisfies them.
"""

from assistant.srk.engine import Engine, lazy
from assistant.weights import WEIGHTS

ENGINE = Engine(
    lambda goal: WEIGHTS["engines"]["models"] * (goal.graph.head(goal.target) == "Exists"),
    lazy("assistant.srk.models.witnesses:read"),
    limit=0.5,
)
