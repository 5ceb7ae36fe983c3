"""The individuals that work on one goal, and the choice of parents among them."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from assistant.search.evolution.facts import Key
from assistant.search.evolution.individual import Individual

SIZE = 6
_ELITE = 2
_FRESH_LINES = 0.3  # the share of children that the founder has, which keeps the parents varied


class Fitness(NamedTuple):
    """Compared in this order."""

    negated_energy: float
    value: float


class Population:
    def __init__(self, founder: Individual) -> None:
        self.founder = founder
        self.seen: dict[frozenset[Key], Individual] = {founder.facts: founder}
        self.fitness: dict[Individual, Fitness] = {}
        self.members: list[Individual] = []
        self._next: list[Individual] = []

    def add(self, child: Individual, fitness: Fitness) -> None:
        """A full generation replaces the last one, but for its fittest."""
        self.fitness[child] = fitness
        self._next.append(child)
        if len(self._next) == SIZE:
            elite = sorted(self.members, key=self.fitness.__getitem__)[-_ELITE:]
            self.members, self._next = [*elite, *self._next], []

    @property
    def parents(self) -> list[Individual]:
        """A generation takes seconds, so a child may breed before its own is full."""
        return [*self.members, *self._next]

    def parent(self, rng: random.Random) -> Individual:
        """The fitter of two."""
        if len(self.parents) < 2 or rng.random() < _FRESH_LINES:
            return self.founder
        return max(rng.sample(self.parents, 2), key=self.fitness.__getitem__)


def mate_for(one: Individual, group: Sequence[Population], rng: random.Random) -> Individual | None:
    """Of two that know something else, the fitter. Shared terms, which link facts, draw them."""
    fitness = {
        other: population.fitness[other]
        for population in group
        for other in population.parents
        if other.assumptions == one.assumptions and other.facts - one.facts
    }
    if not fitness:
        return None
    drawn = rng.choices(list(fitness), [1 + len(one.terms & o.terms) for o in fitness], k=2)
    return max(drawn, key=fitness.__getitem__)
