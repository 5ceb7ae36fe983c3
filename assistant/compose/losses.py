"""The paper's five losses are `link`, `align`, `cross`, `generation` and `margin`."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, softplus

from assistant.compose.batch import GraphBatch
from assistant.compose.encoder import STRUCTURE

LOSS_WEIGHTS = {"link": 0.4, "align": 1.0, "cross": 0.2, "generation": 1.0, "margin": 0.5}
_TEMPERATURE, _MARGIN = 0.07, 0.2


def link(encoded: Tensor, graphs: GraphBatch) -> Tensor:
    """Edges weigh as much in all as non-edges. A dot product has no direction, so nor do they."""
    structure = encoded[..., :STRUCTURE]
    scores = structure @ structure.transpose(1, 2) / STRUCTURE**0.5
    joined = graphs.edges.sum(1) > 0
    joined = joined | joined.transpose(1, 2)
    pairs = (graphs.present[:, :, None] & graphs.present[:, None, :]).triu(1)
    return (_mean(softplus(-scores[pairs & joined])) + _mean(softplus(scores[pairs & ~joined]))) / 2


def align(pooled: Tensor, targets: Tensor, unrelated: Tensor) -> Tensor:
    """Row i's own target is the i-th. `unrelated` [batch, targets] marks its negatives."""
    scores = normalize(pooled, dim=-1) @ normalize(targets, dim=-1).T
    own = torch.eye(*scores.shape, dtype=torch.bool, device=scores.device)
    return _contrast(scores, own | unrelated, torch.arange(len(scores), device=scores.device))


def cross(
    informal: Tensor, formal: Tensor, present: Tensor, pairs: Sequence[tuple[int, int, int]]
) -> Tensor:
    """A pair is a row, a result and its declaration. The row's other ones are the negatives."""
    if not pairs:
        return informal.new_zeros(())
    rows, results, declarations = torch.tensor(pairs, device=informal.device).T
    queries = normalize(informal[rows, results], dim=-1)
    scores = (normalize(formal, dim=-1)[rows] @ queries[..., None])[..., 0]
    return _contrast(scores, present[rows], declarations)


def margin(own: Tensor, mismatched: Tensor) -> Tensor:
    """Of each target's generation loss with its own graphs, and with another's."""
    return _mean((own - mismatched + _MARGIN).relu())


def _contrast(scores: Tensor, allowed: Tensor, right: Tensor) -> Tensor:
    return cross_entropy((scores / _TEMPERATURE).masked_fill(~allowed, -torch.inf), right)


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
