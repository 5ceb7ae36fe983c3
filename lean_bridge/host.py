"""The Lean that runs the `mathesis` tactic, as the worker of the process that it has started."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from lean_bridge.errors import ClosedError
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Toolchain
from lean_bridge.protocol import Invocation
from lean_bridge.workers.build import worker_path
from lean_bridge.workers.state import State
from lean_bridge.workers.worker import Worker


class Host(Worker):
    """It is not ours to kill or restart, so nothing here has a deadline."""

    has_threads = False

    def __init__(self, replies: BinaryIO, requests: BinaryIO) -> None:
        self._replies, self._requests = replies, requests
        self.invocation = Invocation.model_validate_json(self._read(0, None))
        toolchain = Toolchain(Path(), self.invocation.githash)
        setup = Setup(toolchain, None, "module\n" * self.invocation.is_module, "")
        super().__init__(setup, worker_path(toolchain), 0, lambda _: None)

    @property
    def alive(self) -> bool:
        return True

    def goal(self) -> State:
        return State.without_replay(self, self.invocation.branch, "the goal was freed")

    def conclude(
        self,
        proof: str | None = None,
        message: str | None = None,
        lemmas: Sequence[tuple[str, float]] = (),
    ) -> None:
        self._post("conclusion", {"proof": proof, "message": message, "lemmas": lemmas})

    def _post(self, request: str, fields: dict[str, Any]) -> None:
        message = {request: fields} if fields else request
        self._requests.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        self._requests.flush()

    def _read(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> bytes:
        if not (line := self._replies.readline()):
            raise ClosedError("Lean has stopped listening")
        return line
