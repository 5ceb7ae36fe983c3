"""What a source of actions gives to search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

A = TypeVar("A")  # an action

SECONDS_PER_GOAL = 0.2  # what a new goal takes to look into


@dataclass(frozen=True)
class Proposal(Generic[A]):
    """Weights need not sum to one."""

    action: A
    weight: float  # for trying the action
    follow: float  # for working on the goals that it leaves; zero if it must close the goal
    cost: float  # expected seconds
    limit: float  # seconds after which it is cancelled, to be tried again with more
    first: bool = False  # tried before anything is weighed
    assured: float = 0.0  # the limit of an early second turn, should the first run out
    safe: bool = False  # it loses nothing, so little else need be tried on this goal


@dataclass(frozen=True)
class Deferred(Generic[A]):
    """Proposals that cost time to find, and so are sought only when search wants them.

    `find` is told the seconds left. It gives None if it finds that the state cannot be proved.
    """

    find: Callable[[float], Sequence[Proposal[A]] | None]
    weight: float
    cost: float
    first: bool = False


Choice = Proposal[A] | Deferred[A]
