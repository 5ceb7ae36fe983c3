import os
import subprocess
import sys

import pytest

from lean_bridge.rewrite import rewrite

OLD = b"theorem t : True := sorry\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "T.lean").write_bytes(OLD)
    return tmp_path / "T.lean"


@pytest.mark.parametrize("new", [b"short\n", OLD + b"-- and longer\n"])
def test_hard_links_stay_one_file(file, tmp_path, new):
    (link := tmp_path / "Link.lean").hardlink_to(file)
    file.chmod(0o640)
    before = file.stat()
    rewrite(file, OLD, new)
    assert link.read_bytes() == new and link.samefile(file)
    assert file.stat().st_mode == before.st_mode
    assert sorted(tmp_path.iterdir()) == [link, file]


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs to give files away")
@pytest.mark.parametrize("owner", [(1234, 5678), (0, 5678)])
def test_the_owner_stays(file, tmp_path, owner):
    os.chown(file, *owner)
    rewrite(file, OLD, b"new\n")
    assert (file.stat().st_uid, file.stat().st_gid, file.read_bytes()) == (*owner, b"new\n")
    assert list(tmp_path.iterdir()) == [file]


def test_a_rewritten_file_is_seen_to_be_newer(file):
    os.utime(file, (0, 0))
    rewrite(file, OLD, b"new\n")
    assert file.stat().st_mtime > 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("room", [len(OLD) - 5, len(OLD) + 5])
def test_a_write_that_runs_out_of_room_loses_nothing(file, tmp_path, is_linked, room):
    if is_linked:
        (tmp_path / "Link.lean").hardlink_to(file)
    program = f"""
import pathlib, resource
from lean_bridge.rewrite import rewrite
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
rewrite(pathlib.Path({str(file)!r}), {OLD!r}, b"x" * 100)"""
    environment = os.environ | {"MATHESIS_CACHE": str(tmp_path / "cache")}
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, env=environment)
    assert b"File too large; it was not written" in run.stderr
    assert file.read_bytes() == OLD
    assert all(path.samefile(file) for path in tmp_path.rglob("*") if path.is_file())
