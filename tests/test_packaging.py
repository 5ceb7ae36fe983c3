"""Installed outside the checkout, Mathesis proves a file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def lean_files(parent):
    files = (path.relative_to(parent) for path in parent.glob("lake-workspace/**/*.lean"))
    return {path for path in files if ".lake" not in path.parts}


def wheel(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


def git_url(tmp_path):
    copy = tmp_path / "repository"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "runs", "node_modules")
    )
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run("git", *arguments, cwd=copy)
    return f"git+{copy.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_proves_a_file(tmp_path, package):
    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package(tmp_path))
    (tmp_path / "T.lean").write_text("example (n : Nat) : n < n + 1 := sorry\n")
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "import lean_bridge.workers.build as w; print(w._workspace())"
    assert Path(run(sys.executable, "-c", where, **outside).strip()).is_relative_to(site)
    assert lean_files(site / "lean_bridge") == lean_files(ROOT)
    assert (site / "assistant/models/brain.safetensors").is_file()
    run(site / "bin" / "mathesis", "prove", "T.lean", "--write", **outside)
    assert "sorry" not in (tmp_path / "T.lean").read_text()
