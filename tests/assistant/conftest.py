import subprocess
import sys

import pyarrow.dataset
import pytest


@pytest.fixture(scope="session")
def export_command():
    def command(project, out, *arguments):
        words = [sys.executable, "-m", "assistant.cli.main", "export", "--out", out, *arguments]
        return words + (["--project", project] if project else [])

    return command


@pytest.fixture(scope="session")
def export(export_command, tmp_path_factory):
    nowhere = tmp_path_factory.mktemp("nowhere")
    return lambda *arguments: subprocess.run(
        export_command(*arguments), cwd=nowhere, capture_output=True, text=True
    )


@pytest.fixture(scope="session")
def dataset(export, orchard, tmp_path_factory):
    out = tmp_path_factory.mktemp("dataset")
    run = export(orchard, out, "Orchard")
    assert run.returncode == 0, run.stderr
    return out


@pytest.fixture(scope="session")
def rows_of():
    return lambda folder: pyarrow.dataset.dataset(folder).to_table().to_pylist()


@pytest.fixture
def lean_says(toolchain, tmp_path):
    """What plain Lean prints for a text."""

    def run(text):
        (tmp_path / "Out.lean").write_text(text)
        lean = [toolchain.program("lean"), tmp_path / "Out.lean"]
        return subprocess.run(lean, capture_output=True, text=True).stdout

    return run
