"""Processes on Linux and macOS.

Neither system ends a tree of processes with its root. A process group is not enough, since Lean's
language server gives each file worker its own, and nor is the tree, which falls apart when a parent
exits. So each child gets a variable in its environment, which its descendants inherit. A watchdog
waits on a pipe that closes when this process ends, and then kills whatever has the variable.
"""

import ctypes
import functools
import itertools
import os
import secrets
import subprocess
import sys
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from lean_bridge.system import watchdog

assert sys.platform != "win32"

_PREFIX = "MATHESIS_CHILD_"
_TOKEN = secrets.token_hex(8)
# A shell does the waiting: it is small, and `pkill python` and `pkill -f mathesis` spare it.
# It is put in the background so that it is not our child, and nobody has to wait for it.
_WATCH = 'exec 3<&0; (read -r line <&3; exec "$PROGRAM" -S -P "$SCRIPT" "$VARIABLE") &'

_serial_numbers = itertools.count()
_marks: weakref.WeakKeyDictionary[subprocess.Popen[bytes], tuple[str, str]]
_marks = weakref.WeakKeyDictionary()


def spawn(
    command: Sequence[str | Path], cwd: Path | None, environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    variable, value = _watched_variable(os.getpid()), str(next(_serial_numbers))
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env={**environment, variable: value},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    )
    _marks[process] = variable, value
    return process


def kill_group(process: subprocess.Popen[bytes]) -> None:
    watchdog.kill_process_group(process.pid)
    watchdog.kill_marked(*_marks[process])


@functools.cache
def _watched_variable(pid: int) -> str:
    """Starts the watchdog. A fork of this process has another `pid`, and so gets its own."""
    variable = f"{_PREFIX}{_TOKEN}_{pid}"
    environment = {name: text for name, text in os.environ.items() if not name.startswith(_PREFIX)}
    environment |= {"PROGRAM": sys.executable, "SCRIPT": watchdog.__file__, "VARIABLE": variable}
    environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    nowhere = subprocess.DEVNULL
    shell = subprocess.Popen(
        ["/bin/sh", "-c", _WATCH],
        cwd="/",
        env=environment,
        stdin=subprocess.PIPE,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
    )
    shell.wait()
    assert shell.stdin is not None
    os.register_at_fork(after_in_child=shell.stdin.close)  # This also keeps it open here.
    return variable


def interpreter() -> tuple[str, dict[str, str]]:
    return sys.executable, {}


if sys.platform == "darwin":

    class _Usage(ctypes.Structure):
        """`rusage_info_v0` of <sys/resource.h>."""

        _fields_ = (
            ("uuid", ctypes.c_uint8 * 16),
            ("times_and_counts", ctypes.c_uint64 * 5),
            ("wired_size", ctypes.c_uint64),
            ("resident_size", ctypes.c_uint64),
            ("phys_footprint", ctypes.c_uint64),
            ("start_and_exit", ctypes.c_uint64 * 2),
        )

    _libproc = ctypes.CDLL("/usr/lib/libproc.dylib")

    def own_memory(pid: int) -> int:
        """Activity Monitor's figure. psutil's `rss` and `uss` both count mapped files."""
        usage = _Usage()
        _libproc.proc_pid_rusage(pid, 0, ctypes.byref(usage))
        return int(usage.phys_footprint)

else:

    def own_memory(pid: int) -> int:
        try:
            memory = psutil.Process(pid).memory_info()
        except psutil.Error:
            return 0
        return int(memory.rss - memory.shared)
