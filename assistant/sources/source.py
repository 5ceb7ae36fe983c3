"""The protocol of a source of actions. `policy.py` has the table of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from typing import Protocol

from assistant.actions.action import Action
from assistant.actions.goal import Goal
from assistant.sources.context import Context
from assistant.sources.proposal import Choice
from lean_bridge.workers.state import State


@dataclass(frozen=True)
class Leaf:
    """A goal that search is about to expand."""

    state: State
    goal: Goal | None  # None if Lean gave no graph of it
    is_root: bool
    discount: float  # for weights: small if an earlier source has a safe step, and else 1
    is_unpacking: bool = False  # The last step took a hypothesis apart.

    @property
    def lemma_discount(self) -> float:
        """Milder, since to introduce through a definition hides it from the lemmas about it."""
        if self.is_unpacking:
            return self.discount
        if self.goal and self.is_root and any(map(self.goal.is_own_notion, self.goal.facts)):
            return 1.0
        return sqrt(self.discount) if self.goal and self.goal.form == self.goal.target else 1.0


class Source(Protocol):
    def __call__(self, leaf: Leaf, context: Context) -> Iterable[Choice[Action]]:
        """It must be quick. Slow work goes in a `Deferred`."""
