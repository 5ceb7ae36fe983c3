"""The Brain's forward pass, for NumPy and torch alike.

A hypergraph transformer encodes the goal: in each layer an edge attends to its operands, and then a
node to its edges. Heads give the value, the operator and the premises. A GRU then chooses the
operator's operands one at a time, by pointing at symbols, nodes and candidate lemmas.

Arguments and results are the backend's arrays. `parameters.py` lists the parameters.
"""

from typing import NamedTuple

import numpy as np

from assistant.brain.backends import Backend
from assistant.brain.batch import Array, Batch
from assistant.brain.grammar import SYMBOL_NAMES, Need
from assistant.brain.lemmas import without_unlearnt_traits
from assistant.brain.parameters import BY_TRAIT, parameters_from
from assistant.brain.weights import Weights

MASKED = -1e9  # A softmax gives it exactly nothing, and a row of it is no NaN.
_HEADS = 4
_LARGEST_SCORE = 15.0  # Bounded scores need no maximum taken from them before `exp`.


class Encoding(NamedTuple):
    nodes: Array  # [nodes, width]
    goals: Array  # [goals, width]


class Choices(NamedTuple):
    keys: Array  # [goals, choices, width]
    biases: Array  # [goals, choices]: for a lemma, how likely it is to be used at all
    admits: Array  # [goals, choices]


