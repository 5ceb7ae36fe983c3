"""A small network over named numbers. Retrieval and the Brain's outcomes each have one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assistant.tensor_files import TensorHeader
from lean_bridge.errors import MathesisError

Floats = NDArray[np.float32]

_BLOCK = 64  # For more rows at once BLAS would start threads, and Lean needs the other cores.


class _Header(TensorHeader):
    key, description = "mathesis_perceptron", "a perceptron"
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Perceptron:
    """Each layer is a matrix whose last row is the bias. There is a ReLU between layers."""

    inputs: tuple[str, ...]
    layers: tuple[Floats, ...]

    def __call__(self, rows: Floats) -> Floats:
        count = len(rows)
        blocks = np.zeros((-(-count // _BLOCK), _BLOCK, rows.shape[1]), np.float32)
        blocks.reshape(-1, rows.shape[1])[:count] = rows
        for depth, layer in enumerate(self.layers):
            blocks = (np.maximum(blocks, 0) if depth else blocks) @ layer[:-1] + layer[-1]
        return blocks.reshape(-1, blocks.shape[2])[:count]

    def pack(self) -> bytes:
        arrays = {str(at): np.ascontiguousarray(layer) for at, layer in enumerate(self.layers)}
        return _Header(inputs=self.inputs).pack(arrays)

    @classmethod
    def read(cls, path: Path, inputs: Sequence[str]) -> "Perceptron":
        header, arrays = _Header.read(path)
        if header.inputs != tuple(inputs):
            raise MathesisError(f"{path} was trained on other inputs than this release has")
        return cls(header.inputs, tuple(arrays[str(at)] for at in range(len(arrays))))


def sigmoid(logits: Floats) -> Floats:
    found: Floats = np.exp(-np.logaddexp(0, -logits))
    return found
