"""All that a run needs to go on exactly as it would have: one file, replaced whole."""

from collections.abc import Mapping
from typing import Any

import torch
from pydantic import BaseModel
from torch import Tensor

from assistant.brain.lemmas import with_every_trait
from assistant.brain.parameters import BY_TRAIT
from assistant.jobs.folder import Folder
from assistant.tensor_files import Arrays, TensorHeader
from assistant.training.layouts import CHECKPOINT
from lean_bridge.errors import MathesisError

Figures = dict[str, float]


class Point(BaseModel):
    """Of the curves."""

    step: int
    training: Figures
    validation: Figures


class TrainingState(TensorHeader):
    key, description = "mathesis_checkpoint", "a checkpoint"
    settings: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    history: list[Point] = []  # noqa: RUF012
    unreported: list[Figures] = []  # noqa: RUF012  # of the steps since the last point


def save(folder: Folder, state: TrainingState, model: Mapping[str, Tensor], optimiser: Any) -> None:
    tensors = {f"network {name}": tensor for name, tensor in model.items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index} {name}": tensor for name, tensor in moments.items()}
    folder.write(CHECKPOINT, state.pack({n: t.detach().cpu().numpy() for n, t in tensors.items()}))


def restore(
    folder: Folder, settings: dict[str, Any], model: Mapping[str, Tensor], optimiser: Any
) -> TrainingState:
    """Fills `model` and `optimiser` from the folder's checkpoint, if it has one."""
    if not (path := folder.path / CHECKPOINT).exists():
        return TrainingState(settings=settings)
    state, arrays = TrainingState.read(path)
    folder.require_same(settings, state.settings)
    _add_new_traits(arrays, model, optimiser)
    groups: dict[str, dict[str, Tensor]] = {}
    for key, array in arrays.items():
        owner, _, name = key.partition(" ")
        groups.setdefault(owner, {})[name] = torch.from_numpy(array)
    stored = groups.pop("network", {})
    for name, tensor in model.items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise MathesisError(f"{path} does not fit this release's network; give another --out")
        tensor.detach().copy_(stored[name])
    moments = {int(index): tensors for index, tensors in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return state


def _add_new_traits(arrays: Arrays, model: Mapping[str, Tensor], optimiser: Any) -> None:
    """A checkpoint may be from a Brain that saw fewer traits of a lemma."""
    optimised = [id(tensor) for group in optimiser.param_groups for tensor in group["params"]]
    for name, tensor in model.items():
        if name.removeprefix("brain.") == BY_TRAIT:
            index = optimised.index(id(tensor))
            for key in arrays.keys() & {
                f"network {name}",
                f"{index} exp_avg",
                f"{index} exp_avg_sq",
            }:
                arrays[key] = with_every_trait(arrays[key])
