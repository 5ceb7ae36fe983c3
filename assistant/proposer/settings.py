"""Which language model to ask, and how."""

import re
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import urlsplit

from lean_bridge.errors import MathesisError

KEY_VARIABLE = "MATHESIS_PROPOSER_KEY"
PLACEHOLDER = re.compile(r"\{(goal|source)\}")
TEMPERATURE = 0.8
_MAX_SAMPLES = 64


class ProposerError(MathesisError):
    """The model cannot be used as it is set up, so a run without it would mislead."""


class Mode(StrEnum):
    STEPS = "steps"
    PROOFS = "proofs"


@dataclass(frozen=True)
class Proposer:
    """`source` is a Hugging Face model or folder, or the URL of an endpoint that serves `model`."""

    source: str
    model: str | None = None
    mode: str = "steps"
    template: str | None = None
    samples: int = 4

    def __post_init__(self) -> None:
        if not self.source.strip():
            raise MathesisError("the proposer must be a model's name, a folder or a URL")
        if self.mode not in list(Mode):
            raise MathesisError(f"the proposer's mode must be {' or '.join(Mode)}")
        if not 1 <= self.samples <= _MAX_SAMPLES:
            raise MathesisError(f"the proposer's samples must be from 1 to {_MAX_SAMPLES}")
        if self.template is not None and not PLACEHOLDER.search(self.template):
            raise MathesisError("the proposer's template must hold {goal} or {source}")
        if self._is_endpoint != (self.model is not None):
            raise MathesisError("an http(s) URL as the proposer, and --proposer-model, go together")
        if self._is_endpoint:
            self._check_url()

    @property
    def _is_endpoint(self) -> bool:
        return self.source.lower().startswith(("http://", "https://"))

    def _check_url(self) -> None:
        try:
            url = urlsplit(self.source)
            is_sound = url.hostname and url.port != 0 and re.fullmatch("[!-~]+", self.source)
        except ValueError:
            is_sound = False
        if not is_sound:
            raise MathesisError("the proposer's URL is malformed")
        if "@" in url.netloc:  # The URL is stored with a run.
            raise MathesisError(f"the proposer's URL must hold no password; set {KEY_VARIABLE}")
