"""A lemma that retrieval offers, and the way in which it fits the goal."""

from dataclasses import dataclass
from enum import Enum, auto


class Use(Enum):
    APPLY = auto()  # its conclusion matches the target
    REWRITE = auto()  # its left side matches a subterm
    REWRITE_BACK = auto()  # its right side does
    FORWARD = auto()  # its first hypothesis matches one of the goal's
    HINT = auto()  # it shares rare symbols with the goal


@dataclass(frozen=True)
class Hit:
    name: str
    use: Use
    place: int | None  # the index in the context of the hypothesis it fits; None for the target
    score: float
    hypotheses: int
    loose: bool  # whether `apply` would leave a variable undetermined
