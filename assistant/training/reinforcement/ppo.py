"""The loop of PPO. It leaves weights, curves and a checkpoint in the run's folder."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from math import isfinite
from pathlib import Path
from statistics import fmean

import torch
from gymnasium.vector import AutoresetMode

from assistant.brain.weights import Weights
from assistant.training.checkpoint import Point, restore, write_checkpoint
from assistant.training.curves import chart
from assistant.training.fitting import CHECKPOINT, CURVES, WEIGHTS, means
from assistant.training.reinforcement.curriculum import examination, lessons, level_after
from assistant.training.reinforcement.environment import DENSE, SPARSE, vectorised
from assistant.training.reinforcement.families import HELD_OUT
from assistant.training.reinforcement.objective import Targets, losses
from assistant.training.reinforcement.plan import Plan, Reward
from assistant.training.reinforcement.policy import Agent
from assistant.training.reinforcement.rollouts import Episode, collect, examine, likeliest
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically

_DISCOUNT, _TRACE = 0.95, 0.5
_EPOCHS, _MINIBATCH = 3, 32
_CRITIC_RATE, _LARGEST_GRADIENT = 0.01, 1.0
_STRAY_WEIGHT = 0.1  # Search decodes with no mask, so the Brain must learn to spell only moves.
_DRIFT_WEIGHT = 0.1
_PLOTTED = ("success", "level", "return", "entropy", "divergence", "critic")


class Ppo:
    def __init__(self, folder: Path, plan: Plan, start: Weights) -> None:
        """Takes up the checkpoint in `folder`, if there is one."""
        self._folder, self._plan = folder, plan
        self.agent, self.cloned = Agent(start), Agent(start)
        groups = [
            {"params": [p for p in self.agent.brain.parameters() if p.requires_grad]},
            {"params": self.agent.critic.parameters(), "lr": _CRITIC_RATE},
        ]
        self._optimiser = torch.optim.Adam(groups, plan.learning_rate, foreach=True)
        settings = asdict(plan) | {"init": start.digest}
        self.progress = restore(folder / CHECKPOINT, settings, self.agent, self._optimiser)

    def run(self, steps: int) -> Iterator[Point]:
        """Once for each rollout, until `steps` are taken in all. A later call may ask for more."""
        plan, progress = self._plan, self.progress
        rewards = DENSE if plan.reward is Reward.DENSE else SPARSE
        envs = vectorised(plan.workers, AutoresetMode.DISABLED, rewards=rewards)
        with contextlib.closing(envs):
            envs.reset(seed=0)  # One can be reset alone only once all have an observation.
            while progress.step < steps:
                started, level = time.monotonic(), self._level()
                torch.manual_seed(plan.seed << 32 | progress.step)  # A resumed run draws the same.
                seeds = (f"{plan.seed} {progress.step} {at}" for at in range(plan.workers))
                rounds = -(-min(plan.rollout, steps - progress.step) // plan.workers)
                episodes = collect(envs, self.agent, [lessons(level, s) for s in seeds], rounds)
                found = _outcomes(episodes) | {"level": level} | self._learn(episodes)
                progress.step += rounds * plan.workers
                progress.seconds += time.monotonic() - started
                progress.history.append(Point(step=progress.step, training=found, validation={}))
                self._save()
                yield progress.history[-1]
        self._save()

    def held_out_success(self, count: int) -> tuple[float, float]:
        """The cloned policy's, and then the agent's."""
        choosers = [likeliest(self.cloned), likeliest(self.agent)]
        before, after = map(fmean, examine(choosers, examination(HELD_OUT, count)))
        return before, after

    def _level(self) -> int:
        if not (history := self.progress.history):
            return 1
        return level_after(int(history[-1].training["level"]), history[-1].training["success"])

    def _learn(self, episodes: Sequence[Episode]) -> dict[str, float]:
        if not (turns := [turn for episode in episodes for turn in episode.turns]):
            raise MathesisError("the Lean worker crashed at every step")
        sights, moves, log_chances, values, _ = zip(*turns, strict=True)
        gains = torch.tensor([a for e in episodes for a in e.advantages(_DISCOUNT, _TRACE)])
        with torch.no_grad():
            cloned = self.cloned(sights)
        targets = Targets(
            torch.tensor(moves),
            torch.tensor(log_chances),
            (gains - gains.mean()) / (gains.std(correction=0) + 1e-6),
            gains + torch.tensor(values),
            cloned.moves,
            cloned.operators,
        )
        weights = {"entropy": -self._plan.entropy, "divergence": self._plan.pull}
        weights |= {"drift": _DRIFT_WEIGHT, "strays": _STRAY_WEIGHT}
        reports = []
        for _ in range(_EPOCHS):
            for rows in torch.randperm(len(turns)).split(_MINIBATCH):
                judged = self.agent([sights[row] for row in rows.tolist()])
                found = losses(judged, Targets(*(column[rows] for column in targets)))
                self._descend(sum(weights.get(name, 1.0) * loss for name, loss in found.items()))
                reports.append({name: loss.item() for name, loss in found.items()})
        return means(reports)

    def _descend(self, loss: torch.Tensor) -> None:
        self._optimiser.zero_grad()
        loss.backward()
        size = torch.nn.utils.clip_grad_norm_(self.agent.brain.parameters(), _LARGEST_GRADIENT)
        if not isfinite(size):
            raise MathesisError("training diverged; give a lower --learning-rate")
        self._optimiser.step()

    def _save(self) -> None:
        folder, history = self._folder, self.progress.history
        write_checkpoint(folder / CHECKPOINT, self.progress, self.agent, self._optimiser)
        self.agent.weights().write(folder / WEIGHTS)
        panels = {n: {"training": [(p.step, p.training[n]) for p in history]} for n in _PLOTTED}
        write_atomically(folder / CURVES, chart(panels).encode())


def _outcomes(episodes: Sequence[Episode]) -> dict[str, float]:
    whole = [episode for episode in episodes if episode.is_proved is not None] or episodes
    return {
        "success": fmean(bool(episode.is_proved) for episode in whole),
        "return": fmean(sum(turn.reward for turn in episode.turns) for episode in whole),
    }
