"""Workers on a Dask cluster. The scheduler gives a dead worker's items to the others."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from functools import partial
from itertools import islice
from typing import Any

from assistant.extras import require_extra
from assistant.jobs.parallel.processes import Slot
from assistant.jobs.parallel.work import Limits, Lost, R, T
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify

_CONNECTION_SECONDS = 10
_IN_FLIGHT = 2048  # enough for any cluster, and it bounds the scheduler's memory


_kept = threading.local()


def _on_a_node(function: Callable[[T, Notify], R], limits: Limits, item: T) -> Any:
    """In a process of its own, so that no item can take Dask's worker down."""
    if not hasattr(_kept, "slot"):
        _kept.slot = Slot()
    notices: list[str] = []
    return _kept.slot.call(function, item, limits, notices.append), notices


class Cluster:
    def __init__(self, address: str, limits: Limits, notify: Notify) -> None:
        require_extra("cluster", "--scheduler")
        import distributed

        self._dask = distributed
        self._address = address
        self._limits = limits
        self._notify = notify

    def run(
        self, function: Callable[[T, Notify], R], items: Iterable[T]
    ) -> Generator[tuple[T, R | Lost], None, None]:
        waiting, call = iter(items), partial(_on_a_node, function, self._limits)
        with self._connect() as client:
            if not client.nthreads():
                self._notify(f"Waiting for workers to join {self._address}")
            running: dict[Any, T] = {}
            ended = self._dask.as_completed(loop=client.loop)

            def feed() -> None:
                for item in islice(waiting, _IN_FLIGHT - len(running)):
                    future = client.submit(call, item, key=None, pure=False)
                    running[future] = item
                    ended.add(future)

            try:
                feed()
                for future in ended:
                    yield running.pop(future), self._result(future)
                    future.release()
                    feed()
            except (CancelledError, self._dask.client.ClosedClientError, OSError) as error:
                raise MathesisError(
                    f"lost the scheduler at {self._address}; run the command again to resume"
                ) from error

    def _connect(self) -> Any:
        try:
            return self._dask.Client(self._address, timeout=_CONNECTION_SECONDS)
        except (OSError, ValueError) as error:
            raise MathesisError(f"no Dask scheduler answers at {self._address}: {error}") from error

    def _result(self, future: Any) -> Any:
        try:
            result, notices = future.result()
        except self._dask.KilledWorker:
            return Lost("every worker that took it died")
        for notice in notices:
            self._notify(notice)
        return result
