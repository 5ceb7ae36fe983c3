"""What `--model` means: the shipped weights, a file, a ranking server, or none."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.brain.ranker import BrainInput, Ranker, Ranking
from assistant.brain.weights import Weights, shipped_weights
from assistant.loading import load
from lean_bridge.errors import MathesisError

if TYPE_CHECKING:
    from assistant.brain.brain import Brain

NO_MODEL = "none"
RULES = "rules"


class LocalBrain:
    """It is loaded on first use, so cheap closers never wait for it."""

    def __init__(self, path: Path | None, device: str = "cpu") -> None:
        """With no path, the shipped weights. Any others are checked at once."""
        self._path, self._device = path or shipped_weights(), device
        self._weights = path and Weights.read(path)
        self._brain: Brain | None = None
        self._loading = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._brain is not None

    def load(self) -> None:
        with self._loading:
            if self._brain is None:
                module = load("assistant.brain.brain")
                weights = self._weights or Weights.read(self._path)
                backend = module.find_backend(self._device)
                try:
                    self._brain = module.Brain(weights, backend)
                except MathesisError as error:
                    raise MathesisError(f"{self._path}: {error}") from error

    def rank(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking]:
        self.load()
        assert self._brain is not None
        return self._brain.rank(inputs, width)


def is_url(model: object) -> bool:
    return isinstance(model, str) and model.startswith(("http://", "https://"))


def ranker_for(
    model: str | os.PathLike[str] | None,
    notify: Callable[[str], None] = lambda _: None,
    device: str = "cpu",
) -> Ranker | None:
    if is_url(model):
        from assistant.brain.remote import RemoteBrain

        return RemoteBrain(str(model), LocalBrain(None, device), notify)
    return None if model == NO_MODEL else LocalBrain(None if model is None else Path(model), device)


def describe_model(model: str | None) -> str:
    """What a run's figures depend on."""
    if model == NO_MODEL or is_url(model):
        return RULES if model == NO_MODEL else str(model)
    return f"brain {Weights.read(shipped_weights() if model is None else Path(model)).digest[:12]}"
