"""Ranks the actions and premises of goals with the network. Any number of threads may call it."""

import threading
from collections.abc import Sequence
from math import exp

import numpy as np
from threadpoolctl import ThreadpoolController

from assistant.actions.action import Lemma
from assistant.brain.batch import collate
from assistant.brain.decoding import Beam, decode
from assistant.brain.devices import NUMPY, Backend
from assistant.brain.grammar import CHOOSABLE, OPERATOR_NAMES, SYMBOLS, Menu, Need
from assistant.brain.inference import Floats, Inference, log_softmax, masked
from assistant.brain.observation import Observation, observe
from assistant.brain.ranker import BrainInput, Ranking
from assistant.brain.weights import Weights

_CACHED_LEMMAS = 50_000


class Brain:
    def __init__(self, weights: Weights, backend: Backend = NUMPY) -> None:
        self._network = Inference(weights, backend)
        self._operators = CHOOSABLE & set(weights.operators)
        self._new_symbols = [i for i, s in enumerate(SYMBOLS) if s.name not in weights.symbols]
        self._lemmas: dict[bytes, Floats] = {}
        self._lock = threading.Lock()
        self._threads = ThreadpoolController().select(user_api="blas")

    def rank(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking]:
        observations, menus = zip(*map(observe, inputs), strict=True)
        network, batch = self._network, collate(observations)
        # Arrays this small gain nothing from more threads, and Lean needs the other cores.
        with self._lock, self._threads.limit(limits=1):
            encoding = network.encode(batch)
            values = np.exp(-np.logaddexp(0, -network.value_logits(encoding))).tolist()
            if not width:
                return list(map(Ranking, values))
            batch.admits[:, self._new_symbols] = 0
            choices = network.choices(batch, encoding, self._embed(observations))
            allowed = np.array(list(map(self._allowed, inputs)))
            beams = decode(network, encoding, choices, allowed, width)
        premises = np.exp(log_softmax(masked(choices.biases, choices.admits, Need.PREMISE)))
        return list(map(_ranking, menus, values, beams, premises.tolist()))

    def _allowed(self, shown: BrainInput) -> list[bool]:
        names = self._operators & (self._operators if shown.operators is None else shown.operators)
        return [
            name in names and (name != "srk" or bool(shown.witnesses)) for name in OPERATOR_NAMES
        ]

    def _embed(self, observations: Sequence[Observation]) -> Floats:
        rows = [row for observation in observations for row in observation.lemma_words]
        if len(self._lemmas) > _CACHED_LEMMAS:
            self._lemmas.clear()
        keys = [row.tobytes() for row in rows]
        if new := {
            key: row for key, row in zip(keys, rows, strict=True) if key not in self._lemmas
        }:
            vectors = self._network.embed_lemmas(np.stack(list(new.values())))
            self._lemmas.update(zip(new, vectors, strict=True))
        table = np.array([self._lemmas[key] for key in keys], np.float32)
        return table.reshape(-1, self._network.shape.width)


def _ranking(menu: Menu, value: float, beams: list[Beam], chances: list[float]) -> Ranking:
    actions = ((menu.read(OPERATOR_NAMES[b.operator], b.choices), exp(b.score)) for b in beams)
    premises = (
        (operand.name, chance)
        for operand, admits, chance in zip(menu.operands, menu.admits, chances, strict=False)
        if admits >> Need.PREMISE & 1 and isinstance(operand, Lemma)
    )
    return Ranking(value, tuple(actions), tuple(sorted(premises, key=lambda pair: -pair[1])))
