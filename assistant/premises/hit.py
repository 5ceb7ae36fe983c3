"""What retrieval finds for a goal."""

from dataclasses import dataclass
from enum import Enum, auto

from lean_bridge.protocol import GoalPatterns


class Use(Enum):
    APPLY = auto()  # its conclusion matches the target
    REWRITE = auto()  # its left side matches a subterm
    REWRITE_BACK = auto()  # its right side does
    FORWARD = auto()  # its first hypothesis matches one of the goal's
    INDUCTION = auto()  # it is an induction principle for a variable's type
    FORMS = auto()  # it gives the forms that a variable can have
    HINT = auto()  # it matches nothing, but a proof may need it later


@dataclass(frozen=True)
class Hit:
    name: str
    use: Use
    place: int | None  # the index in the context of the local that it fits; None for the target
    score: float  # how well its statement fits, in this use
    chance: float  # that the proof cites it
    hypotheses: int
    loose: bool  # whether `apply` would leave a variable undetermined


@dataclass(frozen=True)
class Neighbour:
    """A theorem whose statement is like the goal."""

    name: str
    module: str  # empty for the open file
    similarity: float


@dataclass(frozen=True)
class Retrieval:
    """Both have the best first. A lemma has a hit for each way in which it fits."""

    goal: GoalPatterns
    hits: tuple[Hit, ...]
    neighbours: tuple[Neighbour, ...]
