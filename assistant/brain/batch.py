"""Observations side by side. Nodes and candidates are listed flat, so no work goes to padding."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.brain.grammar import SYMBOLS
from assistant.brain.observation import Observation
from assistant.brain.view import IN_TARGET

Array = Any  # NumPy's, or a tensor


class Batch(NamedTuple):
    node_words: Array  # [nodes, NODE_WORDS]
    links: Array  # [3, links]
    roots: Array  # [goals]: each goal's own node
    node_goals: Array  # [nodes]
    in_target: Array  # [nodes, 1]
    lemma_words: Array  # [candidates, LEMMA_WORDS]
    traits: Array  # [candidates, TRAITS]
    places: Array  # [candidates]
    candidate_goals: Array  # [candidates]
    choice_rows: Array  # [goals, choices]: rows of the symbols, nodes and candidates, in that order
    admits: Array  # [goals, choices]
    energies: Array  # [goals, 2 * ENERGY_INPUTS]


def padded(rows: Sequence[NDArray[Any]], filler: int = 0) -> NDArray[np.int64]:
    table = np.full((len(rows), max(1, *map(len, rows)), *rows[0].shape[1:]), filler, np.int64)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table


def collate(observations: Sequence[Observation], put: Callable[[NDArray[Any]], Array]) -> Batch:
    """`put` moves an array to the network's backend."""
    fields = Observation(*zip(*observations, strict=True))  # type: ignore[arg-type]
    nodes, candidates = (np.array(list(map(len, f))) for f in (fields.node_words, fields.traits))
    goals, roots = np.arange(len(observations)), np.cumsum(nodes) - nodes
    links = np.concatenate(fields.links).astype(np.int64)
    links[:, :2] += np.repeat(roots, list(map(len, fields.links)))[:, None]
    in_target = np.zeros((nodes.sum(), 1), np.float32)
    in_target[links[links[:, 2] == IN_TARGET, 1]] = 1
    symbols = len(SYMBOLS)
    firsts = symbols + nodes.sum() + np.cumsum(candidates) - candidates
    choice_rows = [
        np.concatenate([np.arange(symbols), symbols + root + np.arange(n), first + np.arange(c)])
        for root, n, first, c in zip(roots, nodes, firsts, candidates, strict=True)
    ]
    batch = Batch(
        np.concatenate(fields.node_words).astype(np.int64),
        np.ascontiguousarray(links.T),
        roots,
        np.repeat(goals, nodes),
        in_target,
        np.concatenate(fields.lemma_words).astype(np.int64),
        np.concatenate(fields.traits).astype(np.float32),
        np.concatenate(fields.places) + np.repeat(roots, candidates),
        np.repeat(goals, candidates),
        padded(choice_rows),
        padded(list(fields.admits)),
        np.stack(list(fields.energies)).astype(np.float32),
    )
    return Batch(*map(put, batch))
