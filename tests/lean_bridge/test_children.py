"""Whatever Mathesis starts ends with it, and is charged for the memory that it really holds."""

import contextlib
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from assistant.jobs.processes import Limits, Slot
from lean_bridge import system

MIB = 2**20
IDLE = "import time; print(flush=True); time.sleep(600)"
HOARD = f"hoard = b'x' * {200 * MIB}; {IDLE}"


def python(code):
    return [sys.executable, "-c", code]


def starter_of(code):
    """As Lean's language server does, it gives its child a session, and exits without it."""
    return python(
        "import subprocess\n"
        f"child = subprocess.Popen({python(code)!r}, stdout=-1, start_new_session=True)\n"
        "child.stdout.readline(); print(child.pid, flush=True); input()"
    )


@contextlib.contextmanager
def spawned(command):
    with system.spawn(command, None, None) as process:
        try:
            yield process
        finally:
            system.kill_group(process)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_all_end(processes):
    deadline = time.monotonic() + 30
    while (left := list(filter(is_running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for process in left:
        process.kill()
    assert processes and not left


@contextlib.contextmanager
def parent_that_runs(code):
    program = python(f"from lean_bridge import system\n{code}")
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        try:
            yield parent
        finally:
            parent.kill()


def test_lean_and_its_children_end_when_the_parent_is_killed(toolchain, tmp_path):
    (tmp_path / "Hang.lean").write_text("""def main (arguments : List String) : IO Unit := do
  let cmd := arguments.head!
  discard <| IO.Process.spawn { cmd, args := arguments.tail.toArray, setsid := true }
  repeat IO.sleep 100
""")
    command = [str(toolchain.program("lean")), "--run", str(tmp_path / "Hang.lean"), *python(IDLE)]
    code = f"lean = system.spawn({command!r}, None, None); lean.stdout.readline()"
    with parent_that_runs(f"{code}; print(lean.pid, flush=True); input()") as parent:
        lean = psutil.Process(int(parent.stdout.readline()))
        family = [lean, *lean.children(recursive=True)]
    assert_all_end(family)
    assert len(family) > 1


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_of_the_parent_does_not_keep_an_orphan_alive():
    code = f"""import os, sys
starter = system.spawn({starter_of(IDLE)!r}, None, None)
orphan = int(starter.stdout.readline())
starter.kill(); starter.wait()
if os.fork():
    print(orphan, flush=True)
sys.stdin.read()"""
    with parent_that_runs(code) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        assert_all_end([orphan])


def test_killing_a_group_gets_its_orphans_and_spares_other_groups():
    with spawned(python("print(input())")) as other:
        with spawned(starter_of(IDLE)) as starter:
            orphan = psutil.Process(int(starter.stdout.readline()))
            starter.kill()
            starter.wait()
        assert_all_end([orphan])
        assert other.communicate(b"spared\n")[0].strip() == b"spared"


def test_a_child_outlives_the_thread_that_started_it():
    with ThreadPoolExecutor() as threads:
        child = threads.submit(system.spawn, python("print(input())"), None, None).result()
    assert child.communicate(b"alive\n")[0].strip() == b"alive"


def test_memory_counts_descendants():
    with spawned(starter_of(HOARD)) as starter:
        starter.stdout.readline()
        assert system.own_memory(starter.pid) < 100 * MIB < system.private_memory(starter.pid)


def test_memory_leaves_out_mapped_files(tmp_path):
    (tmp_path / "mapped").write_bytes(bytes(100 * MIB))
    code = f"""import mmap, zlib
file = open({str(tmp_path / "mapped")!r}, "rb")
mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
zlib.crc32(mapped); {IDLE}"""
    with spawned(python(code)) as reader:
        reader.stdout.readline()
        assert 0 < system.private_memory(reader.pid) < 80 * MIB
    (tmp_path / "mapped").unlink()


def hold_memory_in_a_child(seconds, notify):
    with spawned(python(HOARD)) as child:
        child.stdout.readline()
        time.sleep(seconds)
    return "done"


def import_and_read(name, notify):
    return __import__(name).__name__, os.read(0, 1)


def test_a_python_worker_is_not_charged_for_its_children():
    with contextlib.closing(Slot()) as slot:
        assert slot.call(hold_memory_in_a_child, 1.5, Limits(180 * MIB, 60), print) == "done"


def test_a_library_that_touches_standard_input_does_not_block_a_python_worker():
    with contextlib.closing(Slot()) as slot:
        assert slot.call(import_and_read, "numpy", Limits(2**32, 60), print) == ("numpy", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_the_language_server_leaves_libraries_an_empty_standard_input():
    request = b'{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}'
    with spawned([sys.executable, "-m", "server.main", "lsp"]) as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-")
        assert Path(f"/proc/{server.pid}/fd/0").readlink() == Path(os.devnull)
