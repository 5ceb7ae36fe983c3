"""Runs the prover's calls off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from assistant.prover import Monitor

T = TypeVar("T")

_threads = ThreadPoolExecutor(64)


async def perform(work: Callable[[Monitor], T], monitor: Monitor | None = None) -> T:
    """The monitor's callbacks run on the loop, and only until it stops. Cancelling stops it."""
    loop, monitor = asyncio.get_running_loop(), monitor or Monitor()
    stop = monitor.stop

    def on_loop(callback: Callable[[Any], None] | None) -> Callable[[Any], None]:
        def deliver(value: Any) -> None:
            if callback and not stop.is_set():
                callback(value)

        def post(value: Any) -> None:
            if not stop.is_set():
                loop.call_soon_threadsafe(deliver, value)

        return post

    threaded = Monitor(stop, on_loop(monitor.notify), on_loop(monitor.emit))
    try:
        return await loop.run_in_executor(_threads, work, threaded)
    finally:
        stop.set()
