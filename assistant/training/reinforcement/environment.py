"""Proving in real Lean as a Gymnasium environment."""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv

from assistant.training.reinforcement.games import Derivations, Game
from assistant.training.reinforcement.spaces import NO_GOAL, Arrays, arrays_of, observation_space
from assistant.training.reinforcement.state_tree import ProofState, StateTree
from lean_bridge.errors import WorkerLostError

UNDO = 0


@dataclass(frozen=True)
class Rewards:
    """The costs are taken off. With no `energy`, the reward is sparse."""

    success: float = 1.0
    energy: float = 1.0  # for each unit that it falls
    step_cost: float = 0.05
    error_cost: float = 0.0
    undo_cost: float = 0.0


DENSE, SPARSE = Rewards(), Rewards(energy=0.0)


class ProofEnv(gymnasium.Env[Arrays, Any]):
    """An episode ends when no goal or no move is left, and is cut by its limit or by a crash.

    `reset` takes the option `problem`. An action that is masked, or that Lean refuses, is an
    error and changes nothing. With `undo`, action 0 takes back the last move, if there is one.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: Game | None = None,
        rewards: Rewards = DENSE,
        undo: bool = False,
        project: Path | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._game, self._rewards, self._undo = game or Derivations(), rewards, undo
        self.tree = StateTree(self._game, project)
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Discrete(self._game.size + undo)
        self.observation_space = observation_space(self._game.size + undo)
        self._path: list[ProofState] = []
        self._steps_left = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        super().reset(seed=seed)
        rng = random.Random(int(self.np_random.integers(2**62)))
        problem = (options or {}).get("problem") or self._game.draw(rng)
        self._path, self._steps_left = [self.tree.open(problem.text)], problem.steps
        return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if not self._steps_left:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset")
        rewards, before = self._rewards, self._path[-1]
        try:
            is_error = not self._take(int(action))
        except WorkerLostError:
            self._steps_left = 0
            return self._observation(), 0.0, False, True, self._info(crashed=True)
        after = self._path[-1]
        reward = rewards.energy * (before.energy - after.energy) - rewards.step_cost
        reward += rewards.success * after.is_proved - rewards.error_cost * is_error
        reward -= rewards.undo_cost * (self._undo and action == UNDO)
        has_ended = not (after.goals and (self._undo or self.tree.moves(after)))
        self._steps_left = 0 if has_ended else self._steps_left - 1
        is_cut = not (has_ended or self._steps_left)
        return self._observation(), float(reward), has_ended, is_cut, self._info(is_error)

    def action_masks(self) -> Any:
        """The name by which libraries of masked policies ask."""
        return self._observation()["action_mask"].astype(bool)

    def render(self) -> Any:
        if self.render_mode is None or not self._path:
            return None
        return "\n\n".join(state.printed() for state, _ in self._path[-1].goals) or "no goals"

    def close(self) -> None:
        self.tree.close()

    def _take(self, action: int) -> bool:
        node = self._path[-1]
        if self._undo and action == UNDO:
            self._path = self._path[:-1] or self._path
            return True
        index = action - self._undo
        following = 0 <= index < len(self.tree.moves(node)) and self.tree.play(node, index)
        if following:
            self._path.append(following)
        return bool(following)

    def _observation(self) -> Arrays:
        node = self._path[-1]
        if node.arrays is None:
            shown = node.goals[0][1].shown if node.goals else NO_GOAL
            actions = [move.action for move in self.tree.moves(node)]
            node.arrays = arrays_of(shown, actions, self._game.size, self._undo)
        return {name: array.copy() for name, array in node.arrays.items()}

    def _info(self, is_error: bool = False, crashed: bool = False) -> dict[str, Any]:
        node = self._path[-1]
        return {
            "key": node.key,
            "script": "\n".join(node.script),
            "energy": float(node.energy),
            "steps_left": self._steps_left,
            "is_success": node.is_proved,
            "error": is_error,
            "crashed": crashed,
        }


def vectorised(
    workers: int, autoreset: AutoresetMode = AutoresetMode.NEXT_STEP, **settings: Any
) -> VectorEnv[Any, Any, Any]:
    """`ProofEnv(**settings)`s, each with a Lean worker, and if there are several a process."""
    makers = [partial(ProofEnv, **settings)] * workers
    if workers == 1:
        return SyncVectorEnv(makers, autoreset_mode=autoreset)
    return AsyncVectorEnv(makers, shared_memory=False, context="spawn", autoreset_mode=autoreset)


gymnasium.register("Mathesis/Proof-v0", f"{__name__}:ProofEnv")
