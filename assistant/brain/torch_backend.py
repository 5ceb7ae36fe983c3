"""The network's array operations in torch, for training and for GPUs."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from assistant.brain.backends import Backend

_DROPOUT = 0.1


class TorchBackend(Backend):
    library = torch

    def __init__(self, device: str) -> None:
        self.device, self.is_training = device, False

    def set_training(self, is_training: bool) -> None:
        self.is_training = is_training

    def put(self, array: NDArray[Any]) -> Tensor:
        return torch.tensor(array, device=self.device)

    def get(self, array: Tensor) -> Any:
        return array.detach().cpu().numpy()

    def rows(self, table: Tensor, indices: Tensor) -> Tensor:
        """The gradient of plain indexing is slower, and its sums have no fixed order."""
        return table.index_select(0, indices.flatten()).unflatten(0, indices.shape)

    def bags(self, table: Tensor, words: Tensor) -> Tensor:
        """Training drops some words, so that the network copes with names that it never saw."""
        is_kept = words != 0
        if self.is_training:
            is_kept &= torch.rand(words.shape, device=self.device) > _DROPOUT
        counts = is_kept.sum(1)
        starts = counts.cumsum(0) - counts
        return functional.embedding_bag(words[is_kept], table, starts, mode="sum")

    def sums(self, rows: Tensor, groups: Tensor, count: int) -> Tensor:
        return rows.new_zeros(count, rows.shape[1]).index_add_(0, groups, rows)

    def linear(self, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """In mixed precision, only the product is rounded."""
        return functional.linear(rows, weight, bias).float()

    def norm(self, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(rows, weight.shape, weight, bias)

    def dropout(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, _DROPOUT, self.is_training)
