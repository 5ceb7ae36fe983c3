"""Stands in for the worker, with no Lean code of ours. `docs/fallback.md` says what it lacks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lean_bridge.fallback.server import LanguageServer
from lean_bridge.fallback.session import Session
from lean_bridge.projects.project import Setup
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.worker import Worker


class FallbackWorker(Worker):
    """A request is worked on while its reply is awaited, and the session keeps the deadlines."""

    is_fallback = True
    has_threads = False

    def __init__(self, setup: Setup, memory_cap: int, notify: Notify) -> None:
        super().__init__(setup, Path(), memory_cap, notify)
        self._replies: Iterator[Any] = iter(())

    def _spawn(self) -> LanguageServer:
        self._server = LanguageServer(self.setup, self._memory_cap)
        self._session = Session(self._server)
        return self._server

    def _post(self, request: str, fields: dict[str, Any]) -> None:
        self._replies = self._session.replies(request, fields)

    def _reply(self, seconds: float, is_unwanted: Callable[[], bool] | None) -> Any:
        self._server.is_unwanted = is_unwanted
        return next(self._replies)
