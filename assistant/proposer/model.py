"""Asks the language model about a goal."""

import threading
from typing import Protocol

from assistant.proposer.replies import tactics_in
from assistant.proposer.settings import PLACEHOLDER, Mode, Proposer
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.state import State

_TEMPLATES = {
    Mode.STEPS: "Give the next Lean 4 tactic for this goal, and nothing else.\n\n{goal}\n",
    Mode.PROOFS: "Complete this Lean 4 proof.\n\n```lean4\n{source}\n```\n\nThe goal is:\n{goal}\n",
}
_TOKENS = {Mode.STEPS: 96, Mode.PROOFS: 2048}
_SOURCE_CHARACTERS = 8_000


class Backend(Protocol):
    def complete(
        self, prompt: str, count: int, tokens: int, seed: int, seconds: float
    ) -> list[str]: ...


class LanguageModel:
    def __init__(self, settings: Proposer, notify: Notify) -> None:
        self.mode = Mode(settings.mode)
        self._settings = settings
        self._notify = notify
        self._backend: Backend | None = None
        self._loading = threading.Lock()

    def backend(self) -> Backend:
        with self._loading:
            self._backend = self._backend or self._load()
            return self._backend

    def _load(self) -> Backend:
        if self._settings.model is not None:
            from assistant.proposer.endpoint import Endpoint

            return Endpoint(self._settings.source, self._settings.model, self._notify)
        from assistant.proposer.local import LocalModel

        self._notify(f"Loading {self._settings.source}")
        return LocalModel(self._settings.source)

    def propose(self, state: State, source: str, seed: int, seconds: float) -> list[str]:
        """Untrusted blocks of tactics. `source` is the file up to the hole."""
        fields = {"goal": state.printed(), "source": source[-_SOURCE_CHARACTERS:].rstrip()}
        template = self._settings.template or _TEMPLATES[self.mode]
        prompt = PLACEHOLDER.sub(lambda placeholder: fields[placeholder[1]], template)
        count, tokens = self._settings.samples, _TOKENS[self.mode]
        replies = self.backend().complete(prompt, count, tokens, seed, seconds)
        return list(dict.fromkeys(filter(None, map(tactics_in, replies))))
