"""Ranks scenes with a network. Any number of threads may call it."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from math import exp

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from assistant.actions.action import Lemma
from assistant.brain.batch import collate
from assistant.brain.decoding import Beam, decode
from assistant.brain.grammar import CHOOSABLE, OPERATOR_NAMES, SYMBOLS, Menu, Need
from assistant.brain.loading import network_from
from assistant.brain.observation import Observation, observe
from assistant.brain.scene import Ranking, Scene
from assistant.brain.weights import Weights

_CACHED_LEMMAS = 50_000


class Brain:
    def __init__(self, weights: Weights, device: str = "cpu") -> None:
        self._network = network_from(weights).to(device).eval()
        self._device = device
        self._operators = CHOOSABLE & set(weights.operators)
        self._new_symbols = [i for i, s in enumerate(SYMBOLS) if s.name not in weights.symbols]
        self._lemmas: dict[bytes, NDArray[np.float32]] = {}
        self._lock = threading.Lock()

    def rank(self, scenes: Sequence[Scene], width: int) -> list[Ranking]:
        observations, menus = zip(*map(observe, scenes), strict=True)
        network = self._network
        with self._lock, _one_thread(), torch.inference_mode():
            batch = collate(observations, self._device)
            encoding = network.encode(batch)
            values = network.value_logits(encoding).sigmoid().tolist()
            if not width:
                return list(map(Ranking, values))
            batch.admits[:, self._new_symbols] = 0
            choices = network.choices(batch, encoding, self._embed(observations))
            premises = network.premise_logits(choices).softmax(1).tolist()
            allowed = torch.tensor(list(map(self._allowed, scenes)), device=self._device)
            beams = decode(network, encoding, choices, allowed, width)
        return list(map(_ranking, menus, values, beams, premises))

    def _allowed(self, scene: Scene) -> list[bool]:
        names = self._operators & (self._operators if scene.operators is None else scene.operators)
        return [
            name in names and (name != "srk" or bool(scene.witnesses)) for name in OPERATOR_NAMES
        ]

    def _embed(self, observations: Sequence[Observation]) -> Tensor:
        rows = [row for observation in observations for row in observation.lemma_words]
        if len(self._lemmas) > _CACHED_LEMMAS:
            self._lemmas.clear()
        keys = [row.tobytes() for row in rows]
        if new := {
            key: row for key, row in zip(keys, rows, strict=True) if key not in self._lemmas
        }:
            words = torch.from_numpy(np.stack(list(new.values()))).long().to(self._device)
            vectors = self._network.embed_lemmas(words).cpu().numpy()
            self._lemmas.update(zip(new, vectors, strict=True))
        table = np.array([self._lemmas[key] for key in keys], np.float32)
        return torch.from_numpy(table.reshape(-1, self._network.shape.width)).to(self._device)


def _ranking(menu: Menu, value: float, beams: list[Beam], chances: list[float]) -> Ranking:
    actions = ((menu.read(OPERATOR_NAMES[b.operator], b.choices), exp(b.score)) for b in beams)
    premises = (
        (operand.name, chance)
        for operand, admits, chance in zip(menu.operands, menu.admits, chances, strict=False)
        if admits >> Need.PREMISE & 1 and isinstance(operand, Lemma)
    )
    return Ranking(value, tuple(actions), tuple(sorted(premises, key=lambda pair: -pair[1])))


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """Tensors this small gain nothing from more, and Lean needs the other cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
