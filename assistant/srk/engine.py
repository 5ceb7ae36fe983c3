"""The one interface of the engines: lift a goal, give an energy, and at zero a witness."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from assistant.actions.vocabulary import Vocabulary
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph
from lean_bridge.protocol import Attempt
from lean_bridge.state import State


class DeclinedError(Exception):
    """The goal is outside what the engine understands, past its caps, or out of time."""


def _real_time(seconds: float) -> tuple[int, int]:
    return int(seconds * 1000) + 1, 0


@dataclass(frozen=True)
class Query:
    """A goal and its environment. Engines may ask Lean about names, but run no tactic."""

    state: State
    graph: Hypergraph
    vocabulary: Vocabulary
    deadline: float
    clock: Callable[[], float] = time.monotonic
    tactic_limits: Callable[[float], tuple[int, int]] = _real_time  # milliseconds and heartbeats

    @property
    def has_mathlib(self) -> bool:
        return {"linarith", "linear_combination", "positivity"} <= self.vocabulary.operators

    def remaining(self) -> float:
        """Seconds left. Raises `DeclinedError` if there are none, so loops can poll it."""
        if (seconds := self.deadline - self.clock()) <= 0:
            raise DeclinedError("out of time")
        return seconds

    def within(self, seconds: float) -> "Query":
        return replace(self, deadline=min(self.deadline, self.clock() + seconds))

    def kernel_check(self, proof: str, seconds: float, explain: bool = False) -> Attempt:
        millis, heartbeats = self.tactic_limits(seconds)
        return Attempt(
            tactic=proof, millis=millis, heartbeats=heartbeats, certify=True, explain=explain
        )

    def spell(self, entity: EntityId) -> str:
        """Source text for an entity, without outer parentheses."""
        if self.graph[entity].form is Form.VARIABLE:
            return self.graph[entity].label
        if (text := self.state.spell(entity)) is None:
            raise DeclinedError("a term cannot be written down")
        return text


@dataclass(frozen=True)
class Witness:
    """The lines of a tactic block. Only Lean says whether they work."""

    steps: tuple[str, ...]
    closes: bool = True  # if not, search goes on with the goals that the steps leave
    weight: float = 1.0  # the chance that it leads to a proof
    lossless: bool = False  # it only restates the goal, in a form that other engines read better


@dataclass(frozen=True)
class Reading:
    """`energy` lies in [0, 1], is unchanged by scaling the goal, and is 0 at a certificate."""

    energy: float
    witnesses: tuple[Witness, ...] = ()


Engine = Callable[[Query], Reading]  # raises `DeclinedError`
