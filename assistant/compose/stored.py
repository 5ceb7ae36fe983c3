"""A finished run: one safetensors file, whose header says what its weights fit."""

from pathlib import Path

from pydantic import BaseModel, ValidationError
from safetensors.numpy import save

from assistant.brain.weights import Arrays, read_arrays
from assistant.compose.settings import Settings
from assistant.compose.sources import Sources
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically

FORMAT_VERSION = 1  # It covers the graphs and the prompts, too.
WEIGHTS = "compose.safetensors"
STAGES = ("stage-1", "stage-2")
_KEY = "mathesis_compose"


class Header(BaseModel):
    version: int = FORMAT_VERSION
    settings: Settings
    sources: Sources
    fingerprints: tuple[str, str]  # of the encoder and the decoder


def write_run(folder: Path, header: Header, arrays: Arrays) -> Path:
    write_atomically(folder / WEIGHTS, save(arrays, {_KEY: header.model_dump_json()}))
    return folder / WEIGHTS


def read_run(path: Path) -> tuple[Header, Arrays]:
    """From a run's folder, or from its file of weights."""
    file = path / WEIGHTS if path.is_dir() else path
    if not file.exists() and (path / STAGES[1]).is_dir():
        raise MathesisError(f"{path} is not finished; run `mathesis train compose` again")
    arrays, text = read_arrays(file, _KEY, "a run of `mathesis train compose`")
    unknown = MathesisError(f"{file} is in a format that this release does not know")
    try:
        header = Header.model_validate_json(text)
    except ValidationError as error:
        raise unknown from error
    if header.version != FORMAT_VERSION:
        raise unknown
    return header, arrays
