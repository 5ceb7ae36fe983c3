"""Both encoders, and the cross-attention that fuses their nodes."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from assistant.compose.batch import GraphBatch
from assistant.compose.encoder import STRUCTURE, GraphEncoder
from assistant.compose.graphs import FormalEdge, FormalNode, ScientificEdge, ScientificNode
from assistant.compose.settings import HEADS


@dataclass(frozen=True)
class Fused:
    scientific: Tensor  # as its encoder gave it
    formal: Tensor
    nodes: Tensor  # [batch, scientific nodes + formal nodes, width]
    present: Tensor  # [batch, scientific nodes + formal nodes]


class _Direction(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        # The learnt extra key is there to attend to when nothing was aligned.
        self.attention = nn.MultiheadAttention(width, HEADS, add_bias_kv=True, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, own: Tensor, other: Tensor, present: Tensor) -> Tensor:
        read, _ = self.attention(own, other, other, key_padding_mask=~present, need_weights=False)
        return self.norm(own + read)


class Fusion(nn.Module):  # type: ignore[misc]
    def __init__(self, text_width: int, width: int) -> None:
        super().__init__()
        self.scientific = GraphEncoder(text_width, width, len(ScientificNode), len(ScientificEdge))
        self.formal = GraphEncoder(text_width, width, len(FormalNode), len(FormalEdge))
        encoded = STRUCTURE + text_width
        self.bridge = nn.Sequential(
            nn.Linear(encoded, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self.sides = nn.Parameter(0.02 * torch.randn(2, width))
        self.reads_formal, self.reads_scientific = _Direction(width), _Direction(width)
        # The rest serves only the first stage's losses.
        self.pool = nn.Linear(width, 1)
        self.target = nn.Linear(2 * text_width, width)
        self.scientific_key = nn.Linear(encoded, STRUCTURE)
        self.formal_key = nn.Linear(encoded, STRUCTURE)

    def forward(self, scientific: GraphBatch, formal: GraphBatch) -> Fused:
        encoded = self.scientific(scientific), self.formal(formal)
        papers, declarations = (self.bridge(x) + self.sides[at] for at, x in enumerate(encoded))
        nodes = [
            self.reads_formal(papers, declarations, formal.present),
            self.reads_scientific(declarations, papers, scientific.present),
        ]
        present = torch.cat([scientific.present, formal.present], 1)
        return Fused(*encoded, torch.cat(nodes, 1), present)

    def pooled(self, fused: Fused) -> Tensor:
        """[batch, width]"""
        scores = self.pool(fused.nodes).masked_fill(~fused.present[..., None], -torch.inf)
        return (scores.softmax(1) * fused.nodes).sum(1)
