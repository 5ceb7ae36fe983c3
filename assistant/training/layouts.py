"""The files of a training run's folder, and how to know them in a folder that has no receipts."""

from collections.abc import Callable
from pathlib import Path

from assistant.brain.weights import WEIGHTS
from assistant.jobs.chart import is_chart
from assistant.jobs.folder import Layout, starts_with

CHECKPOINT, CURVES = "checkpoint.safetensors", "curves.svg"
SHARDS, SEARCHES = "examples", "searches.json"


def has_metadata(key: str) -> Callable[[Path], bool]:
    return starts_with(rb'.{8}\{"__metadata__":\{"%s"' % key.encode())


def loop_files(prefix: str) -> dict[str, Callable[[Path], bool]]:
    """What the training loop writes. Weights with no checkpoint beside them are someone's copy."""
    is_weights = has_metadata("mathesis_brain")
    return {
        prefix + CHECKPOINT: has_metadata("mathesis_checkpoint"),
        prefix + CURVES: is_chart,
        prefix + WEIGHTS: lambda file: is_weights(file) and file.with_name(CHECKPOINT).exists(),
    }


CLONING = Layout(  # Expert iteration has it too.
    "cloning",
    mark=SHARDS,
    files={
        **loop_files(""),
        **loop_files("round-*/"),
        f"{SHARDS}/*.safetensors": has_metadata("size"),
        SEARCHES: starts_with(rb'\{"version": 1, "init": '),
    },
)
PPO = Layout("ppo", mark=".ppo", files=loop_files(""))
