"""Kills the processes that have a variable in their environment. `posix.py` says why.

It also runs as a script, after Mathesis has ended, so it imports nothing of ours.
"""

import contextlib
import os
import signal
import sys
import time

import psutil

assert sys.platform != "win32"

_EXEC_SECONDS = 0.2


def kill_process_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def kill_marked(variable: str, value: str | None = None) -> None:
    """With their groups, and again until no new one is found: they may be starting others."""
    killed: set[int] = set()
    while found := {pid for pid in psutil.pids() if _has(pid, variable, value)} - killed:
        for pid in found:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill_process_group(os.getpgid(pid))
        killed |= found


def _has(pid: int, variable: str, value: str | None) -> bool:
    try:
        found = psutil.Process(pid).environ().get(variable)
    except (psutil.Error, OSError):
        return False
    return found is not None and value in (None, found)


if __name__ == "__main__":
    kill_marked(sys.argv[1])
    time.sleep(_EXEC_SECONDS)  # A child between `fork` and `exec` does not have the variable yet.
    kill_marked(sys.argv[1])