class Network:
    def __init__(self, weights: Weights, operators: tuple[str, ...], backend: Backend) -> None:
        """An operator's number is its place in `operators`."""
        self.shape, self.operators, self.backend = weights.shape, operators, backend
        self.parameters = {
            name: backend.put(array) for name, array in parameters_from(weights, operators).items()
        }
        self._library = backend.library

    def weights(self) -> Weights:
        arrays = {n: self.backend.get(p).astype(np.float16) for n, p in self.parameters.items()}
        arrays[BY_TRAIT] = without_unlearnt_traits(arrays[BY_TRAIT])
        return Weights(self.shape, self.operators, SYMBOL_NAMES, arrays)

    def encode(self, batch: Batch) -> Encoding:
        rows, sums = self.backend.rows, self.backend.sums
        nodes = self._norm("node_norm", self._bags(batch.node_words))
        nodes = nodes + rows(self._linear("energies", batch.energies), batch.node_goals)
        edges, operands, positions = batch.links
        for layer in (f"layers.{index}" for index in range(self.shape.layers)):
            nodes = self._attend(f"{layer}.composition", nodes, edges, operands, positions)
            nodes = self._attend(f"{layer}.context", nodes, operands, edges, positions)
            nodes = nodes + self._perceptron(f"{layer}.feed_forward", nodes)
            nodes = self._norm(f"{layer}.norm", nodes)
        count, parts = len(batch.roots), [rows(nodes, batch.roots)]
        for share in (batch.in_target, 1 - batch.in_target):
            size = sums(share, batch.node_goals, count).clip(1)
            parts.append(sums(nodes * share, batch.node_goals, count) / size)
        summary = self._perceptron("summary.0", self._library.concatenate(parts, axis=1))
        return Encoding(nodes, self.backend.dropout(self._norm("summary.1", summary)))

    def embed_lemmas(self, words: Array) -> Array:
        """A lemma's vector depends on no goal, so it can be cached."""
        return self._linear("lemma", self._norm("lemma_norm", self._bags(words)))

    def choices(self, batch: Batch, encoding: Encoding, lemmas: Array) -> Choices:
        rows, join, width = self.backend.rows, self._library.concatenate, self.shape.width
        wanted = rows(self._linear("wanted", encoding.goals), batch.candidate_goals)
        hidden = (
            self._linear("traits", batch.traits)
            + lemmas * (0.3 + 0.3 * wanted[:, width:])
            + rows(self._linear("place", encoding.nodes), batch.places)
            + wanted[:, :width]
        )
        candidates = self._linear("candidate", hidden.clip(0))
        others = join([self.parameters["symbols.weight"], self._linear("node_key", encoding.nodes)])
        premises = self._linear("premise_head", candidates.clip(0))[:, 0]
        keys = join([others, candidates])
        biases = join([self._library.zeros_like(others[:, 0]), premises])
        return Choices(rows(keys, batch.choice_rows), rows(biases, batch.choice_rows), batch.admits)

    def value_logits(self, encoding: Encoding) -> Array:
        return self._perceptron("value_head", encoding.goals)[:, 0]

    def operator_logits(self, encoding: Encoding) -> Array:
        return self._linear("operator_head", encoding.goals)

    def premise_logits(self, choices: Choices) -> Array:
        return self._library.where(choices.admits >> Need.PREMISE & 1 == 1, choices.biases, MASKED)

    def embedding(self, table: str, indices: Array) -> Array:
        return self.backend.rows(self.parameters[f"{table}.weight"], indices)

    def pick(self, table: Array, indices: Array) -> Array:
        """Each goal's own rows: [goals, n, width] and [goals, k] to [goals, k, width]."""
        goals, count, width = table.shape
        starts = self.backend.put(count * np.arange(goals)[:, None])
        return self.backend.rows(table.reshape(-1, width), starts + indices)

    def advance(self, memory: Array, previous: Array, needs: Array) -> Array:
        """One step of the GRU, after the operator's embedding or the last choice's key."""
        parameters, tanh, width = self.parameters, self._library.tanh, self.shape.width
        given, held = (
            self.backend.linear(
                rows, parameters[f"decoder.weight_{side}_l0"], parameters[f"decoder.bias_{side}_l0"]
            )
            for side, rows in (("ih", previous + self.embedding("needs", needs)), ("hh", memory))
        )
        gates = 0.5 + 0.5 * tanh(0.5 * (given + held)[..., : 2 * width])  # a sigmoid, without `exp`
        reset, update = gates[..., :width], gates[..., width:]
        new = tanh(given[..., 2 * width :] + reset * held[..., 2 * width :])
        return new + update * (memory - new)

    def pointer_logits(
        self, encoding: Encoding, memories: Array, needs: Array, choices: Choices
    ) -> Array:
        """[goals, rows, choices], for `memories` [goals, rows, width] and `needs` [goals, rows]."""
        goals = self._library.broadcast_to(encoding.goals[:, None], memories.shape)
        queries = self._linear("pointer", self._library.concatenate([memories, goals], axis=2))
        logits = queries @ choices.keys.swapaxes(1, 2) * self.shape.width**-0.5
        meets_need = choices.admits[:, None] >> needs[..., None] & 1 == 1
        return self._library.where(meets_need, logits + choices.biases[:, None], MASKED)

    def _attend(
        self, phase: str, nodes: Array, readers: Array, sources: Array, positions: Array
    ) -> Array:
        """A node that reads nothing, such as a leaf or a root, keeps its residual."""
        rows, sums, (count, width) = self.backend.rows, self.backend.sums, nodes.shape
        split = (len(readers), _HEADS, width // _HEADS)
        placed = rows(nodes, sources) + self.embedding(f"{phase}.position", positions)
        keys, values = self._linear(f"{phase}.key", placed), self._linear(f"{phase}.value", placed)
        queries = rows(self._linear(f"{phase}.query", nodes), readers)
        scores = (queries * keys).reshape(split).sum(2) * split[2] ** -0.5
        weights = self._library.exp(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE))
        weights = weights / rows(sums(weights, readers, count), readers)
        weighted = (weights[..., None] * values.reshape(split)).reshape(len(readers), width)
        read = self._linear(f"{phase}.output", sums(weighted, readers, count))
        return self._norm(f"{phase}.norm", nodes + read)

    def _bags(self, words: Array) -> Array:
        return self.backend.bags(self.parameters["words.weight"], words)

    def _linear(self, name: str, rows: Array) -> Array:
        weight, bias = self.parameters[f"{name}.weight"], self.parameters.get(f"{name}.bias")
        return self.backend.linear(rows, weight, bias)

    def _perceptron(self, name: str, rows: Array) -> Array:
        return self._linear(f"{name}.2", self._linear(f"{name}.0", rows).clip(0))

    def _norm(self, name: str, rows: Array) -> Array:
        weight, bias = self.parameters[f"{name}.weight"], self.parameters[f"{name}.bias"]
        return self.backend.norm(rows, weight, bias)
