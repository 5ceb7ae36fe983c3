"""Evolutionary proof search: the paper's Algorithm 4, on an AND/OR graph of goals.

Each goal has a population, whose individuals are sets of facts proved from its assumptions. A
child is the union of two parents with equal assumptions, mutated by an action of the policy. A
mutation that does more than derive facts, such as a case split, leaves goals with assumptions and
populations of their own. The policy's weights share the time between a goal and those beneath it.
"""

import random
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from assistant.actions.action import Action
from assistant.actions.proof import Proof, Step
from assistant.budget import Budget, Clock
from assistant.search.evolution.breeding import Breeder, Exit, Tools
from assistant.search.evolution.cutting import cut_down
from assistant.search.evolution.facts import Key
from assistant.search.evolution.individual import Individual
from assistant.search.evolution.population import Population
from assistant.search.puct import MAX_DEPTH, SECONDS_PER_VISIT
from assistant.search.settings import Settings
from assistant.search.tree import Edge, Node, extract, settle
from assistant.sources.context import Context
from assistant.sources.policy import Policy
from assistant.sources.proposal import SECONDS_PER_GOAL
from lean_bridge.workers.state import State

_OWN_SHARE, _LEAST_OWN_WEIGHT = 0.4, 0.1
_REPEAT_DISCOUNT = 0.2  # for a step that was already taken from other facts
_CUTTING_SECONDS, _CUTTING_STEP_SECONDS = 10.0, 2.0

Goal = Node[State, Action]


def search(
    goal: State, budget: Budget, context: Context, settings: Settings
) -> Proof[State] | None:
    policy = Policy(context)
    tools = Tools(context, policy, policy.values, random.Random(settings.seed))
    return Evolution(tools).prove(goal, budget)


class Evolution:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._world = tools.context.world
        self._goals: dict[Hashable, Goal] = {}
        self._breeders: dict[Goal, Breeder] = {}
        self._groups: dict[frozenset[Key], list[Population]] = defaultdict(list)
        self._origins: dict[tuple[State, Step[State]], Individual] = {}
        self._own_seconds: dict[Goal, float] = defaultdict(float)
        self._cutting = Budget(0)

    def prove(self, state: State, budget: Budget) -> Proof[State] | None:
        clock = budget.clock
        root = self._goal(state)
        while root.proof is None and not root.dead and budget.left() > 0:
            path, goal = self._select(root)
            steps, started = clock.steps, clock.now()
            self._work(goal, len(path), budget)
            if clock.steps == steps:  # or a budget in steps might never run out
                clock.charge(started, 0.0)
            spent = max(SECONDS_PER_VISIT, clock.now() - started)
            self._own_seconds[goal] += spent
            goal.effort += spent
            for edge in path:
                edge.effort += spent
                edge.parent.effort += spent
        self._cutting = Budget(_CUTTING_SECONDS, Clock(state.worker.clock))
        proof = extract(root)
        return proof and self._cut(proof)

    def _goal(self, state: State) -> Goal:
        return self._goals.setdefault(self._world.key(state), Node(state, 0.0))

    def _select(self, goal: Goal) -> tuple[list[Edge[State, Action]], Goal]:
        path: list[Edge[State, Action]] = []
        while live := [edge for edge in goal.edges if edge.is_live]:
            edge = max(live, key=lambda edge: _claim(edge.weight, edge.effort))
            # Beside a step that outweighs all else, such as `intro`, there is little to derive.
            others = self._breeders[goal].weight - max(edge.weight for edge in live)
            own = _claim(max(_LEAST_OWN_WEIGHT, _OWN_SHARE * others), self._own_seconds[goal])
            if goal.untried is None and own >= _claim(edge.weight, edge.effort):
                break
            path.append(edge)
            goal = min(edge.open_children, key=lambda child: child.effort)
        return path, goal

    def _work(self, goal: Goal, depth: int, budget: Budget) -> None:
        if goal not in self._breeders:
            self._breeders[goal] = Breeder(goal.state, self._tools, is_root=depth == 0)
            population = self._breeders[goal].population
            self._groups[population.founder.assumptions].append(population)
        breeder = self._breeders[goal]
        for exit_ in breeder.breed(self._groups[breeder.population.founder.assumptions], budget):
            if depth < MAX_DEPTH or not exit_.step.states:
                self._connect(goal, exit_)
        if breeder.is_false:
            goal.edges = []
        if breeder.is_spent:
            goal.untried = []
        settle(goal)

    def _connect(self, goal: Goal, exit_: Exit) -> None:
        step = exit_.step
        children = [self._goal(state) for state in step.states]
        repeats = sum(edge.step.tactic == step.tactic for edge in goal.edges)
        weight = exit_.choice.follow * _REPEAT_DISCOUNT**repeats
        if goal.connect(exit_.choice.action, step, children, weight):
            self._origins[goal.state, step] = exit_.individual

    def _cut(self, proof: Proof[State]) -> Proof[State]:
        winner = self._origins[proof.state, proof.step]
        rest = Proof(winner.state, proof.step, tuple(map(self._cut, proof.children)))
        whole, is_crossed = cut_down(winner, rest, self._replay)
        return replace(whole, crossover=is_crossed or any(c.crossover for c in rest.children))

    def _replay(self, state: State, tactic: str) -> Step[State] | None:
        seconds = min(_CUTTING_STEP_SECONDS, self._cutting.left())
        return self._world.attempt(state, tactic, seconds) if seconds > 0 else None


def _claim(weight: float, seconds: float) -> float:
    return weight / (seconds + SECONDS_PER_GOAL)
