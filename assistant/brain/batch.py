"""Observations side by side. Nodes and candidates are listed flat, so no work goes to padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from assistant.brain.grammar import SYMBOLS
from assistant.brain.observation import Observation


class Batch(NamedTuple):
    node_words: Tensor  # [nodes, NODE_WORDS]
    links: Tensor  # [3, links]
    roots: Tensor  # [goals]: each goal's own node
    node_goals: Tensor  # [nodes]
    lemma_words: Tensor  # [candidates, LEMMA_WORDS]
    traits: Tensor  # [candidates, TRAITS]
    places: Tensor  # [candidates]
    candidate_goals: Tensor  # [candidates]
    menus: Tensor  # [goals, choices]: rows of the symbols, nodes and candidates, in that order
    admits: Tensor  # [goals, choices]
    energies: Tensor  # [goals, 2 * engines]


def padded(rows: Sequence[NDArray[Any]], filler: int = 0) -> NDArray[np.int64]:
    table = np.full((len(rows), max(1, *map(len, rows)), *rows[0].shape[1:]), filler, np.int64)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def collate(observations: Sequence[Observation], device: str) -> Batch:
    fields = Observation(*zip(*observations, strict=True))  # type: ignore[arg-type]
    nodes, candidates = (np.array(list(map(len, f))) for f in (fields.node_words, fields.traits))
    goals, roots = np.arange(len(observations)), np.cumsum(nodes) - nodes
    links = np.concatenate(fields.links).astype(np.int64)
    links[:, :2] += np.repeat(roots, list(map(len, fields.links)))[:, None]
    symbols = len(SYMBOLS)
    firsts = symbols + nodes.sum() + np.cumsum(candidates) - candidates
    menus = [
        np.concatenate([np.arange(symbols), symbols + root + np.arange(n), first + np.arange(c)])
        for root, n, first, c in zip(roots, nodes, firsts, candidates, strict=True)
    ]
    arrays = (
        np.concatenate(fields.node_words).astype(np.int64),
        np.ascontiguousarray(links.T),
        roots,
        np.repeat(goals, nodes),
        np.concatenate(fields.lemma_words).astype(np.int64),
        np.concatenate(fields.traits).astype(np.float32),
        np.concatenate(fields.places) + np.repeat(roots, candidates),
        np.repeat(goals, candidates),
        padded(menus),
        padded(list(fields.admits)),
        np.stack(list(fields.energies)).astype(np.float32),
    )
    return Batch(*(torch.from_numpy(array).to(device) for array in arrays))
