"""Ranks the actions and premises of goals with the network. Any number of threads may call it."""

import threading
from collections.abc import Sequence
from math import exp

import numpy as np
from threadpoolctl import ThreadpoolController

from assistant.actions.action import Lemma
from assistant.brain.backends import NUMPY, Backend, find_device
from assistant.brain.batch import Array, collate
from assistant.brain.decoding import Beam, Floats, decode, log_softmax
from assistant.brain.grammar import CHOOSABLE, OPERATOR_NAMES, SYMBOLS, ChoiceTable, Need
from assistant.brain.network import Network
from assistant.brain.observation import Observation, observe
from assistant.brain.ranker import BrainInput, Ranking
from assistant.brain.weights import Weights
from assistant.perceptron import sigmoid

_CACHED_LEMMAS = 50_000


class Brain:
    def __init__(self, weights: Weights, backend: Backend = NUMPY) -> None:
        self._network = Network(weights, OPERATOR_NAMES, backend)
        self._operators = CHOOSABLE & set(weights.operators)
        self._new_symbols = [i for i, s in enumerate(SYMBOLS) if s.name not in weights.symbols]
        self._lemmas: dict[bytes, Floats] = {}
        self._lock = threading.Lock()
        self._threads = ThreadpoolController().select(user_api="blas")

    def rank(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking]:
        observations, tables = zip(*map(observe, inputs), strict=True)
        network, backend = self._network, self._network.backend
        batch = collate(observations, backend.put)
        # Arrays this small gain nothing from more threads, and Lean needs the other cores.
        with self._lock, self._threads.limit(limits=1):
            encoding = network.encode(batch)
            values = sigmoid(backend.get(network.value_logits(encoding))).tolist()
            if not width:
                return list(map(Ranking, values))
            batch.admits[:, self._new_symbols] = 0
            choices = network.choices(batch, encoding, self._embed(observations))
            allowed = np.array(list(map(self._allowed, inputs)))
            beams = decode(network, encoding, choices, allowed, width)
        premises = np.exp(log_softmax(backend.get(network.premise_logits(choices))))
        return list(map(_ranking, tables, values, beams, premises.tolist()))

    def _allowed(self, shown: BrainInput) -> list[bool]:
        names = self._operators & (self._operators if shown.operators is None else shown.operators)
        return [
            name in names and (name != "srk" or bool(shown.witnesses)) for name in OPERATOR_NAMES
        ]

    def _embed(self, observations: Sequence[Observation]) -> Array:
        backend = self._network.backend
        rows = [row for observation in observations for row in observation.lemma_words]
        if len(self._lemmas) > _CACHED_LEMMAS:
            self._lemmas.clear()
        keys = [row.tobytes() for row in rows]
        if new := {
            key: row for key, row in zip(keys, rows, strict=True) if key not in self._lemmas
        }:
            words = backend.put(np.array(list(new.values()), np.int64))
            vectors = backend.get(self._network.embed_lemmas(words))
            self._lemmas.update(zip(new, vectors, strict=True))
        table = np.array([self._lemmas[key] for key in keys], np.float32)
        return backend.put(table.reshape(-1, self._network.shape.width))


def find_backend(name: str) -> Backend:
    if (device := find_device(name)) == "cpu":
        return NUMPY
    from assistant.brain.torch_backend import TorchBackend

    return TorchBackend(device)


def _ranking(table: ChoiceTable, value: float, beams: list[Beam], chances: list[float]) -> Ranking:
    actions = ((table.read(OPERATOR_NAMES[b.operator], b.choices), exp(b.score)) for b in beams)
    premises = (
        (operand.name, chance)
        for operand, admits, chance in zip(table.operands, table.admits, chances, strict=False)
        if admits >> Need.PREMISE & 1 and isinstance(operand, Lemma)
    )
    return Ranking(value, tuple(actions), tuple(sorted(premises, key=lambda pair: -pair[1])))
