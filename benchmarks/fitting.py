"""Trains a `Perceptron`, for `fit_premises` and `fit_outcomes`."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from assistant.perceptron import Floats, Perceptron

_BATCH = 1024


def fit_perceptron(
    inputs: Sequence[str],
    rows: Floats,
    targets: Floats,
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    widths: Sequence[int],
    epochs: int,
    decay: float = 0.01,
) -> Perceptron:
    """`widths` are those of the hidden layers and of the output. `loss` is told the targets."""
    torch.manual_seed(0)
    mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.25)
    data, wanted = torch.from_numpy((rows - mean) / spread), torch.from_numpy(targets)
    sizes = zip([len(inputs), *widths], widths, strict=False)
    linear = [torch.nn.Linear(*size) for size in sizes]
    network = torch.nn.Sequential(*(part for one in linear for part in (one, torch.nn.ReLU())))[:-1]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay)
    steps = epochs * -(-len(data) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(data)).split(_BATCH):
            optimiser.zero_grad()
            loss(network(data[batch]), wanted[batch]).backward()
            optimiser.step()
            schedule.step()
    layers = [torch.vstack([one.weight.T, one.bias]).detach().numpy() for one in linear]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Perceptron(tuple(inputs), tuple(layers))
