"""A project that has a git dependency, and projects that another Lean has built."""

import contextlib
import json
import shutil
import subprocess
from dataclasses import replace

import pytest

from lean_bridge.errors import MathesisError
from lean_bridge.projects import project as projects
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import find_project, set_up
from lean_bridge.projects.setups import Setups
from lean_bridge.projects.toolchain import Origin, Pin
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Document
from lean_bridge.workers.drivers import new_worker, worker_if_any

HEADER = "import Well\n"
OTHER_COMMIT = "0123456789" * 4
LAKEFILE = """name = "farm"
defaultTargets = ["Farm"]
[[require]]
name = "well"
git = "{}"
rev = "main"
[[lean_lib]]
name = "Farm"
"""


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    run = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return run.stdout.strip()


@pytest.fixture(scope="module")
def built(build, tmp_path_factory):
    """The dependency has one more commit than the project has fetched."""
    root = tmp_path_factory.mktemp("built")
    well, farm = root / "well", root / "farm"
    well.mkdir(), farm.mkdir()
    (well / "lakefile.toml").write_text('name = "well"\n[[lean_lib]]\nname = "Well"\n')
    (well / "Well.lean").write_text("import Well.Depth\n")
    (well / "Well").mkdir()
    (well / "Well" / "Depth.lean").write_text("def depth := 3\n")
    git(well, "init", "-b", "main")
    git(well, "add", ".")
    git(well, "commit", "-m", "Dig")
    (farm / "lakefile.toml").write_text(LAKEFILE.format(well.as_uri()))
    (farm / "Farm.lean").write_text(HEADER)
    build(farm)
    git(well, "commit", "--allow-empty", "-m", "Dig on")
    return root


@pytest.fixture
def farm(built, tmp_path):
    return shutil.copytree(built / "farm", tmp_path / "farm")


@pytest.fixture
def clone(farm):
    return farm / ".lake" / "packages" / "well"


def test_a_dependencys_file_belongs_to_the_outer_project(farm, clone):
    setup, module = Setups(None).of(Source.read(clone / "Well.lean"), print)
    assert (setup.project, module) == (farm, "Well")
    assert not (clone / "lake-manifest.json").exists()


def test_the_outer_project_is_found_wherever_it_keeps_its_packages(farm, clone, tmp_path):
    inner = shutil.copytree(clone, farm / "tools")
    assert find_project(inner / "Well.lean", None) == inner
    assert find_project(clone / "Well.lean", clone) == clone
    clone.parent.rename(tmp_path / "shared")
    clone.parent.symlink_to(tmp_path / "shared")
    assert find_project(clone / "Well.lean", None) == farm
    (tmp_path / "shared").rename(farm / "vendor")
    manifest = farm / "lake-manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"packagesDir": "vendor"}))
    assert find_project(farm / "vendor" / "well" / "Well.lean", None) == farm


def test_a_manifest_that_moved_moves_no_dependency(built, farm, clone, toolchain):
    warm, source = Setups(farm), Source(HEADER, "text")
    setup, _ = warm.of(source, print)
    old, new = git(clone, "rev-parse", "HEAD"), git(built / "well", "rev-parse", "HEAD")
    manifest = farm / "lake-manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    ways = [
        lambda: warm.of(source, print),
        lambda: set_up(toolchain, farm, HEADER, None),
        lambda: Modules(toolchain, farm),
        lambda: new_worker(setup, None, 2**32, print).start(),
    ]
    for way in ways:
        with pytest.raises(MathesisError, match=f"well .* {old[:10]}, but .* {new[:10]}"):
            way()
    assert git(clone, "rev-parse", "HEAD", "origin/main").split() == [old, old]


def test_a_dependency_that_is_no_checkout_is_not_deleted(farm, clone, toolchain):
    shutil.rmtree(clone / ".git")
    (clone / "notes.txt").write_text("mine")
    with pytest.raises(MathesisError, match="not a checkout"):
        set_up(toolchain, farm, HEADER, None)
    assert (clone / "notes.txt").exists() and not (clone / ".git").exists()


