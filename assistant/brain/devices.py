"""Where a trained network runs: in NumPy on the CPU, and in torch on a GPU."""

from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.brain.batch import Array
from assistant.extras import require_extra
from lean_bridge.errors import MathesisError


class Backend(NamedTuple):
    """An array library, and the few operations that NumPy and torch spell differently."""

    library: ModuleType
    put: Callable[[NDArray[Any]], Array]
    get: Callable[[Array], NDArray[Any]]
    sums: Callable[[Array, Array, int], Array]  # of [rows, width], by group, for so many groups


def _sums(rows: Array, groups: Array, count: int) -> Array:
    width = rows.shape[1]
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, rows.ravel(), count * width).astype(np.float32).reshape(count, width)


NUMPY = Backend(np, np.asarray, np.asarray, _sums)


def torch_backend(device: str) -> Backend:
    import torch

    from assistant.brain.encoder import sums

    return Backend(torch, lambda a: torch.tensor(a, device=device), lambda t: t.cpu().numpy(), sums)


def find_device(name: str) -> str:
    if name == "cpu" or (name == "auto" and find_spec("torch") is None):
        return "cpu"
    require_extra("train", f"--device {name}")
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        return next((kind for kind, is_present in present.items() if is_present), "cpu")
    if not present.get(name):
        raise MathesisError(f"torch finds no {name} device here; give --device auto or cpu")
    return str(name)


def find_backend(name: str) -> Backend:
    device = find_device(name)
    return NUMPY if device == "cpu" else torch_backend(device)
