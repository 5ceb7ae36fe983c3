"""One child process: messages in and out, under a deadline and a memory cap."""

import contextlib
import queue
import secrets
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lean_bridge import system
from lean_bridge.errors import WorkerLostError

POLL_SECONDS = 0.2
_LEAVING_SECONDS = 3.0
ATTENTIVE_SECONDS = 0.02

Inbox = queue.SimpleQueue[bytes | None]  # None once the process has ended


@dataclass(eq=False)
class Process:
    """Starts at once. A subclass says how messages are framed."""

    command: Sequence[str | Path]
    directory: Path | None
    environment: Mapping[str, str]
    memory_cap: int
    name: str = "the Lean worker"
    memory_of: Callable[[int], int] = system.private_memory

    def __post_init__(self) -> None:
        self._process = system.spawn(self.command, self.directory, self.environment)
        assert self._process.stdin is not None
        self._input = self._process.stdin
        self._next_memory_check = 0.0
        self._replies = Inbox()
        self._last_errors: deque[bytes] = deque(maxlen=4)
        self._killing = threading.Lock()
        self.alive = True
        threading.Thread(
            target=self._read_replies, args=[self._process.stdout], daemon=True
        ).start()
        threading.Thread(target=self._read_errors, args=[self._process.stderr], daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, message: bytes) -> None:
        try:
            self._input.write(self._framed(message))
            self._input.flush()
        except (OSError, ValueError) as error:
            raise self.lose("it had exited") from error

    def poll(self, seconds: float, inbox: Inbox | None = None) -> bytes | None:
        """The next message, if one comes in time."""
        if (now := time.monotonic()) >= self._next_memory_check:
            self._next_memory_check = now + POLL_SECONDS
            if self.memory_of(self.pid) > self.memory_cap:
                raise self.lose(f"it used more than {self.memory_cap >> 20} MiB")
        try:
            reply = (inbox or self._replies).get(timeout=seconds)
        except queue.Empty:
            return None
        if reply is None:
            last_words = b"".join(self._last_errors).decode(errors="replace").strip()
            raise self.lose(f"it crashed. {last_words}".strip())
        return reply

    def dismiss(self) -> None:
        """Gives it a moment to stop its own children."""
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self._input.close()
            self._process.wait(_LEAVING_SECONDS)
        self.kill()

    def kill(self) -> None:
        with self._killing:
            if self.alive:
                self.alive = False
                system.kill_group(self._process)
                with contextlib.suppress(OSError):
                    self._input.close()

    def lose(self, cause: str) -> WorkerLostError:
        self.kill()
        return WorkerLostError(f"{self.name} was stopped: {cause}")

    def _framed(self, message: bytes) -> bytes:
        raise NotImplementedError

    def _messages(self, stream: IO[bytes]) -> Iterator[bytes]:
        raise NotImplementedError

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream:
            for message in self._messages(stream):
                self._deliver(message)
        self._deliver(None)

    def _deliver(self, message: bytes | None) -> None:
        self._replies.put(message)

    def _read_errors(self, stream: IO[bytes]) -> None:
        with stream:
            self._last_errors.extend(stream)


class WorkerProcess(Process):
    """A message is a line. Each reply starts with a secret, which is the first line sent."""

    def __post_init__(self) -> None:
        self._secret = secrets.token_hex(16).encode()
        super().__post_init__()
        self.send(self._secret)

    def receive(self, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            if (reply := self.poll(min(POLL_SECONDS, deadline - now))) is not None:
                return reply
        raise self.lose(f"it gave no answer in {seconds:.0f} s")

    def _framed(self, message: bytes) -> bytes:
        return message + b"\n"

    def _messages(self, stream: IO[bytes]) -> Iterator[bytes]:
        for line in stream:
            if line.startswith(self._secret):  # Anything else was printed by the user's code.
                yield line[len(self._secret) :]
