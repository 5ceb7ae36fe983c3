"""The array operations that NumPy and torch spell differently.

Proving runs the network in NumPy, so it needs no torch, which on Linux brings gigabytes of CUDA
libraries. Training and GPUs use `torch_backend.py`.
"""

from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.brain.batch import Array
from assistant.extras import require_extra
from lean_bridge.errors import MathesisError

_NORM_EPSILON = 1e-5  # torch's default


class Backend:
    library: Any = np

    def put(self, array: NDArray[Any]) -> Array:
        return array

    def get(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def rows(self, table: Array, indices: Array) -> Array:
        return table[indices]

    def bags(self, table: Array, words: Array) -> Array:
        """The sum of the vectors of each row's words. Word 0 is padding."""
        return table[words].sum(1)

    def sums(self, rows: Array, groups: Array, count: int) -> Array:
        """[count, width]: the sum of the rows in each group."""
        width = rows.shape[1]
        cells = (groups[:, None] * width + np.arange(width)).ravel()
        totals = np.bincount(cells, rows.ravel(), count * width)
        return totals.astype(np.float32).reshape(count, width)

    def linear(self, rows: Array, weight: Array, bias: Array | None) -> Array:
        return rows @ weight.T if bias is None else rows @ weight.T + bias

    def norm(self, rows: Array, weight: Array, bias: Array) -> Array:
        centred = rows - rows.mean(1)[:, None]
        variance = (centred * centred).mean(1)[:, None]
        return centred / (variance + _NORM_EPSILON) ** 0.5 * weight + bias

    def dropout(self, rows: Array) -> Array:
        return rows


NUMPY = Backend()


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
