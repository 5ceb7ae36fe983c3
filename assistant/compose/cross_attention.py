"""Lets a pretrained decoder's layers read the fused nodes."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from assistant.compose.fusion import Fused
from assistant.compose.settings import HEADS

_FIRST_GATE = 0.1


class CrossAttention(nn.Module):  # type: ignore[misc]
    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(hidden, width), nn.Linear(width, hidden, bias=False)
        self.key, self.value = nn.Linear(width, width), nn.Linear(width, width)
        self.gate = nn.Parameter(torch.full((1,), _FIRST_GATE))
        nn.init.zeros_(self.out.weight)  # Training starts from the decoder as it was.

    def forward(
        self, states: Tensor, keys: Tensor, values: Tensor, present: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the attention [batch, heads, tokens, nodes]."""
        # A decoder's states grow from layer to layer, so the update is in proportion to them.
        scale = states.float().square().mean(-1, keepdim=True).add(1e-8).sqrt()
        queries = _by_head(self.query(states / scale))
        scores = queries @ keys.transpose(2, 3) / queries.shape[-1] ** 0.5
        weights = scores.masked_fill(~present[:, None, None], -torch.inf).softmax(-1)
        update = self.out((weights @ values).transpose(1, 2).flatten(2))
        return states + (self.gate.tanh() * scale * update).to(states.dtype), weights


@contextlib.contextmanager
def attending(
    layers: Sequence[tuple[nn.Module, CrossAttention]], fused: Fused | None
) -> Iterator[list[Tensor]]:
    """Gathers the last token's attention, [batch, nodes], at each call of each layer."""
    attention: list[Tensor] = []

    def after(block: CrossAttention, memory: Any, _layer: Any, _inputs: Any, output: Any) -> Any:
        is_tuple = isinstance(output, tuple)  # It depends on the architecture.
        states, weights = block(output[0] if is_tuple else output, *memory)
        attention.append(weights[:, :, -1].mean(1).detach())
        return (states, *output[1:]) if is_tuple else states

    with contextlib.ExitStack() as hooks:
        for layer, block in layers:
            assert fused is not None
            keys, values = _by_head(block.key(fused.nodes)), _by_head(block.value(fused.nodes))
            hook = partial(after, block, (keys, values, fused.present))
            hooks.callback(layer.register_forward_hook(hook).remove)
        yield attention


def _by_head(vectors: Tensor) -> Tensor:
    return vectors.unflatten(-1, (HEADS, -1)).transpose(1, 2)
