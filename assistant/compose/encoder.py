"""The graph encoder: directed, edge-typed message passing with a gated residual."""

import numpy as np
import torch
from torch import Tensor, nn

from assistant.compose.batch import GraphBatch
from assistant.compose.cache import Vectors

STRUCTURE = 128
_LAYERS, _DROPOUT = 2, 0.1


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, channels: int) -> None:
        super().__init__()
        self.message = nn.Linear(channels * width, width)
        self.gate = nn.Linear(2 * width, 1)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, means: Tensor) -> Tensor:
        gathered = (means @ states[:, None]).transpose(1, 2).flatten(2)
        update = self.message(gathered).relu()
        gate = self.gate(torch.cat([states, update], -1)).sigmoid()
        return self.norm(gate * update + (1 - gate) * states)


class GraphEncoder(nn.Module):  # type: ignore[misc]
    def __init__(self, text_width: int, width: int, node_kinds: int, edge_kinds: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(text_width))
        self.entry = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(text_width, width))
        self.kinds = nn.Embedding(node_kinds, width)
        self.layers = nn.ModuleList(_Layer(width, 2 * edge_kinds) for _ in range(_LAYERS))
        self.exit = nn.Linear(width, STRUCTURE)

    def centre_on(self, vectors: list[Vectors]) -> None:
        if vectors:
            self.centre.copy_(torch.from_numpy(np.mean(vectors, 0)))

    def spread(self, text: Tensor) -> Tensor:
        """The embeddings of mathematics crowd round their mean, so that is taken away."""
        return nn.functional.normalize(text - self.centre, dim=-1) * text.shape[-1] ** 0.5

    def forward(self, graphs: GraphBatch) -> Tensor:
        """[batch, nodes, STRUCTURE + text width]"""
        channels = torch.cat([graphs.edges, graphs.edges.transpose(2, 3)], 1)  # out, and then in
        means = channels / channels.sum(-1, keepdim=True).clamp(min=1)
        text = self.spread(graphs.text)
        states = self.entry(text) + self.kinds(graphs.kinds)
        for layer in self.layers:
            states = layer(states, means)
        return torch.cat([self.exit(states), text], -1)
