"""A Lean worker's process, which answers any number of requests at once."""

import itertools
import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lean_bridge.errors import BystanderError, CancelledError, WorkerLostError
from lean_bridge.workers.process import ATTENTIVE_SECONDS, POLL_SECONDS, Inbox, WorkerProcess

_GRACE = 2.0  # seconds from an interrupt to a kill


@dataclass(eq=False)
class Call:
    number: int
    replies_due: int
    may_be_abandoned: bool  # It changes nothing that a later request relies on.
    inbox: Inbox = field(default_factory=Inbox)


class LeanProcess(WorkerProcess):
    """Any number of threads may use it. `Mathesis/Worker.lean` is the other side."""

    def __post_init__(self) -> None:
        self._calls: dict[int, Call] = {}  # those that Lean has not finished
        self._numbers = itertools.count()
        self._has_ended = False
        self.congested_until = 0.0  # Until then, a late reply is no sign of a hang.
        super().__post_init__()

    def call(self, request: Any, is_ahead: bool, tactics: int | None) -> Call:
        """`tactics` is how many the request runs, each with a reply, if that is all it does."""
        call = Call(next(self._numbers), tactics or 1, tactics is not None)
        self._calls[call.number] = call
        try:
            if self._has_ended:
                raise self.lose("it had exited")
            self._say(call, request, is_ahead)
        except WorkerLostError as error:
            raise BystanderError(str(error)) from error
        return call

    def reply(self, call: Call, seconds: float, is_unwanted: Callable[[], bool] | None) -> bytes:
        """Once the reply is unwanted, Lean is told to cut the work short."""
        deadline = time.monotonic() + seconds
        try:
            while (left := max(deadline, self.congested_until) - time.monotonic()) > 0:
                if is_unwanted and is_unwanted():
                    self._say(call, None)
                    if call.may_be_abandoned:
                        self._abandon(call, max(0.0, deadline - time.monotonic()))
                        raise CancelledError
                    deadline, is_unwanted = min(deadline, time.monotonic() + _GRACE), None
                pause = ATTENTIVE_SECONDS if is_unwanted else POLL_SECONDS
                if (reply := self.poll(min(pause, left), call.inbox)) is not None:
                    return reply
        except WorkerLostError as error:
            if len(self._calls) > 1:
                raise BystanderError(str(error)) from error
            raise
        raise self.lose(f"it gave no answer in {seconds:.0f} s")

    def _abandon(self, call: Call, seconds: float) -> None:
        """Nobody waits for it now, so a timer sees to it that it does not run for ever."""

        def kill_if_running() -> None:
            if call.number not in self._calls:
                return
            if time.monotonic() < self.congested_until:
                self._abandon(call, _GRACE)
            else:
                self.kill()

        timer = threading.Timer(seconds, kill_if_running)
        timer.daemon = True
        timer.start()

    def _say(self, call: Call, request: Any, is_ahead: bool = False) -> None:
        line = {"id": call.number, "request": request, "isAhead": is_ahead}
        self.send(json.dumps(line, ensure_ascii=False).encode())

    def _deliver(self, message: bytes | None) -> None:
        if message is None:
            self._has_ended = True
            for call in list(self._calls.values()):
                call.inbox.put(None)
            return
        number, _, reply = message.partition(b" ")
        if not reply.endswith(b"\n"):  # The process died as it wrote this.
            return
        call = self._calls[int(number)]
        call.replies_due -= 1
        if not call.replies_due or reply.startswith(b'{"error"'):
            del self._calls[call.number]
        call.inbox.put(reply)
