"""A file of weights: safetensors, with a header that says what they fit."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically

FORMAT_VERSION = 1  # It covers what the network is shown, too.
MAX_BYTES = 2**30
_KEY = "mathesis_brain"

Arrays = dict[str, Any]


class Shape(BaseModel, frozen=True):
    width: int = Field(64, ge=8, le=1024, multiple_of=4)
    layers: int = Field(3, ge=1, le=24)


class _Version(BaseModel):
    version: int


class _Header(_Version):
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

    def write(self, path: Path) -> None:
        from safetensors.numpy import save

        names = {"shape": self.shape, "operators": self.operators, "symbols": self.symbols}
        header = _Header.model_validate({"version": FORMAT_VERSION, "sha256": self.digest, **names})
        write_atomically(path, save(self.arrays, {_KEY: header.model_dump_json()}))

    @classmethod
    def read(cls, path: Path) -> "Weights":
        arrays, text = read_arrays(path, _KEY, "the Brain's weights")
        try:
            if (version := _Version.model_validate_json(text).version) != FORMAT_VERSION:
                raise MathesisError(f"{path} has format {version}, which this release cannot read")
            header = _Header.model_validate_json(text)
        except ValidationError as error:
            raise MathesisError(f"{path} is damaged: its header is not valid") from error
        weights = cls(header.shape, header.operators, header.symbols, arrays)
        if weights.digest != header.sha256:
            raise MathesisError(f"{path} is damaged: its checksum does not match")
        return weights


def read_arrays(path: Path, key: str, what: str) -> tuple[Arrays, str]:
    """A safetensors file's arrays, and the text that its header has under `key`."""
    from safetensors import SafetensorError, safe_open

    try:
        if not path.is_file():
            raise MathesisError(f"{path}: no such file")
        if path.stat().st_size > MAX_BYTES:
            raise MathesisError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
        with safe_open(path, "numpy") as file:
            if (text := (file.metadata() or {}).get(key)) is None:
                raise MathesisError(f"{path} does not hold {what}")
            return {name: file.get_tensor(name) for name in file.offset_keys()}, text
    except (SafetensorError, OSError, TypeError) as error:
        raise MathesisError(f"{path} is not a whole safetensors file: {error}") from error


def shipped_weights() -> Path:
    """The wheel carries them inside this package; a checkout has them at its root."""
    package = Path(__file__).parent
    carried = package / "models"
    return (carried if carried.is_dir() else package.parents[1] / "models") / "brain.safetensors"
