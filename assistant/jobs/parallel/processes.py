"""Workers on this machine: a process each, since search and labelling keep Python busy too."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from assistant.jobs.parallel import child
from assistant.jobs.parallel.work import Limits, Lost, R, T
from lean_bridge import system
from lean_bridge.errors import ClosedError, MathesisError, WorkerLostError
from lean_bridge.projects.toolchain import Notify
from lean_bridge.workers.process import WorkerProcess


class Processes:
    def __init__(self, count: int, limits: Limits, notify: Notify) -> None:
        self._count = count
        self._limits = limits
        self._notify = notify

    def run(
        self, function: Callable[[T, Notify], R], items: Iterable[T]
    ) -> Generator[tuple[T, R | Lost], None, None]:
        slots = [Slot() for _ in range(self._count)]
        running: dict[Future[R | Lost], tuple[Slot, T]] = {}
        waiting = iter(items)
        with ThreadPoolExecutor(self._count) as threads:

            def feed(slot: Slot) -> None:
                for item in waiting:
                    running[
                        threads.submit(slot.call, function, item, self._limits, self._notify)
                    ] = slot, item
                    return

            try:
                for slot in slots:
                    feed(slot)
                while running:
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        (slot, item), result = running.pop(future), future.result()
                        feed(slot)
                        yield item, result
            finally:
                for slot in slots:
                    slot.close()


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
