"""What the Brain has learnt from searches: the chance that an action proves a goal, and its cost.

The chances are blended with the sources' weights for trying an action, which are among the cues.
Search spends its time in proportion to the weights, which is best if the chances are right.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from assistant.actions.action import Action
from assistant.actions.goal import Goal
from assistant.perceptron import Floats, Perceptron, sigmoid
from assistant.sources import cues
from assistant.sources.context import Context
from assistant.sources.proposal import Proposal
from assistant.tensor_files import shipped
from assistant.weights import WEIGHTS
from lean_bridge.workers.state import State

FILE = "outcomes.safetensors"
PROVES, SECONDS = range(2)  # The network gives a logit and a logarithm.
W = WEIGHTS["brain"]
_LARGEST_GAIN = 2.0  # On goals unlike those of its training, the network can be far too hopeful.
_SLOW_SECONDS = 0.3  # Its short searches seldom reached such a tactic, so that gains nothing.


@cache
def _shipped() -> Perceptron:
    return Perceptron.read(shipped(FILE), cues.CUES)


class Outcomes:
    """For one search. It keeps the cues of all that it has judged, to be learnt from."""

    def __init__(self, context: Context) -> None:
        self._context, self._network = context, _shipped()
        self._goal_cues: dict[State, list[float]] = {}
        self.judged: dict[tuple[State, Action], Floats] = {}

    def judge(
        self, state: State, goal: Goal, source: str, proposals: Sequence[Proposal[Action]]
    ) -> list[Proposal[Action]]:
        if not (proposals and cues.is_judged(source)):
            return list(proposals)
        found = self._network(self._rows(state, goal, source, proposals))
        own = np.array([proposal.weight for proposal in proposals]) + 1e-6
        weights = sigmoid(found[:, PROVES]) ** W["trust"] * own ** (1 - W["trust"]) + 1e-9
        weights *= own.sum() / weights.sum()  # Each source keeps its share of the goal's time.
        expected = np.array([self._context.world.costs.expected(p.action) for p in proposals])
        weights = np.minimum(weights, np.where(expected >= _SLOW_SECONDS, own, _LARGEST_GAIN * own))
        extra = np.sqrt(expected * np.exp(found[:, SECONDS])) - expected
        extra = np.where(expected >= _SLOW_SECONDS, extra.clip(0), extra)
        rows = zip(proposals, weights.tolist(), extra.tolist(), strict=True)
        return [replace(p, weight=weight, cost=p.cost + more) for p, weight, more in rows]

    def _rows(
        self, state: State, goal: Goal, source: str, proposals: Sequence[Proposal[Action]]
    ) -> Floats:
        depth, last = self._context.world.origins.get(state, (0, None))
        if state not in self._goal_cues:
            self._goal_cues[state] = cues.goal_cues(goal, len(state.graphs) - 1, depth, last)
        has_lemmas = source in ("premises", "hammers")
        hits = {hit.name: hit for hit in self._context.hits(state)[::-1]} if has_lemmas else {}
        rows = np.empty((len(proposals), len(cues.CUES)), np.float32)
        rows[:, : len(cues.GOAL_CUES)] = self._goal_cues[state]
        rows[:, len(cues.GOAL_CUES) :] = [
            cues.action_cues(p, source, last, hits) for p in proposals
        ]
        for proposal, row in zip(proposals, rows, strict=True):
            self.judged.setdefault((state, proposal.action), row)
        return rows
