"""Runs the adviser's work off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TypeVar

from assistant.prover.advice.adviser import Job

T = TypeVar("T")

_threads = ThreadPoolExecutor(64)


async def perform(work: Callable[[Job], T], job: Job) -> T:
    """The job's callbacks run on the loop, and only until it stops. Cancelling stops it."""
    loop = asyncio.get_running_loop()

    def on_loop(callback: Callable[[Any], None]) -> Callable[[Any], None]:
        def deliver(value: Any) -> None:
            if not job.stop.is_set():
                callback(value)

        def post(value: Any) -> None:
            if not job.stop.is_set():
                loop.call_soon_threadsafe(deliver, value)

        return post

    threaded = replace(job, emit=on_loop(job.emit), notify=on_loop(job.notify))
    try:
        return await loop.run_in_executor(_threads, work, threaded)
    finally:
        job.stop.set()
