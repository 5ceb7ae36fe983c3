"""What is said of a build, and remembered of one that fails. Real Lake builds tiny stand-ins."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from lean_bridge.errors import WorkerBuildError
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.workers import build as worker_build
from lean_bridge.workers.build import TRACER, WORKER, failure_log, worker_executable, worker_path

LAKEFILE = """name = "mathesis"
defaultTargets = ["mathesis-worker"]

[[lean_exe]]
name = "mathesis-worker"
root = "Main"

[[lean_exe]]
name = "mathesis-tracer"
root = "Mathesis.Tracer"
"""


@pytest.fixture
def toolchain():
    return find_toolchain(None, print)


@pytest.fixture
def main(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("MATHESIS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(worker_build, "_workspace", lambda: tmp_path)
    (tmp_path / "lakefile.toml").write_text(LAKEFILE)
    return tmp_path / "Main.lean"


def failure(toolchain, target=WORKER):
    notices = []
    with pytest.raises(WorkerBuildError) as caught:
        worker_executable(toolchain, notices.append, target)
    return caught.value, notices


def test_a_refused_build_is_remembered_until_its_folder_or_the_sources_go(toolchain, main):
    main.write_text("def main : IO Unit := renamedInThisLean\n")
    first, notices = failure(toolchain)
    log = failure_log(toolchain)
    assert first.is_fresh and len(notices) == 1
    assert toolchain.version() in str(first) and str(log) in str(first)
    assert "renamedInThisLean" in log.read_text()

    second, notices = failure(toolchain)
    assert (second.is_fresh, str(second), notices) == (False, str(first), [])

    shutil.rmtree(log.parent)
    assert failure(toolchain)[0].is_fresh
    main.write_text("def main : IO Unit := anotherName\n")
    assert failure(toolchain)[0].is_fresh


def test_a_tracer_that_does_not_build_leaves_the_worker_alone(toolchain, main):
    main.write_text('def main : IO Unit := IO.print "ready"\n')
    (main.parent / "Mathesis").mkdir()
    (main.parent / "Mathesis" / "Tracer.lean").write_text("def main : IO Unit := renamed\n")
    error, _ = failure(toolchain, TRACER)
    assert str(error).startswith("the tracer") and str(failure_log(toolchain, TRACER)) in str(error)
    assert subprocess.check_output([worker_executable(toolchain, print)]) == b"ready"
    assert not failure(toolchain, TRACER)[0].is_fresh


@pytest.mark.parametrize(("cores", "minutes"), [(2, 3), (64, 2)])
def test_the_announced_wait_depends_on_the_cores(toolchain, main, monkeypatch, cores, minutes):
    slow = replace(WORKER, cpu_seconds=360)
    monkeypatch.setattr(worker_build, "WORKER", slow)
    monkeypatch.setattr(worker_build.os, "cpu_count", lambda: cores)
    main.write_text("def main : IO Unit := renamed\n")
    assert f"about {minutes} minutes" in failure(toolchain, slow)[1][0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")
@pytest.mark.parametrize(
    "mishap",
    [
        'IO.FS.writeFile "/dev/full" ("".pushn \'x\' 100000)',
        'IO.Process.run { cmd := "sh", args := #["-c", "kill -KILL $PPID"] }',
    ],
    ids=["full disk", "killed"],
)
def test_a_build_that_the_machine_stopped_is_tried_again(toolchain, main, mishap):
    main.write_text(f"#eval {mishap}\n")
    error, _ = failure(toolchain)
    assert "cut short" in str(error)
    assert not list(worker_path(toolchain).parent.glob("*.log"))
