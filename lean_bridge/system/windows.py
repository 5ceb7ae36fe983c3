"""Processes on Windows.

Each child is put in a job object of its own, which its descendants cannot leave. Windows kills a
job's processes when its last handle closes, as ours does when this process ends.
"""

import ctypes
import subprocess
import sys
import weakref
from collections.abc import Mapping, Sequence
from ctypes import wintypes
from pathlib import Path

import psutil

assert sys.platform == "win32"

import pywintypes  # noqa: E402
import win32api  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402

_jobs: weakref.WeakKeyDictionary[subprocess.Popen[bytes], int] = weakref.WeakKeyDictionary()


def spawn(
    command: Sequence[str | Path], cwd: Path | None, environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, kind, limits)
    pipe = subprocess.PIPE
    # Suspended, so that it starts nothing outside the job. Without our console, it hears no Ctrl-C.
    flags = win32con.CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
    process = subprocess.Popen(
        command, cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=flags
    )
    try:
        rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
        win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, process.pid))
        psutil.Process(process.pid).resume()
    except BaseException:
        process.kill()
        raise
    _jobs[process] = job
    return process


def kill_group(process: subprocess.Popen[bytes]) -> None:
    win32job.TerminateJobObject(_jobs[process], 1)


def interpreter() -> tuple[str, dict[str, str]]:
    """A virtual environment's `python.exe` only starts the real one, whose memory we must see."""
    return vars(sys)["_base_executable"], {"__PYVENV_LAUNCHER__": sys.executable}


class _Counters(ctypes.Structure):
    """`PROCESS_MEMORY_COUNTERS_EX2` of <psapi.h>."""

    _fields_ = (
        ("size", wintypes.DWORD),
        ("page_faults", wintypes.DWORD),
        ("working_set_and_quotas", ctypes.c_size_t * 8),
        ("private_usage", ctypes.c_size_t),
        ("private_working_set", ctypes.c_size_t),
        ("shared_commit", ctypes.c_uint64),
    )


def own_memory(pid: int) -> int:
    """Task Manager's figure. psutil's `rss` and `uss` both count mapped files."""
    try:
        handle = win32api.OpenProcess(win32con.PROCESS_QUERY_LIMITED_INFORMATION, False, pid)
    except pywintypes.error:
        return 0
    counters = _Counters()
    ctypes.windll.kernel32.K32GetProcessMemoryInfo(
        wintypes.HANDLE(int(handle)), ctypes.byref(counters), ctypes.sizeof(counters)
    )
    return int(counters.private_working_set or counters.private_usage)  # The first came in 2023.
