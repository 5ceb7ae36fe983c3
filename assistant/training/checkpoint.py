"""All that a run needs to go on exactly as it would have: one file, replaced whole."""

from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel, ValidationError
from safetensors.numpy import save

from assistant.brain.network import Network
from assistant.brain.weights import read_arrays
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically

FORMAT_VERSION = 1
_KEY = "mathesis_checkpoint"


class Point(BaseModel):
    step: int
    training: dict[str, float]
    validation: dict[str, float]


class Progress(BaseModel):
    version: int = FORMAT_VERSION
    settings: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    history: list[Point] = []
    unreported: list[dict[str, float]] = []  # the losses since the last point


def write_checkpoint(path: Path, progress: Progress, network: Network, optimiser: Any) -> None:
    tensors = {f"network {name}": tensor for name, tensor in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index} {name}": tensor for name, tensor in state.items()}
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
    write_atomically(path, save(arrays, {_KEY: progress.model_dump_json()}))


def restore(path: Path, settings: dict[str, Any], network: Network, optimiser: Any) -> Progress:
    if not path.exists():
        return Progress(settings=settings)
    arrays, text = read_arrays(path, _KEY, "a checkpoint")
    try:
        progress = Progress.model_validate_json(text)
    except ValidationError as error:
        raise MathesisError(f"{path} is in a format that this release does not know") from error
    if progress.version != FORMAT_VERSION:
        raise MathesisError(f"{path} is in a format that this release does not know")
    require_same(settings, progress.settings, path.parent)
    groups: dict[str, dict[str, Any]] = {}
    for key, array in arrays.items():
        owner, name = key.split(" ")
        groups.setdefault(owner, {})[name] = torch.from_numpy(array)
    network.load_state_dict(groups.pop("network"))
    state = {int(index): tensors for index, tensors in groups.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return progress


def require_same(settings: dict[str, Any], stored: dict[str, Any], folder: Path) -> None:
    if changed := ", ".join(name for name, value in settings.items() if stored.get(name) != value):
        raise MathesisError(
            f"{folder} holds a run with other settings ({changed}); give another --out"
        )
