"""The Brain's network: the encoder, and its heads for operators, pointers, premises and value.

This is the form that is trained. A change here needs the same change in `inference.py`.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from assistant.brain.batch import Batch
from assistant.brain.encoder import Layer, perceptron, sums
from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, Need
from assistant.brain.lemmas import TRAITS
from assistant.brain.observation import ENGINES
from assistant.brain.parameters import MASKED
from assistant.brain.view import IN_TARGET
from assistant.brain.weights import Shape
from assistant.brain.words import WORDS

_WORD_SCALE = 0.02
_DROPOUT = 0.1


class Encoding(NamedTuple):
    nodes: Tensor  # [nodes, width]
    goals: Tensor  # [goals, width]


class Choices(NamedTuple):
    keys: Tensor  # [goals, choices, width]
    biases: Tensor  # [goals, choices]: for a lemma, how likely it is to be used at all
    admits: Tensor  # [goals, choices]


def tensors(batch: Batch, device: str) -> Batch:
    return Batch(*(torch.from_numpy(array).to(device) for array in batch))


def rows_of(table: Tensor, rows: Tensor) -> Tensor:
    """[goals, n, width] and [goals, k] to [goals, k, width]."""
    return table.gather(1, rows.unsqueeze(2).expand(-1, -1, table.shape[2]))


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.words = nn.EmbeddingBag(WORDS, width, mode="sum")
        nn.init.normal_(self.words.weight, std=_WORD_SCALE)
        self.node_norm, self.lemma_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.energies = nn.Linear(2 * len(ENGINES), width, bias=False)
        nn.init.zeros_(self.energies.weight)  # A library's steps have none to learn from.
        self.layers = nn.ModuleList(Layer(width) for _ in range(shape.layers))
        self.summary = nn.Sequential(perceptron(3 * width, 3 * width, width), nn.LayerNorm(width))
        self.value_head = perceptron(width, width, 1)

        self.traits = nn.Linear(TRAITS, width)
        self.lemma, self.place = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.wanted = nn.Linear(width, 2 * width)
        self.candidate = nn.Linear(width, width)
        self.premise_head = nn.Linear(width, 1)

        self.operator_head = nn.Linear(width, len(OPERATOR_NAMES))
        self.operators = nn.Embedding(len(OPERATOR_NAMES), width)
        self.symbols = nn.Embedding(len(SYMBOLS), width)
        self.needs = nn.Embedding(len(Need), width)
        self.node_key = nn.Linear(width, width)
        self.decoder = nn.GRU(width, width, batch_first=True)
        self.pointer = nn.Linear(2 * width, width)

    def encode(self, batch: Batch) -> Encoding:
        nodes = self.node_norm(self._embed(batch.node_words))
        nodes = nodes + self.energies(batch.energies).index_select(0, batch.node_goals)
        _, operands, positions = torch.unbind(batch.links)
        in_target = nodes.new_zeros(len(nodes)).index_fill_(0, operands[positions == IN_TARGET], 1)
        for layer in self.layers:
            nodes = layer(nodes, batch.links)
        count, parts = len(batch.roots), [nodes.index_select(0, batch.roots)]
        for share in (in_target.unsqueeze(1), 1 - in_target.unsqueeze(1)):
            size = sums(share, batch.node_goals, count).clamp(min=1)
            parts.append(sums(nodes * share, batch.node_goals, count) / size)
        goals = self.summary(torch.cat(parts, 1))
        return Encoding(nodes, functional.dropout(goals, _DROPOUT, self.training))

    def embed_lemmas(self, words: Tensor) -> Tensor:
        """A lemma's vector depends on no goal, so it can be kept."""
        return self.lemma(self.lemma_norm(self._embed(words)))

    def choices(self, batch: Batch, encoding: Encoding, lemmas: Tensor) -> Choices:
        shift, scale = (
            self.wanted(encoding.goals).index_select(0, batch.candidate_goals).chunk(2, 1)
        )
        places = self.place(encoding.nodes).index_select(0, batch.places)
        hidden = torch.relu(
            self.traits(batch.traits) + lemmas * (0.3 + 0.3 * scale) + places + shift
        )
        candidates = self.candidate(hidden)
        keys = torch.cat([self.symbols.weight, self.node_key(encoding.nodes), candidates])
        premises = self.premise_head(torch.relu(candidates)).squeeze(1)
        biases = functional.pad(premises, (len(keys) - len(premises), 0))
        rows, shape = batch.menus.flatten(), batch.menus.shape
        return Choices(
            keys.index_select(0, rows).view(*shape, -1),
            biases.index_select(0, rows).view(shape).float(),
            batch.admits,
        )

    def value_logits(self, encoding: Encoding) -> Tensor:
        return self.value_head(encoding.goals).squeeze(1).float()

    def operator_logits(self, encoding: Encoding) -> Tensor:
        return self.operator_head(encoding.goals).float()

    @staticmethod
    def premise_logits(choices: Choices) -> Tensor:
        return choices.biases.masked_fill(choices.admits >> Need.PREMISE & 1 == 0, MASKED)

    def advance(self, memory: Tensor, previous: Tensor, needs: Tensor) -> Tensor:
        """[rows, width], [rows, steps, width] and [rows, steps] to the memory after each step."""
        inputs = previous + self.needs(needs)
        return self.decoder(inputs, memory.to(inputs.dtype).unsqueeze(0).contiguous())[0]

    def pointer_logits(
        self, goals: Tensor, memories: Tensor, needs: Tensor, choices: Choices
    ) -> Tensor:
        """[goals, rows, choices], for `memories` [goals, rows, width] and `needs` [goals, rows]."""
        queries = self.pointer(torch.cat([memories, goals.unsqueeze(1).expand_as(memories)], 2))
        logits = (queries @ choices.keys.transpose(1, 2)).float() * self.shape.width**-0.5
        is_masked = choices.admits.unsqueeze(1) >> needs.unsqueeze(2) & 1 == 0
        return (logits + choices.biases.unsqueeze(1)).masked_fill(is_masked, MASKED)

    def _embed(self, words: Tensor) -> Tensor:
        """Dropping words in training makes a name that was never seen nothing new."""
        is_kept = words != 0
        if self.training:
            is_kept &= torch.rand(words.shape, device=words.device) > _DROPOUT
        counts = is_kept.sum(1)
        return self.words(words[is_kept], counts.cumsum(0) - counts)
