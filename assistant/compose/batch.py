"""Graphs as padded tensors. They have a few dozen nodes, so their edges are dense matrices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from assistant.compose.anchors import AnchorGraphs, AnchorIndex
from assistant.compose.cache import Vectors
from assistant.compose.graphs import FormalEdge, Graph, ScientificEdge


@dataclass(frozen=True)
class GraphBatch:
    text: Tensor  # [batch, nodes, text width]
    kinds: Tensor  # [batch, nodes]
    present: Tensor  # [batch, nodes], false for padding
    edges: Tensor  # [batch, edge kinds, source, destination]


def batch_of(
    chosen: Sequence[AnchorGraphs], index: AnchorIndex, device: str
) -> tuple[GraphBatch, GraphBatch]:
    def padded(graphs: list[Graph], vectors: Mapping[str, Vectors], edge_kinds: int) -> GraphBatch:
        shape = len(graphs), max(1, *(len(graph.nodes) for graph in graphs))
        text = np.zeros((*shape, index.embedder.width), np.float32)
        kinds, present = np.zeros(shape, np.int64), np.zeros(shape, bool)
        edges = np.zeros((shape[0], edge_kinds, shape[1], shape[1]), np.float32)
        for row, graph in enumerate(graphs):
            for at, (name, kind) in enumerate(zip(graph.nodes, graph.kinds, strict=True)):
                text[row, at], kinds[row, at], present[row, at] = vectors[name], kind, True
            for kind, source, destination in graph.edges:
                edges[row, kind, source, destination] = 1
        return GraphBatch(*(torch.from_numpy(a).to(device) for a in (text, kinds, present, edges)))

    return (
        padded([each.scientific for each in chosen], index.informal, len(ScientificEdge)),
        padded([each.formal for each in chosen], index.formal, len(FormalEdge)),
    )
