"""What is handed to workers, on this machine or on a cluster."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from lean_bridge.projects.toolchain import Notify

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Lost:
    """In place of a result: the item took its process down."""

    cause: str


class Workers(Protocol):
    def run(
        self, function: Callable[[T, Notify], R], items: Iterable[T]
    ) -> Generator[tuple[T, R | Lost], None, None]:
        """Each item once, as it ends. A `MathesisError` from `function` ends the whole run."""


@dataclass(frozen=True)
class Limits:
    """For the Python side of a worker. Lean has limits of its own."""

    memory: int
    seconds: float


def workers_at(scheduler: str | None, count: int, limits: Limits, notify: Notify) -> Workers:
    if scheduler is None:
        from assistant.jobs.parallel.processes import Processes

        return Processes(count, limits, notify)
    from assistant.jobs.parallel.cluster import Cluster

    return Cluster(scheduler, limits, notify)
