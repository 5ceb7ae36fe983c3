"""The Brain's stored weights, with a header that says what they fit."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from assistant.tensor_files import Arrays, TensorHeader, shipped
from lean_bridge.errors import MathesisError

WEIGHTS = "brain.safetensors"


class Shape(BaseModel, frozen=True):
    width: int = Field(64, ge=8, le=1024, multiple_of=4)
    layers: int = Field(3, ge=1, le=24)


class WeightsHeader(TensorHeader):
    key, description = "mathesis_brain", "the Brain's weights"
    shape: Shape
    operators: tuple[str, ...]
    symbols: tuple[str, ...]
    sha256: str


@dataclass(frozen=True)
class Weights:
    """`operators` and `symbols` name the rows of the tables that have one for each."""

    shape: Shape
    operators: tuple[str, ...]
    symbols: tuple[str, ...]
    arrays: Arrays

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name} {array.shape} {array.dtype}".encode() + array.tobytes())
        return digest.hexdigest()

    def pack(self) -> bytes:
        return WeightsHeader(
            shape=self.shape, operators=self.operators, symbols=self.symbols, sha256=self.digest
        ).pack(self.arrays)

    @classmethod
    def read(cls, path: Path) -> "Weights":
        header, arrays = WeightsHeader.read(path)
        weights = cls(header.shape, header.operators, header.symbols, arrays)
        if weights.digest != header.sha256:
            raise MathesisError(f"{path} is damaged: its checksum does not match")
        return weights


def shipped_weights() -> Path:
    return shipped(WEIGHTS)
