"""The losses of PPO: each a mean over the turns of a minibatch."""

from typing import NamedTuple

import torch
from torch import Tensor

from assistant.training.reinforcement.policy import Judgement

CLIP = 0.2


class Targets(NamedTuple):
    """A row for each turn."""

    moves: Tensor
    log_chances: Tensor  # of those moves, when they were played
    advantages: Tensor
    returns: Tensor
    cloned_moves: Tensor
    cloned_operators: Tensor


def losses(judged: Judgement, targets: Targets) -> dict[str, Tensor]:
    chances = judged.moves.exp()
    taken = judged.moves.gather(1, targets.moves.unsqueeze(1)).squeeze(1)
    ratio = (taken - targets.log_chances).exp()
    clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
    cloned = targets.cloned_moves[:, : chances.shape[1]]
    operators = targets.cloned_operators
    each = {
        "policy": -torch.minimum(ratio * targets.advantages, clipped * targets.advantages),
        "critic": (judged.values - targets.returns) ** 2,
        "entropy": -(chances * judged.moves).sum(1),
        "divergence": (chances * (judged.moves - cloned)).sum(1),
        "drift": (operators.exp() * (operators - judged.operators)).sum(1),
        "strays": judged.strays,
    }
    return {name: loss.mean() for name, loss in each.items()}
