"""Safetensors files with a versioned JSON header: weights, checkpoints and COMPOSE's runs."""

from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from lean_bridge.errors import MathesisError

FORMAT_VERSION = 1  # It covers what a network is shown, too.
MAX_BYTES = 2**30

Arrays = dict[str, Any]


def shipped(name: str) -> Path:
    """The wheel carries our weights inside this package; a checkout has them at its root."""
    package = Path(__file__).parent
    carried = package / "models"
    return (carried if carried.is_dir() else package.parent / "models") / name


class TensorHeader(BaseModel):
    """A subclass for each kind of file gives its key in the metadata, and its fields."""

    key: ClassVar[str]
    description: ClassVar[str]
    version: int = FORMAT_VERSION

    def pack(self, arrays: Arrays) -> bytes:
        from safetensors.numpy import save

        return save(arrays, {self.key: self.model_dump_json()})

    @classmethod
    def read(cls, path: Path) -> tuple[Self, Arrays]:
        from safetensors import SafetensorError, safe_open

        try:
            if not path.is_file():
                raise MathesisError(f"{path}: no such file")
            if path.stat().st_size > MAX_BYTES:
                raise MathesisError(f"{path}: larger than the limit of {MAX_BYTES >> 30} GiB")
            with safe_open(path, "numpy") as file:
                if (text := (file.metadata() or {}).get(cls.key)) is None:
                    raise MathesisError(f"{path} does not hold {cls.description}")
                if (version := TensorHeader.model_validate_json(text).version) != FORMAT_VERSION:
                    cause = f"has format {version}, which this release does not know"
                    raise MathesisError(f"{path} {cause}")
                arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            return cls.model_validate_json(text), arrays
        except ValidationError as error:
            raise MathesisError(f"{path} is damaged: its header is not valid") from error
        except (SafetensorError, OSError, TypeError) as error:
            raise MathesisError(f"{path} is not a whole safetensors file: {error}") from error
