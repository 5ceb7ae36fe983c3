"""Workers on a Dask cluster. The scheduler gives a dead worker's items to the others."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from functools import partial
from itertools import islice
from typing import Any

from assistant.jobs.processes import Limits, Lost, Slot
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify

_CONNECTION_SECONDS = 10
_IN_FLIGHT = 2048  # enough for any cluster, and it bounds the scheduler's memory

_kept = threading.local()


def on_cluster(
    address: str, function: Callable[..., Any], items: Iterable[Any], limits: Limits, notify: Notify
) -> Generator[tuple[Any, Any], None, None]:
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise MathesisError(f"no Dask scheduler answers at {address}: {error}") from error
    waiting, call = iter(items), partial(_on_a_node, function, limits)
    running: dict[Any, Any] = {}
    ended = distributed.as_completed(loop=client.loop)

    def feed() -> None:
        for item in islice(waiting, _IN_FLIGHT - len(running)):
            running[future := client.submit(call, item, key=None, pure=False)] = item
            ended.add(future)

    with client:
        if not client.nthreads():
            notify(f"Waiting for workers to join {address}")
        try:
            feed()
            for future in ended:
                try:
                    result, notices = future.result()
                except distributed.KilledWorker:
                    result, notices = Lost("every worker that took it died"), []
                for notice in notices:
                    notify(notice)
                yield running.pop(future), result
                future.release()
                feed()
        except (CancelledError, distributed.client.ClosedClientError, OSError) as error:
            raise MathesisError(
                f"lost the scheduler at {address}; run the command again to resume"
            ) from error


def _on_a_node(function: Callable[..., Any], limits: Limits, item: Any) -> tuple[Any, list[str]]:
    """In a process of its own, so that no item can take Dask's worker down."""
    if not hasattr(_kept, "slot"):
        _kept.slot = Slot()
    notices: list[str] = []
    return _kept.slot.call(function, item, limits, notices.append), notices
