"""What search is given: a policy's proposals, and a world that carries them out."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

S = TypeVar("S")  # a state
A = TypeVar("A")  # an action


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


@dataclass(frozen=True)
class Deferred(Generic[A]):
    """Proposals that cost time to find, and so are sought only when search wants them.

    `find` is told the seconds left. It gives None if it finds that the state cannot be proved.
    """

    find: Callable[[float], Sequence[Proposal[A]] | None]
    weight: float
    cost: float
    first: bool = False


@dataclass(frozen=True)
class Step(Generic[S]):
    """A tactic that worked. `assumptions` names the sorries and axioms that it leans on."""

    tactic: str
    states: tuple[S, ...]
    assumptions: tuple[str, ...] = ()


class Miss(Enum):
    FAILED = auto()
    TIMED_OUT = auto()


Policy = Callable[[S, bool], Sequence[Proposal[A] | Deferred[A]]]  # told if the state is the root
Value = Callable[[S], float]  # the chance of proving the state
Promise = Callable[[S, S], float]  # scales the prior of a step from one state to the other

A_contra = TypeVar("A_contra", contravariant=True)


class World(Protocol[S, A_contra]):
    def clock(self) -> float: ...

    def key(self, state: S) -> Hashable:
        """Equal if any proof of one state proves the other."""

    def likeness(self, state: S) -> Hashable:
        """Equal if the states are the same problem, written differently."""

    def step(self, state: S, action: A_contra, seconds: float) -> Step[S] | Miss: ...
