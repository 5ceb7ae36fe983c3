"""The losses of behaviour cloning: each a mean over the batch's examples."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from assistant.brain.batch import collate, padded
from assistant.brain.network import Choices, Encoding, Network, rows_of, tensors
from assistant.training.examples import Answer, Example

_ABSENT = -1


def losses(network: Network, examples: Sequence[Example], device: str) -> dict[str, Tensor]:
    batch = tensors(collate([example.observation for example in examples]), device)
    columns = zip(*(example.answer for example in examples), strict=True)
    answers = dict(zip(Answer._fields, columns, strict=True))
    operators, tokens, premises = (
        torch.from_numpy(padded(answers[name], _ABSENT)).to(device)
        for name in ("operator", "tokens", "premises")
    )
    values = [float(value[0]) if len(value) else _ABSENT for value in answers["value"]]
    wanted = torch.tensor(values, dtype=torch.float32, device=device)

    encoding = network.encode(batch)
    choices = network.choices(batch, encoding, network.embed_lemmas(batch.lemma_words))
    pointers = _pointer_logits(network, encoding, choices, operators, tokens)
    premise_counts = (premises != _ABSENT).sum(1).clamp(min=1)
    value = functional.binary_cross_entropy_with_logits(
        network.value_logits(encoding), wanted.clamp(min=0), reduction="none"
    )
    each = {
        "operator": _surprise(network.operator_logits(encoding), operators),
        "operands": _surprise(pointers, tokens[..., 1:]).sum(1),
        "premises": _surprise(network.premise_logits(choices), premises) / premise_counts,
        "value": value * (wanted != _ABSENT),
    }
    return {name: loss.mean() for name, loss in each.items()}


def _pointer_logits(
    network: Network, encoding: Encoding, choices: Choices, operators: Tensor, tokens: Tensor
) -> Tensor:
    """Each step is given the right choice for the one before."""
    needs, chosen = tokens.clamp(min=0).unbind(2)
    first = network.operators(operators.clamp(min=0))
    previous = torch.cat([first, rows_of(choices.keys, chosen[:, :-1])], 1)
    memories = network.advance(encoding.goals, previous, needs)
    return network.pointer_logits(encoding.goals, memories, needs, choices)


def _surprise(logits: Tensor, right: Tensor) -> Tensor:
    """Summed over the last dimension of `right`."""
    picked = logits.log_softmax(-1).gather(-1, right.clamp(min=0))
    return -(picked * (right != _ABSENT)).sum(-1)
