"""What the Brain has learnt from searches: the chance that an action proves a goal, and its cost.

It judges an action before it runs, and again by the goals that it has left. The chances take the
place of the sources' own weights, which are among the cues. A search spends its time in proportion
to the weights, so that is the best use of it if the chances are right.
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
PROVES, LEADS_ON, SECONDS = range(3)  # The network gives two logits and a logarithm.
W = WEIGHTS["brain"]
_LARGEST_GAIN, _SLOW_SECONDS = 5.0, 0.8


@cache
def _shipped() -> Perceptron | None:
    return Perceptron.read(shipped(FILE), cues.CUES) if shipped(FILE).exists() else None


class Outcomes:
    """For one search. It keeps the cues of all that it has judged, to be learnt from."""

    def __init__(self, context: Context) -> None:
        self._context, self._network = context, _shipped()
        self._goals: dict[State, tuple[Goal, list[float]]] = {}
        self._scales: dict[State, float] = {}
        self.before: dict[tuple[State, Action], Floats] = {}
        self.after: dict[tuple[State, Action], Floats] = {}

    def judged(
        self, state: State, goal: Goal, source: str, proposals: Sequence[Proposal[Action]]
    ) -> list[Proposal[Action]]:
        if not (proposals and cues.is_judged(source)):
            return list(proposals)
        depth, last = self._context.world.origins.get(state, (0, None))
        if state not in self._goals:
            self._goals[state] = goal, cues.goal_cues(goal, len(state.graphs) - 1, depth, last)
        has_lemmas = source in ("premises", "hammers")
        hits = {hit.name: hit for hit in self._context.hits(state)[::-1]} if has_lemmas else {}
        rows = np.zeros((len(proposals), len(cues.CUES)), np.float32)
        rows[:, : len(cues.GOAL_CUES)] = self._goals[state][1]
        own = [cues.action_cues(proposal, source, last, hits) for proposal in proposals]
        rows[:, len(cues.GOAL_CUES) : -len(cues.STEP_CUES)] = own
        for proposal, row in zip(proposals, rows, strict=True):
            self.before.setdefault((state, proposal.action), row)
        if self._network is None:
            return list(proposals)
        found = self._network(rows)
        chances, seconds = sigmoid(found[:, PROVES]).tolist(), np.exp(found[:, SECONDS]).tolist()
        weights = [_blend(c, p.weight, W["trust"]) for p, c in zip(proposals, chances, strict=True)]
        # The rules keep their joint share of a goal's time, so the engines keep theirs.
        scale = self._scales.setdefault(state, sum(p.weight for p in proposals) / sum(weights))
        return [
            replace(p, weight=min(scale * weight, _largest(p)), cost=sqrt(cost * p.cost))
            for p, weight, cost in zip(proposals, weights, seconds, strict=True)
        ]

    def follow(
        self, state: State, proposal: Proposal[Action], left: Sequence[State], value: float
    ) -> float:
        """The weight for working on the goals that a step has left."""
        if (row := self.before.get((state, proposal.action))) is None:
            return proposal.follow
        row = self.after[state, proposal.action] = row.copy()
        graphs = [each.graphs for each in left]
        row[-len(cues.STEP_CUES) :] = cues.step_cues(self._goals[state][0], graphs, value)
        if self._network is None or proposal.safe:  # That it loses nothing is a fact, not a chance.
            return proposal.follow
        chance = float(sigmoid(self._network(row[None]))[0, LEADS_ON])
        chance *= self._scales[state] ** (1 / W["trust"])
        return _blend(W["follow"] * chance, proposal.follow, W["trust_follow"])


def _largest(proposal: Proposal[Action]) -> float:
    """What a source has all but ruled out stays so. Training seldom reaches the slowest steps."""
    return proposal.weight * (1.0 if proposal.cost >= _SLOW_SECONDS else _LARGEST_GAIN)


def _blend(chance: float, own: float, trust: float) -> float:
    return float((chance + 1e-6) ** trust * own ** (1 - trust))
