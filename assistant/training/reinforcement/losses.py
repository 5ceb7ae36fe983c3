"""The losses of PPO: each a mean over the transitions of a minibatch."""

from typing import NamedTuple

import torch
from torch import Tensor

from assistant.training.reinforcement.policy import PolicyOutput

CLIP = 0.2


class Targets(NamedTuple):
    """A row for each step."""

    moves: Tensor
    log_chances: Tensor  # of those moves, when they were played
    advantages: Tensor
    returns: Tensor
    cloned_moves: Tensor
    cloned_operators: Tensor


def losses(output: PolicyOutput, targets: Targets) -> dict[str, Tensor]:
    chances = output.moves.exp()
    taken = output.moves.gather(1, targets.moves.unsqueeze(1)).squeeze(1)
    ratio = (taken - targets.log_chances).exp()
    clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
    cloned = targets.cloned_moves[:, : chances.shape[1]]
    operators = targets.cloned_operators
    each = {
        "policy": -torch.minimum(ratio * targets.advantages, clipped * targets.advantages),
        "critic": (output.values - targets.returns) ** 2,
        "entropy": -(chances * output.moves).sum(1),
        "divergence": (chances * (output.moves - cloned)).sum(1),
        "drift": (operators.exp() * (operators - output.operators)).sum(1),
        "strays": output.strays,
    }
    return {name: loss.mean() for name, loss in each.items()}
