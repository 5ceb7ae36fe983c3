"""Every call that depends on the operating system."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

EXECUTABLE_SUFFIX = ".exe" if sys.platform == "win32" else ""


def spawn(
    command: Sequence[str | Path], cwd: Path | None, environment: Mapping[str, str] | None
) -> subprocess.Popen[bytes]:
    """Starts a piped process in a group of its own, so that `kill_group` gets its children."""
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command,
        cwd=cwd,
        env=environment,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=sys.platform != "win32",
    )


def kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError, psutil.Error):
        if sys.platform == "win32":
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def interrupt_on_termination() -> None:
    """Makes a request to end the program clean up as Ctrl-C does. `nohup` is respected."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def kill_children() -> None:
    children = psutil.Process().children(recursive=True)
    for child in children:
        with contextlib.suppress(psutil.Error):
            child.kill()
    psutil.wait_procs(children, timeout=1)


def run(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
    given: str = "",
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end. An interrupt takes the command's children down with it."""
    process = spawn(command, cwd, environment)
    try:
        streams = process.communicate(given.encode())
    except BaseException:
        kill_group(process)
        raise
    output, errors = (stream.decode(errors="replace") for stream in streams)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def private_memory(pid: int) -> int:
    """Resident bytes, less the mapped `.olean` files where the system tells them apart."""
    try:
        memory = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))
