"""A run's folder. The finished run is one file, whose header says what its weights fit."""

from pathlib import Path

from assistant.compose.settings import ComposeSettings
from assistant.compose.sources import DataPaths
from assistant.jobs.folder import Layout
from assistant.tensor_files import Arrays, TensorHeader
from assistant.training.layouts import CHECKPOINT, has_metadata, loop_files
from lean_bridge.errors import MathesisError

WEIGHTS = "compose.safetensors"
STAGES = ("stage-1", "stage-2")


class RunHeader(TensorHeader):
    key, description = "mathesis_compose", "a run of `mathesis train compose`"
    settings: ComposeSettings
    sources: DataPaths
    fingerprints: tuple[str, str]  # of the encoder and the decoder


LAYOUT = Layout(
    "compose", STAGES[1], {WEIGHTS: has_metadata(RunHeader.key), **loop_files("stage-[12]/")}
)


def read_run(path: Path) -> tuple[RunHeader, Arrays]:
    """From a run's folder, or from its file of weights."""
    file = path / WEIGHTS if path.is_dir() else path
    if not file.exists() and any((path / stage / CHECKPOINT).exists() for stage in STAGES):
        raise MathesisError(f"{path} is not finished; run `mathesis train compose` again")
    return RunHeader.read(file)
