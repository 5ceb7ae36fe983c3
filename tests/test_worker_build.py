"""What is remembered of a build that fails. Real Lake builds a tiny stand-in for our sources."""

import shutil
import sys

import pytest

from lean_bridge import worker_build
from lean_bridge.errors import WorkerBuildError
from lean_bridge.toolchain import find_toolchain
from lean_bridge.worker_build import worker_executable, worker_path

LAKEFILE = """name = "mathesis"
defaultTargets = ["mathesis-worker"]

[[lean_exe]]
name = "mathesis-worker"
root = "Main"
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


def failure(toolchain):
    notices = []
    with pytest.raises(WorkerBuildError) as caught:
        worker_executable(toolchain, notices.append)
    return caught.value, notices


def test_a_refused_build_is_remembered_until_its_folder_or_the_sources_go(toolchain, main):
    main.write_text("def main : IO Unit := renamedInThisLean\n")
    first, notices = failure(toolchain)
    log = worker_path(toolchain).with_name("failed.log")
    assert first.is_fresh and len(notices) == 1
    assert toolchain.version() in str(first) and str(log) in str(first)
    assert "renamedInThisLean" in log.read_text()

    second, notices = failure(toolchain)
    assert (second.is_fresh, str(second), notices) == (False, str(first), [])

    shutil.rmtree(log.parent)
    assert failure(toolchain)[0].is_fresh
    main.write_text("def main : IO Unit := anotherName\n")
    assert failure(toolchain)[0].is_fresh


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
