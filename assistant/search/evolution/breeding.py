"""Makes one goal's next individual: selection, crossover, mutation and a trial of the child."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from assistant.actions.action import Action
from assistant.actions.proof import Miss, Step
from assistant.budget import Budget
from assistant.search.evolution.crossover import MAX_DERIVATIONS, cross
from assistant.search.evolution.individual import Individual
from assistant.search.evolution.mutation import Mutations, keeping_facts
from assistant.search.evolution.population import Fitness, Population, mate_for
from assistant.search.puct import SECONDS_PER_VISIT
from assistant.sources.context import Context
from assistant.sources.proposal import Choice, Deferred, Proposal
from assistant.srk.kernel import SrkMode, total_energy
from lean_bridge.workers.state import State

_DRAWS = 5  # for one mutation
_REPLAY_SECONDS, _ENERGY_SECONDS = 1.0, 0.1
_ENERGY_DIGITS = 2  # Beyond these, least squares differs by noise and the value should decide.


@dataclass(frozen=True)
class Tools:
    """What all the goals of one search share."""

    context: Context
    policy: Callable[[State, bool], Sequence[Choice[Action]]]
    values: Callable[[Sequence[State]], Sequence[float]]
    rng: random.Random


@dataclass(frozen=True)
class Exit:
    """A step that closes an individual's goal, or turns it into others."""

    individual: Individual
    choice: Proposal[Action]
    step: Step[State]


class Breeder:
    def __init__(self, state: State, tools: Tools, is_root: bool) -> None:
        self.population = Population(Individual.founder(state))
        self.is_false = False
        self.weight = 0.0  # of all that the policy proposed for the founder
        self._tools = tools
        self._world, self._srk = tools.context.world, tools.context.srk
        self._is_root = is_root
        self._mutations: dict[Individual, Mutations] = {}
        self._exits: list[Exit] = []
        self._budget = Budget(0)

    @property
    def is_spent(self) -> bool:
        living = (self.population.founder, *self.population.parents)
        unions = (one.facts | other.facts for one, other in combinations(living, 2))
        may_cross = any(union not in self.population.seen for union in unions)
        return self.is_false or not (may_cross or any(map(self._mutations.__getitem__, living)))

    def breed(self, group: Sequence[Population], budget: Budget) -> list[Exit]:
        """`group` has the populations with this one's assumptions, whatever their targets."""
        self._budget, self._exits = budget, []
        population, rng = self.population, self._tools.rng
        if not self._mutations:
            self.weight = self._mutations_of(population.founder).weight
            self._examine(population.founder)
            return self._exits
        child = parent = population.parent(rng)
        is_fresh = parent is population.founder and self._mutations[parent]
        if not is_fresh and (mate := mate_for(parent, group, rng)):
            if (union := parent.facts | mate.facts) not in population.seen:
                population.seen[union] = self._known(cross(parent, mate, self._derive))
            child = population.seen[union]
        child = self._mutated(child)
        if child is not population.founder and child not in population.fitness and self._goes_on:
            self._examine(child)
            population.add(child, self._fitness(child))
        return self._exits

    @property
    def _goes_on(self) -> bool:
        is_won = any(not (e.step.states or e.step.assumptions) for e in self._exits)
        return self._budget.left() > 0 and not is_won and not self.is_false

    def _known(self, individual: Individual) -> Individual:
        return self.population.seen.setdefault(individual.facts, individual)

    def _mutations_of(self, individual: Individual) -> Mutations:
        if individual not in self._mutations:
            started = self._world.clock.now()
            is_root = self._is_root and individual is self.population.founder
            self._mutations[individual] = Mutations(self._tools.policy(individual.state, is_root))
            self._world.clock.charge(started, SECONDS_PER_VISIT)
        return self._mutations[individual]

    def _examine(self, individual: Individual) -> None:
        """Closers take most of the time, and a mutant is only one fact from a goal that failed."""
        closers = 1 if individual.derivations and not individual.joins else 2
        self._try(individual, self._mutations_of(individual).opening(closers))

    def _try(self, individual: Individual, choices: list[Choice[Action]]) -> None:
        for choice in choices:
            if self._goes_on:
                self._apply(individual, choice)

    def _mutated(self, individual: Individual) -> Individual:
        mutations = self._mutations_of(individual)
        for _ in range(_DRAWS):
            if not (mutations and self._goes_on):
                break
            mutant = self._apply(individual, mutations.draw(self._tools.rng))
            if mutant and mutant.facts not in self.population.seen:
                return self._known(mutant)
        return individual

    def _apply(self, individual: Individual, choice: Choice[Action]) -> Individual | None:
        started, mutations = self._world.clock.now(), self._mutations[individual]
        if isinstance(choice, Deferred):
            found = choice.find(self._budget.left())
            self._world.clock.charge(started, choice.cost)
            self.is_false |= found is None
            mutations.offer(found or ())
            self._try(individual, mutations.certificates())
            return None
        action = keeping_facts(choice.action, individual, self._world.vocabulary)
        step = self._world.step(individual.state, action, min(choice.limit, self._budget.left()))
        self._world.clock.charge(started, choice.cost)
        if isinstance(step, Miss) and step.is_timeout:
            mutations.retry(choice)
        if isinstance(step, Miss) or (step.states and not choice.follow):
            return None
        if (mutant := individual.after(step)) is None:
            self._exits.append(Exit(individual, choice, step))
        return mutant if mutant and len(mutant.derivations) <= MAX_DERIVATIONS else None

    def _derive(self, state: State, tactic: str) -> Step[State] | None:
        if not self._goes_on:
            return None
        started = self._world.clock.now()
        step = self._world.attempt(state, tactic, min(_REPLAY_SECONDS, self._budget.left()))
        self._world.clock.charge(started, 0.0)
        return step

    def _fitness(self, individual: Individual) -> Fitness:
        started, energy = self._world.clock.now(), 1.0
        if self._goes_on:
            seconds = min(_ENERGY_SECONDS, self._budget.left())
            if self._srk.mode is SrkMode.FULL:
                measured = self._srk.measure(individual.state, seconds)
                energy = round(total_energy(measured), _ENERGY_DIGITS)
            self._world.clock.charge(started, _ENERGY_SECONDS)
        if energy == 0:  # The engine that measured it has a certificate.
            self._try(individual, self._mutations[individual].deferred())
        return Fitness(-energy, *self._tools.values([individual.state]))