def test_a_missing_dependency_is_not_cloned(farm, clone, toolchain):
    shutil.rmtree(clone)
    with pytest.raises(MathesisError, match="well is missing"):
        set_up(toolchain, farm, HEADER, None)
    assert not clone.exists()


def test_an_import_that_lake_does_not_list_is_found(farm, toolchain):
    setup, module = set_up(toolchain, farm, HEADER, None)
    report = json.loads(setup.lake_json)
    del report["importArts"]["Well.Depth"]
    setup, executable = (
        replace(setup, lake_json=json.dumps(report)),
        worker_if_any(toolchain, print),
    )
    source = Source(f"{HEADER}example : depth = 3 := rfl\n", "text")
    with contextlib.closing(new_worker(setup, executable, 2**32, print)) as worker:
        errors = [command.errors for command in Document(worker, source, module).commands()]
    assert errors and not any(errors)


def refusal(toolchain, farm):
    with pytest.raises(MathesisError) as caught:
        set_up(toolchain, farm, HEADER, None)
    return str(caught.value)


def pinned(toolchain, farm, version):
    pin = Pin(farm / "lean-toolchain", f"leanprover/lean4:v{version}")
    return replace(toolchain, origin=Origin.PATH, pin=pin)


def test_a_build_by_another_lean_is_named_with_the_way_to_get_it(farm, toolchain, build):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAN_GITHASH", OTHER_COMMIT)
        build(farm)
        set_up(toolchain, farm, HEADER, None)
    message = refusal(pinned(toolchain, farm, toolchain.version()), farm)
    assert OTHER_COMMIT[:10] in message and toolchain.githash[:10] in message
    assert f"asks for leanprover/lean4:v{toolchain.version()}. Install elan" in message
    assert "not built" not in message
    assert "Install elan" not in refusal(replace(toolchain, origin=Origin.ELAN), farm)


@pytest.mark.parametrize(("built_by", "asked_for", "advice"), [
    (None, None, "Install elan"),
    ("4.20.0", "4.20.0", "Install elan"),
    ("4.20.0", None, "Run `lake exe cache get`"),
])  # fmt: skip
def test_a_downloaded_build_is_known_by_its_oleans(
    farm, clone, toolchain, built_by, asked_for, advice
):
    """Mathlib's cache gives traces that hold a hash and no more."""
    built_by, own = built_by or toolchain.version(), toolchain.version()
    for olean in clone.rglob("*.olean"):
        data, lean = olean.read_bytes(), built_by.ljust(33, "\0") + OTHER_COMMIT
        olean.write_bytes(data[:7] + lean.encode() + data[80:])
        trace = {"schemaVersion": "2025-09-10", "depHash": "0" * 16}
        olean.with_suffix(".trace").write_text(json.dumps(trace))
    message = refusal(pinned(toolchain, farm, asked_for or own), farm)
    assert f"built by Lean {built_by} (commit {OTHER_COMMIT[:10]})" in message and advice in message


def test_nobody_is_told_to_build_with_the_wrong_lean(farm, clone, toolchain):
    shutil.rmtree(clone / ".lake")
    message = refusal(pinned(toolchain, farm, "4.20.0"), farm)
    assert "v4.20.0" in message and "lake build" not in message


def test_before_modules_were_standard_they_need_their_option(farm, toolchain, monkeypatch):
    monkeypatch.setattr(projects, "_MODULES_ARE_STANDARD", (99, 0))
    for project in (None, farm):
        with pytest.raises(MathesisError, match=r"experimental\.module"):
            set_up(toolchain, project, "module\n", None)
    own = toolchain.prefix / "src" / "lean" / "Init" / "Core.lean"
    assert set_up(toolchain, None, "module\n", own)[0].header == "module\n"
    lakefile = farm / "lakefile.toml"
    lakefile.write_text(f"leanOptions.weak.experimental.module = true\n{lakefile.read_text()}")
    assert json.loads(set_up(toolchain, farm, "module\n", None)[0].lake_json)["isModule"]
