"""Maps a function over items in worker processes, on this machine or on a Dask cluster."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import TypeVar

from assistant.extras import require_extra
from assistant.jobs.cluster import on_cluster
from assistant.jobs.processes import Limits, Lost, Slot
from assistant.jobs.progress import SILENT, Progress
from lean_bridge.projects.toolchain import Notify

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    count: int
    scheduler: str | None = None  # With a Dask scheduler, its workers are used and `count` is not.
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            require_extra("cluster", "--scheduler")

    def map(
        self,
        function: Callable[[T, Notify], R],
        items: Sequence[T],
        label: str = "",
        progress: Progress = SILENT,
    ) -> contextlib.closing[Generator[tuple[T, R | Lost], None, None]]:
        """Each item with its result, as it ends. Leaving the `with` block stops the workers.

        A `MathesisError` from `function` ends the whole run; any other failure costs one item.
        """

        def with_bar() -> Generator[tuple[T, R | Lost], None, None]:
            if self.scheduler is None:
                ended = self._in_processes(function, items, progress.say)
            else:
                ended = on_cluster(self.scheduler, function, items, self.limits, progress.say)
            with progress.progress_bar(label, len(items)) as bar, contextlib.closing(ended):
                for done, pair in enumerate(ended, 1):
                    bar.move_to(done)
                    yield pair

        return contextlib.closing(with_bar())

    def _in_processes(
        self, function: Callable[[T, Notify], R], items: Sequence[T], notify: Notify
    ) -> Generator[tuple[T, R | Lost], None, None]:
        slots = [Slot() for _ in range(self.count)]
        idle = list(slots)  # There are as many as threads, so it is never empty.

        def call(item: T) -> R | Lost:
            slot = idle.pop()
            try:
                return slot.call(function, item, self.limits, notify)
            finally:
                idle.append(slot)

        with ThreadPoolExecutor(self.count) as threads:
            try:
                running = {threads.submit(call, item): item for item in items}
                for future in as_completed(running):
                    yield running.pop(future), future.result()
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
                for slot in slots:
                    slot.close()
