"""The forward pass of a trained `Network`, written so that NumPy can run it.

This is why proving needs no torch, which on Linux brings gigabytes of CUDA libraries. It uses only
what NumPy and torch spell alike, so a GPU runs it too. A test holds it equal to `Network`.
Public methods take and give NumPy arrays; an `Encoding` stays on the device.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.brain.batch import Array, Batch
from assistant.brain.devices import Backend
from assistant.brain.parameters import HEADS, LARGEST_SCORE, MASKED, blank_parameters, fill
from assistant.brain.view import IN_TARGET
from assistant.brain.weights import Weights

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_NORM_EPSILON = 1e-5


class Encoding(NamedTuple):
    nodes: Array  # [nodes, width]
    goals: Array  # [goals, width]


class Choices(NamedTuple):
    keys: Array  # [goals, choices, width], on the device
    biases: Floats  # [goals, choices]
    admits: Indices  # [goals, choices]


class Inference:
    def __init__(self, weights: Weights, backend: Backend) -> None:
        self.shape = weights.shape
        parameters = blank_parameters(weights.shape)
        fill(parameters, weights)
        parameters["words.weight"][0] = 0  # the padding
        self._parameters = {name: backend.put(array) for name, array in parameters.items()}
        self._library, self._put, self._get, self._sums = backend

    def encode(self, batch: Batch) -> Encoding:
        put, goals = self._put, self._put(batch.node_goals)
        nodes = self._norm("node_norm", self._rows("words", put(batch.node_words)).sum(1))
        nodes = nodes + self._linear("energies", put(batch.energies))[goals]
        edges, operands, positions = map(put, batch.links)
        for layer in (f"layers.{index}" for index in range(self.shape.layers)):
            nodes = self._attend(f"{layer}.composition", nodes, edges, operands, positions)
            nodes = self._attend(f"{layer}.context", nodes, operands, edges, positions)
            nodes = nodes + self._perceptron(f"{layer}.feed_forward", nodes)
            nodes = self._norm(f"{layer}.norm", nodes)
        in_target = np.zeros((len(nodes), 1), np.float32)
        in_target[batch.links[1, batch.links[2] == IN_TARGET]] = 1
        count, parts = len(batch.roots), [nodes[put(batch.roots)]]
        for share in (put(in_target), put(1 - in_target)):
            size = self._sums(share, goals, count).clip(1)
            parts.append(self._sums(nodes * share, goals, count) / size)
        summary = self._perceptron("summary.0", self._library.concatenate(parts, axis=1))
        return Encoding(nodes, self._norm("summary.1", summary))

    def embed_lemmas(self, words: NDArray[Any]) -> Floats:
        bags = self._rows("words", self._put(words.astype(np.int64))).sum(1)
        return self._get(self._linear("lemma", self._norm("lemma_norm", bags)))

    def choices(self, batch: Batch, encoding: Encoding, lemmas: Floats) -> Choices:
        put, width = self._put, self.shape.width
        wanted = self._linear("wanted", encoding.goals)[put(batch.candidate_goals)]
        hidden = (
            self._linear("traits", put(batch.traits))
            + put(lemmas) * (0.3 + 0.3 * wanted[:, width:])
            + self._linear("place", encoding.nodes)[put(batch.places)]
            + wanted[:, :width]
        )
        candidates = self._linear("candidate", hidden.clip(0))
        nodes = self._linear("node_key", encoding.nodes)
        keys = self._library.concatenate([self._parameters["symbols.weight"], nodes, candidates])
        premises = self._get(self._linear("premise_head", candidates.clip(0)))[:, 0]
        biases = np.concatenate([np.zeros(len(keys) - len(premises), np.float32), premises])
        return Choices(keys[put(batch.menus)], biases[batch.menus], batch.admits)

    def value_logits(self, encoding: Encoding) -> Floats:
        return self._get(self._perceptron("value_head", encoding.goals))[:, 0]

    def operator_logits(self, encoding: Encoding) -> Floats:
        return self._get(self._linear("operator_head", encoding.goals))

    def begin(self, encoding: Encoding, operators: Indices, needs: Indices) -> Array:
        """The decoder's memory [goals, rows, width] after each operator."""
        previous = self._rows("operators", self._put(operators))
        return self._advance(encoding.goals[:, None], previous, needs)

    def extend(
        self, memories: Array, origins: Indices, choices: Choices, chosen: Indices, needs: Indices
    ) -> Array:
        """The memory after a row of `memories` takes one more choice."""
        put, goals = self._put, self._put(np.arange(len(origins))[:, None])
        return self._advance(memories[goals, put(origins)], choices.keys[goals, put(chosen)], needs)

    def pointer_logits(
        self, encoding: Encoding, memories: Array, needs: Indices, choices: Choices
    ) -> Floats:
        """[goals, rows, choices]."""
        goals = self._library.broadcast_to(encoding.goals[:, None], memories.shape)
        queries = self._linear("pointer", self._library.concatenate([memories, goals], axis=2))
        logits = self._get(queries @ choices.keys.swapaxes(1, 2)) * self.shape.width**-0.5
        return masked(logits + choices.biases[:, None], choices.admits[:, None], needs[..., None])

    def _advance(self, memory: Array, previous: Array, needs: Indices) -> Array:
        """A step of a GRU. The logistic function is spelt with `tanh`, which cannot overflow."""
        parameters, tanh, width = self._parameters, self._library.tanh, self.shape.width
        inputs = previous + self._rows("needs", self._put(needs))
        given, held = (
            rows @ parameters[f"decoder.weight_{side}_l0"].T + parameters[f"decoder.bias_{side}_l0"]
            for side, rows in (("ih", inputs), ("hh", memory))
        )
        gates = 0.5 + 0.5 * tanh(0.5 * (given + held)[..., : 2 * width])
        reset, update = gates[..., :width], gates[..., width:]
        new = tanh(given[..., 2 * width :] + reset * held[..., 2 * width :])
        return new + update * (memory - new)

    def _attend(
        self, phase: str, nodes: Array, readers: Array, sources: Array, positions: Array
    ) -> Array:
        count, width = nodes.shape
        split = (len(readers), HEADS, width // HEADS)
        placed = nodes[sources] + self._rows(f"{phase}.position", positions)
        keys, values = self._linear(f"{phase}.key", placed), self._linear(f"{phase}.value", placed)
        scores = (self._linear(f"{phase}.query", nodes)[readers] * keys).reshape(split).sum(2)
        weights = self._library.exp((scores * split[2] ** -0.5).clip(-LARGEST_SCORE, LARGEST_SCORE))
        weights = weights / self._sums(weights, readers, count)[readers]
        weighted = (weights[..., None] * values.reshape(split)).reshape(len(readers), width)
        read = self._linear(f"{phase}.output", self._sums(weighted, readers, count))
        return self._norm(f"{phase}.norm", nodes + read)

    def _rows(self, name: str, indices: Array) -> Array:
        return self._parameters[f"{name}.weight"][indices]

    def _linear(self, name: str, rows: Array) -> Array:
        return rows @ self._parameters[f"{name}.weight"].T + self._parameters.get(f"{name}.bias", 0)

    def _perceptron(self, name: str, rows: Array) -> Array:
        return self._linear(f"{name}.2", self._linear(f"{name}.0", rows).clip(0))

    def _norm(self, name: str, rows: Array) -> Array:
        centred = rows - rows.mean(1)[:, None]
        scaled = centred / ((centred * centred).mean(1)[:, None] + _NORM_EPSILON) ** 0.5
        return scaled * self._parameters[f"{name}.weight"] + self._parameters[f"{name}.bias"]


def masked(logits: Floats, admits: Indices, needs: Indices | int) -> Floats:
    """Leaves a chance only to the choices that meet the need."""
    return np.where(admits >> needs & 1, logits, np.float32(MASKED))


def log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted
