"""The hypergraph transformer: an edge attends to its operands, and then a node to its edges."""

import torch
from torch import Tensor, nn

from assistant.brain.parameters import HEADS, LARGEST_SCORE
from assistant.brain.view import POSITIONS


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def sums(rows: Tensor, groups: Tensor, count: int) -> Tensor:
    return rows.new_zeros(count, rows.shape[1]).index_add_(0, groups, rows)


class Phase(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.position = nn.Embedding(POSITIONS, width)
        self.output = nn.Linear(width, width, bias=False)
        self.norm = nn.LayerNorm(width)

    def forward(self, nodes: Tensor, readers: Tensor, sources: Tensor, positions: Tensor) -> Tensor:
        """A node that reads nothing, as a leaf or a root, keeps its residual."""
        count, width = nodes.shape
        split = (len(readers), HEADS, width // HEADS)
        placed = nodes.index_select(0, sources) + self.position.weight.index_select(0, positions)
        keys, values = self.key(placed), self.value(placed)
        scores = (self.query(nodes).index_select(0, readers) * keys).view(split).sum(2)
        weights = (scores.float() * split[2] ** -0.5).clamp(-LARGEST_SCORE, LARGEST_SCORE).exp()
        weights = weights / sums(weights, readers, count).index_select(0, readers)
        read = sums((weights.unsqueeze(2) * values.view(split)).flatten(1), readers, count)
        return self.norm(nodes + self.output(read))


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.composition = Phase(width)
        self.context = Phase(width)
        self.feed_forward = perceptron(width, 2 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, nodes: Tensor, links: Tensor) -> Tensor:
        edges, operands, positions = torch.unbind(links)
        nodes = self.composition(nodes, edges, operands, positions)
        nodes = self.context(nodes, operands, edges, positions)
        return self.norm(nodes + self.feed_forward(nodes))
