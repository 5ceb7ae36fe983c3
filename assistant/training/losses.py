"""The losses of behaviour cloning: each a mean over the batch's examples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from assistant.brain.batch import collate, padded
from assistant.brain.network import Network
from assistant.training.shards import Example

_ABSENT = -1


def losses(network: Network, examples: Sequence[Example]) -> dict[str, Tensor]:
    put = network.backend.put
    batch = collate([example.observation for example in examples], put)
    *choice_labels, values = zip(*(example.labels for example in examples), strict=True)
    operators, tokens, premises = (put(padded(column, _ABSENT)) for column in choice_labels)
    wanted = put(np.array([value[0] if len(value) else _ABSENT for value in values], np.float32))

    encoding = network.encode(batch)
    choices = network.choices(batch, encoding, network.embed_lemmas(batch.lemma_words))
    needs, chosen = tokens.clamp(min=0).unbind(2)
    first = network.embedding("operators", operators.clamp(min=0))
    previous = torch.cat([first, network.pick(choices.keys, chosen[:, :-1])], 1)  # teacher forcing
    memories = [encoding.goals]
    for step in zip(previous.unbind(1), needs.unbind(1), strict=True):
        memories.append(network.advance(memories[-1], *step))
    pointers = network.pointer_logits(encoding, torch.stack(memories[1:], 1), needs, choices)

    premise_counts = (premises != _ABSENT).sum(1).clamp(min=1)
    value = binary_cross_entropy_with_logits(
        network.value_logits(encoding), wanted.clamp(min=0), reduction="none"
    )
    each = {
        "operator": _cross_entropy(network.operator_logits(encoding), operators),
        "operands": _cross_entropy(pointers, tokens[..., 1:]).sum(1),
        "premises": _cross_entropy(network.premise_logits(choices), premises) / premise_counts,
        "value": value * (wanted != _ABSENT),
    }
    return {name: loss.mean() for name, loss in each.items()}


def _cross_entropy(logits: Tensor, right: Tensor) -> Tensor:
    """Summed over the last dimension of `right`."""
    picked = logits.log_softmax(-1).gather(-1, right.clamp(min=0))
    return -(picked * (right != _ABSENT)).sum(-1)
