"""The Brain as a policy over the moves at a goal, with a critic beside it.

Moves are spelt in the Brain's grammar. Their spellings form a tree, and each choice is normalised
among those that lead on to a move. All of a goal's moves must have one operator.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from assistant.brain.batch import collate, padded
from assistant.brain.grammar import MAX_TOKENS, OPERATOR_NAMES, UNKNOWN
from assistant.brain.network import MASKED, Choices, Encoding, Network
from assistant.brain.observation import Observation
from assistant.brain.torch_backend import TorchBackend
from assistant.brain.weights import Weights
from assistant.training.reinforcement.spaces import ABSENT, Arrays, observation_in

_HORIZONS = 8  # The critic tells apart this many counts of steps left.


class PolicyInput(NamedTuple):
    observation: Observation
    operator: str
    forks: Any  # [forks, 4]: the parent, the choice that led here, the need and the depth
    paths: Any  # [moves, MAX_TOKENS, 2]: a fork and the choice there
    steps_left: int


class PolicyOutput(NamedTuple):
    moves: Tensor  # [goals, moves]: logarithms of chances, `MASKED` where there is no move
    values: Tensor  # [goals]
    strays: Tensor  # [goals]: minus the logarithm of the chance that free decoding gives a move
    operators: Tensor  # [goals, operators]: logarithms of chances, as in any other goal


def policy_input(arrays: Arrays, steps_left: int) -> PolicyInput:
    """A move is left out if it points beyond the Brain's view, unless none other is left."""
    forks: dict[tuple[int, int], tuple[int, int, int]] = {}  # its place, need and depth
    paths = np.full(arrays["tokens"].shape, ABSENT, np.int64)
    is_seen = (arrays["tokens"][..., 1] != UNKNOWN).all(1)
    for move in np.flatnonzero(is_seen).tolist() or [0]:
        way = (0, ABSENT)
        for depth, (need, choice) in enumerate(arrays["tokens"][move].tolist()):
            if need == ABSENT:
                break
            way = (forks.setdefault(way, (len(forks), need, depth))[0], choice)
            paths[move, depth] = way
    table = np.array([(*way, need, depth) for way, (_, need, depth) in forks.items()])
    operator = OPERATOR_NAMES[arrays["operators"][0, 0]]
    return PolicyInput(observation_in(arrays), operator, table, paths, steps_left)


class Agent:
    """The Brain's own value is a chance of proof, which search needs, so the critic is apart."""

    def __init__(self, weights: Weights) -> None:
        # It has no dropout, or the ratio of an unchanged policy would not be 1.
        self.brain = Network(weights, weights.operators, TorchBackend("cpu"))
        for name, parameter in self.brain.parameters.items():
            parameter.requires_grad_(name != "words.weight")  # These goals have few of its words.
        self.critic = nn.Linear(weights.shape.width + _HORIZONS, 1)
        for parameter in self.critic.parameters():
            nn.init.zeros_(parameter)

    def tensors(self) -> dict[str, Tensor]:
        brain = {f"brain.{name}": tensor for name, tensor in self.brain.parameters.items()}
        return brain | dict(self.critic.named_parameters("critic"))

    def __call__(self, inputs: Sequence[PolicyInput]) -> PolicyOutput:
        brain = self.brain
        batch = collate([each.observation for each in inputs], brain.backend.put)
        encoding = brain.encode(batch)
        choices = brain.choices(batch, encoding, brain.embed_lemmas(batch.lemma_words))
        free = self._at_forks(inputs, encoding, choices).log_softmax(2)

        forks, chosen = torch.from_numpy(padded([s.paths for s in inputs], ABSENT)).unbind(3)
        is_token, shape = forks != ABSENT, (len(inputs), -1, MAX_TOKENS)
        places = (forks * free.shape[2] + chosen).clamp(min=0).flatten(1)
        uses = torch.zeros_like(free).flatten(1).scatter_add(1, places, is_token.flatten(1).float())
        shares = free.masked_fill(uses.view_as(free) == 0, MASKED).logsumexp(2)
        whole = (free.flatten(1).gather(1, places).view(shape) * is_token).sum(2)
        legal = (shares.gather(1, forks.clamp(min=0).flatten(1)).view(shape) * is_token).sum(2)
        moves = (whole - legal).masked_fill(~is_token[..., 0], MASKED)

        horizons = torch.tensor([min(each.steps_left, _HORIZONS) - 1 for each in inputs])
        seen = [encoding.goals.detach() / 4, nn.functional.one_hot(horizons, _HORIZONS)]
        return PolicyOutput(
            moves,
            self.critic(torch.cat(seen, 1)).squeeze(1),
            -(moves.exp().detach() * legal).sum(1),
            brain.operator_logits(encoding).log_softmax(1),
        )

    def _at_forks(
        self, inputs: Sequence[PolicyInput], encoding: Encoding, choices: Choices
    ) -> Tensor:
        """[goals, forks, choices]. The decoder visits each fork once, a depth at a time."""
        brain, table = self.brain, torch.from_numpy(padded([each.forks for each in inputs], ABSENT))
        parents, led, needs = table[..., :3].clamp(min=0).unbind(2)
        (goals, count), depths = parents.shape, table[..., 3].flatten()
        operators = torch.tensor([[brain.operators.index(each.operator)] for each in inputs])
        first = brain.embedding("operators", operators)
        previous = torch.cat([first, brain.pick(choices.keys, led[:, 1:])], 1).flatten(0, 1)
        parents = (parents + count * torch.arange(goals).unsqueeze(1)).flatten()
        memory = encoding.goals.repeat_interleave(count, 0)
        for depth in range(int(depths.max()) + 1):
            at = (depths == depth).nonzero().squeeze(1)
            new = brain.advance(memory[parents[at]], previous[at], needs.flatten()[at])
            memory = memory.index_copy(0, at, new)
        return brain.pointer_logits(encoding, memory.view(goals, count, -1), needs, choices)
