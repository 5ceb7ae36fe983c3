"""Which Lean is chosen. Each stand-in for elan, or for a package, runs the real Lean."""

import io
import json
import os
import shutil
import tarfile

import pytest

from lean_bridge.errors import MathesisError
from lean_bridge.projects import elan
from lean_bridge.projects.installer import installed_lean
from lean_bridge.projects.setups import Setups
from lean_bridge.projects.toolchain import Origin, find_toolchain
from lean_bridge.text.source import Source

OLDER = "leanprover/lean4:v4.20.0"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def machine(toolchain, tmp_path, monkeypatch):
    """It has no Lean until a test installs one, and gives the folder `work`."""
    folders = [f for f in os.environ["PATH"].split(os.pathsep) if not shutil.which("lean", path=f)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), *folders]))
    monkeypatch.setenv("ELAN_HOME", str(tmp_path / "elan"))
    monkeypatch.setenv("MATHESIS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def install(machine, toolchain, tmp_path):
    def lean_in(folder, first=""):
        script(tmp_path / folder / "lean", f'{first}\nexec "{toolchain.program("lean")}" "$@"')

    return lean_in


def test_a_pin_goes_to_elan_though_another_lean_is_on_the_path(machine, install):
    install("bin")
    install("elan/bin")
    assert find_toolchain(machine, print).origin is Origin.PATH
    (machine / "lean-toolchain").write_text(OLDER)
    notices = []
    found = find_toolchain(machine / "not" / "made", notices.append)
    assert (found.origin, found.pin.name, notices) == (Origin.ELAN, OLDER, [])
    assert f"Lean {found.version()}" in found.describe() and "from elan" in found.describe()


def test_elan_is_found_where_a_package_manager_puts_it(machine, install, tmp_path):
    install("bin")
    install("cellar")
    script(tmp_path / "cellar" / "elan", "")
    (tmp_path / "bin" / "elan").symlink_to(tmp_path / "cellar" / "elan")
    (machine / "lean-toolchain").write_text(OLDER)
    assert find_toolchain(machine, print).origin is Origin.ELAN


def test_a_file_in_no_project_gets_the_lean_of_its_folder(machine, install, tmp_path, monkeypatch):
    install("elan/bin", "test -f lean-toolchain || { echo no default toolchain >&2; exit 1; }")
    monkeypatch.chdir(tmp_path)
    setups, source = Setups(None), Source("", "Loose.lean", machine / "Loose.lean")
    with pytest.raises(MathesisError, match="no default toolchain"):
        setups.of(source, print)
    (machine / "lean-toolchain").write_text(OLDER)
    assert setups.of(source, print)[0].toolchain.pin.file == machine / "lean-toolchain"


def test_elans_download_is_reported_as_it_goes(machine, install, tmp_path, monkeypatch):
    monkeypatch.setattr(elan, "_POLL_SECONDS", 0.02)
    home, heard = tmp_path / "elan", tmp_path / "heard"
    script(home / "tmp" / "leftover", "x" * 9_000_000)
    os.utime(home / "tmp" / "leftover", (0, 0))
    steps = [f"truncate -s {size}000000 tmp/file" for size in (2, 5)]
    steps.append("mkdir -p toolchains/new.tmp")
    wait = f'for _ in $(seq 600); do rm "{heard}" 2>/dev/null && break; sleep 0.05; done'
    install("elan/bin", f'cd "{home}"\n' + "".join(f"{step}\n{wait}\n" for step in steps))
    notices = []

    def notify(notice):
        if " 0 MB" not in notice:
            notices.append(notice)
            heard.touch()

    find_toolchain(machine, notify)
    downloading = [f"elan is downloading Lean: {size} MB so far" for size in (2, 5)]
    assert notices == [*downloading, "elan is unpacking Lean"]


@pytest.mark.parametrize(
    ("pin", "is_other"),
    [
        (f"{OLDER}\n", True),
        (f"\ufeff{OLDER}-rc1 \r\n\r\n", True),
        ("4.20.0", True),
        ("leanprover/lean4:v{}\r\n", False),
        ("leanprover/lean4:nightly-2026-01-02", False),
        ("stable", False),
        ("", False),
    ],
)
def test_without_elan_a_pin_for_another_release_is_named(
    machine, install, toolchain, pin, is_other
):
    install("bin")
    (machine / "lean-toolchain").write_bytes(pin.format(toolchain.version()).encode())
    notices = []
    assert find_toolchain(machine, notices.append) == toolchain
    assert len(notices) == is_other
    assert all("4.20.0" in notice and "Install elan" in notice for notice in notices)


def test_no_lean_is_downloaded_for_a_project_that_needs_another(machine, tmp_path):
    (machine / "lean-toolchain").write_text(OLDER)
    with pytest.raises(MathesisError, match=f"asks for {OLDER}.*Install elan"):
        find_toolchain(machine, print)
    assert not (tmp_path / "cache").exists()


def publish(channel, versions, lean):
    (channel / "noarch").mkdir(parents=True)
    packages = {}
    for version in versions:
        record = {"name": "lean4", "version": version, "build": "0", "build_number": 0}
        files = {"info/index.json": json.dumps(record), "info/files": "bin/lean\n"}
        files["bin/lean"] = f'#!/bin/sh\nexec "{lean}" "$@"\n'
        name = f"lean4-{version}-0.tar.bz2"
        with tarfile.open(channel / "noarch" / name, "w:bz2") as archive:
            for path, text in files.items():
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode = len(text.encode()), 0o755
                archive.addfile(entry, io.BytesIO(text.encode()))
        packages[name] = record | {"subdir": "noarch", "depends": []}
    index = {"info": {"subdir": "noarch"}, "packages": packages}
    (channel / "noarch" / "repodata.json").write_text(json.dumps(index))
    return channel.as_uri()


def test_the_newest_patch_release_is_installed_once(machine, toolchain, tmp_path):
    versions = ["4.32.5", "4.33.0", "4.33.2", "4.33.1", "4.34.0"]
    channel, notices = publish(tmp_path / "channel", versions, toolchain.program("lean")), []
    prefix = installed_lean("4.33", notices.append, channel)
    assert prefix.name == "lean-4.33.2"
    found = find_toolchain(machine, notices.append)
    assert (found, found.origin, len(notices)) == (toolchain, Origin.CACHE, 1)
