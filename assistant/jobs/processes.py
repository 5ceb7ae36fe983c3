"""A Python process that runs calls for a job. Search and labelling keep Python busy, too.

`multiprocessing` would not do: this one has a memory cap and a deadline, its death costs only the
call that it was making, and it ends with its parent.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import psutil

from assistant.jobs import child
from lean_bridge import system
from lean_bridge.errors import ClosedError, MathesisError, WorkerLostError
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.process import WorkerProcess

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Lost:
    """In place of a result: the item took its process down."""

    cause: str


@dataclass(frozen=True)
class Limits:
    """For the Python side of a worker, and each item. Lean has limits of its own."""

    memory: int = field(default_factory=lambda: psutil.virtual_memory().total)
    seconds: float = 24 * 3600.0


class Slot:
    """One process at a time. A lost one is replaced at the next call."""

    def __init__(self) -> None:
        self._process: WorkerProcess | None = None
        self._closed = False
        self._lifecycle = threading.Lock()

    def call(
        self, function: Callable[[T, Notify], R], item: T, limits: Limits, notify: Notify
    ) -> R | Lost:
        try:
            process = self._live_process(limits)
            process.send(child.encode((function, item)))
            while (reply := child.decode(process.receive(limits.seconds)))[0] == "notice":
                notify(reply[1])
        except WorkerLostError as error:
            return Lost(str(error))
        if reply[0] == "error":
            raise MathesisError(reply[1])
        if reply[0] == "fault":
            process.dismiss()
            return Lost(reply[1])
        result: R = reply[1]
        return result

    def close(self) -> None:
        with self._lifecycle:
            self._closed = True
        if self._process is not None:
            self._process.dismiss()

    def _live_process(self, limits: Limits) -> WorkerProcess:
        with self._lifecycle:
            if self._closed:
                raise ClosedError("the run was stopped")
            if self._process is not None and self._process.memory_cap != limits.memory:
                self._process.dismiss()
            if self._process is None or not self._process.alive:
                python, environment = system.python()
                # The order of sets must not differ between runs with a budget in steps.
                environment["PYTHONHASHSEED"] = "0"
                command = [python, "-P", "-m", child.__name__]
                self._process = WorkerProcess(
                    command, None, environment, limits.memory, "the worker", system.own_memory
                )
            return self._process
