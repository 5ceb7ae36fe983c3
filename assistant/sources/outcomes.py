"""What the Brain has learnt from searches: the chance that an action proves a goal, and its cost.

The chances take the place of the sources' weights for trying an action, which are among the cues.
Search spends its time in proportion to the weights, so that is its best use if the chances are right.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import sqrt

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
_LARGEST_GAIN = 5.0  # What a source has all but ruled out stays so.
_SLOW_SECONDS = 0.8  # The short searches of training seldom reach such a step, so it gains nothing.


@cache
def _shipped() -> Perceptron:
    return Perceptron.read(shipped(FILE), cues.CUES)


class Outcomes:
    """For one search. It keeps the cues of all that it has judged, to be learnt from."""

    def __init__(self, context: Context) -> None:
        self._context, self._network = context, _shipped()
        self._goal_cues: dict[State, list[float]] = {}
        self._scales: dict[State, float] = {}
        self.judged: dict[tuple[State, Action], Floats] = {}

    def judge(
        self, state: State, goal: Goal, source: str, proposals: Sequence[Proposal[Action]]
    ) -> list[Proposal[Action]]:
        if not (proposals and cues.is_judged(source)):
            return list(proposals)
        found = self._network(self._rows(state, goal, source, proposals))
        own = np.array([proposal.weight for proposal in proposals]) + 1e-6
        weights = sigmoid(found[:, PROVES]) ** W["trust"] * own ** (1 - W["trust"]) + 1e-9
        # The rules keep their joint share of a goal's time, and no later source gains on its own.
        # That leaves the engines theirs, and the goals beneath this one too.
        unchanged = own.sum() / weights.sum()
        weights *= min(unchanged, self._scales.setdefault(state, unchanged))
        is_slow = np.array([proposal.cost >= _SLOW_SECONDS for proposal in proposals])
        weights = np.minimum(weights, np.where(is_slow, own, _LARGEST_GAIN * own))
        rows = zip(proposals, weights.tolist(), np.exp(found[:, SECONDS]).tolist(), strict=True)
        return [replace(p, weight=weight, cost=sqrt(cost * p.cost)) for p, weight, cost in rows]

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
