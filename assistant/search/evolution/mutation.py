"""The policy's choices for one individual, drawn by chance per second and each only once."""

import random
from collections.abc import Iterable
from dataclasses import replace

from assistant.actions.action import Action, Pointer, Text, act
from assistant.actions.goal import Namer
from assistant.actions.operators import Slot
from assistant.actions.render import Renderer, UnspellableError
from assistant.actions.vocabulary import Vocabulary
from assistant.search.evolution.individual import Individual
from assistant.sources.proposal import Choice, Deferred, Proposal

_DERIVING = ("have", "obtain", "srk")
_DERIVING_BONUS = 4.0  # The policy's weights are for a tree, where a new fact is a new goal.
_SECONDS_PER_DRAW = 0.05


def _rewritten(action: Action) -> Pointer | None:
    """The hypothesis that an action changes in place."""
    is_located = action.operator.slots[-1:] == (Slot.LOCATION,) and action.then is None
    return place if is_located and isinstance(place := action.operands[-1], Pointer) else None


def _appeal(choice: Choice[Action]) -> float:
    derives = isinstance(choice, Deferred) or (
        choice.action.name in _DERIVING or _rewritten(choice.action)
    )
    return choice.weight * (_DERIVING_BONUS if derives else 1) / (choice.cost + _SECONDS_PER_DRAW)


class Mutations:
    def __init__(self, choices: Iterable[Choice[Action]]) -> None:
        self._left: list[Choice[Action]] = []
        self._offered: set[Action] = set()
        self.offer(choices)

    def __bool__(self) -> bool:
        return bool(self._left)

    @property
    def weight(self) -> float:
        return sum(choice.weight for choice in self._left)

    def offer(self, choices: Iterable[Choice[Action]]) -> None:
        for choice in choices:
            if isinstance(choice, Proposal):
                if choice.action in self._offered:
                    continue
                self._offered.add(choice.action)
            self._left += [choice] * (choice.weight > 0)

    def retry(self, choice: Proposal[Action]) -> None:
        """A closer that is assured of a longer turn gets it."""
        if choice.assured > choice.limit:
            self._left.append(replace(choice, cost=choice.limit, limit=choice.assured, first=False))

    def opening(self, closers: int) -> list[Choice[Action]]:
        """Takes out the choices that go first, and the likeliest of the closers."""
        first = sorted((c for c in self._left if c.first), key=_appeal, reverse=True)
        closing = (c for c in self._left if isinstance(c, Proposal) and not (c.follow or c.first))
        return self._taken([*first, *sorted(closing, key=lambda choice: -choice.weight)[:closers]])

    def deferred(self) -> list[Choice[Action]]:
        found = (choice for choice in self._left if isinstance(choice, Deferred))
        return self._taken(sorted(found, key=_appeal, reverse=True))

    def certificates(self) -> list[Choice[Action]]:
        """Takes out the reasoning kernel's witnesses that are meant to close the goal."""
        found = (c for c in self._left if isinstance(c, Proposal) and c.action.name == "srk")
        return self._taken([choice for choice in found if choice.follow < choice.weight])

    def _taken(self, choices: list[Choice[Action]]) -> list[Choice[Action]]:
        self._left = [choice for choice in self._left if choice not in choices]
        return choices

    def draw(self, rng: random.Random) -> Choice[Action]:
        (at,) = rng.choices(range(len(self._left)), [_appeal(choice) for choice in self._left])
        return self._left.pop(at)


def keeping_facts(action: Action, individual: Individual, vocabulary: Vocabulary) -> Action:
    """A hypothesis is rewritten in a copy, so that the step derives a fact and loses none."""
    if (place := _rewritten(action)) is None or action.name == "split":
        return action
    copy = Text(Namer(set(individual.context.keys))("h"))
    steps = (act("have", copy, place), replace(action, operands=(*action.operands[:-1], copy)))
    try:
        lines = map(Renderer(individual.state, vocabulary).tactic, steps)
        return act("srk", Text("\n".join(lines)))
    except UnspellableError:
        return action
