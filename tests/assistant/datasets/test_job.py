import json
import random
import shutil
import signal
import subprocess

import psutil
import pytest

from assistant.datasets.splits import novel_premise_splits, read_hold_out, split_of
from lean_bridge import MathesisError


def exported(run):
    return {line.split()[1] for line in run.stderr.splitlines() if line.startswith("exported")}


@pytest.fixture
def project(orchard, tmp_path):
    return shutil.copytree(orchard, tmp_path / "orchard")


@pytest.fixture
def out(dataset, tmp_path):
    return shutil.copytree(dataset, tmp_path / "out")


def test_only_what_changed_is_redone(export, project, out, build):
    assert exported(export(project, out, "Orchard")) == set()
    roots = project / "Orchard/Roots.lean"
    roots.write_text(roots.read_text() + "theorem fresh : 1 < 2 := by decide\n")
    (project / "Orchard/Fallen.lean").unlink()
    build(project)
    assert exported(export(project, out, "Orchard")) == {"Orchard.Roots", "Orchard.Branches"}
    assert not list(out.rglob("Orchard.Fallen*"))


def test_modules_in_lakes_artifact_cache_are_built(
    export, project, dataset, rows_of, build, tmp_path, monkeypatch
):
    monkeypatch.setenv("LAKE_ARTIFACT_CACHE", "true")
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "artifacts"))
    build(project)
    shutil.rmtree(project / ".lake" / "build")
    build(project)
    assert not list(project.rglob("*.olean"))
    assert export(project, tmp_path / "out", "Orchard").returncode == 0
    assert rows_of(tmp_path / "out" / "steps") == rows_of(dataset / "steps")
    assert exported(export(project, tmp_path / "out", "Orchard")) == set()


def test_a_module_that_fails_is_named_and_the_rest_go_on(export, project, tmp_path):
    (project / "Orchard/Fallen.lean").write_text("theorem fallen : 1 < 0 := by\n  omega\n")
    (project / "Orchard/Unbuilt.lean").write_text("")
    run = export(project, tmp_path / "out", "Orchard")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert (run.returncode, manifest["modules"]) == (1, ["Orchard.Branches", "Orchard.Roots"])
    assert set(manifest["failed"]) == {"Orchard.Fallen", "Orchard.Unbuilt"}
    assert "Fallen.lean:2:2" in run.stderr and "Orchard.Unbuilt" in run.stderr


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_job_leaves_no_process_and_resumes(
    export, export_command, orchard, dataset, rows_of, tmp_path, death
):
    command = export_command(orchard, tmp_path, "Orchard", "--workers", "1")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        done = next(line for line in job.stderr if line.startswith("exported")).split()[1]
        children = psutil.Process(job.pid).children(recursive=True)
        job.send_signal(death)
    _, alive = psutil.wait_procs(children, timeout=20)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert done not in exported(export(orchard, tmp_path, "Orchard"))
    assert rows_of(tmp_path / "steps") == rows_of(dataset / "steps")


def test_held_out_modules_move_apart_and_stay_there(export, orchard, out, rows_of, tmp_path):
    names = tmp_path / "held.txt"
    names.write_bytes("\ufeff# for evaluation\r\n Orchard.Fallen \r\n\r\n".encode())
    export(orchard, out, "Orchard.Roots", "--hold-out", names)
    assert exported(export(orchard, out, "Orchard")) == set()
    assert "Orchard.Fallen" not in {row["module"] for row in rows_of(out / "steps")}
    (row,) = rows_of(out / "held_out/steps")
    assert (row["theorem"], row["theorem_split"]) == ("fallen", "held_out")


def test_a_module_that_was_moving_when_the_job_died_is_not_forgotten(
    export, export_command, orchard, out, tmp_path
):
    (tmp_path / "held.txt").write_text("Orchard.Fallen")
    command = export_command(orchard, out, "Orchard.Roots", "--hold-out", tmp_path / "held.txt")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
        next(line for line in job.stderr if line.startswith("Modules to export"))
        job.kill()
    assert exported(export(orchard, out, "Orchard.Roots")) == {"Orchard.Fallen"}


def test_a_folder_from_another_project_is_refused_and_kept(export, out):
    before = (out / "manifest.json").read_text()
    run = export(None, out, "Init.Data.Nat.MinMax")
    assert (run.returncode, "Orchard.Branches" in run.stderr) == (2, True)
    assert (out / "manifest.json").read_text() == before


def test_leans_own_library_needs_no_project(export, rows_of, tmp_path):
    assert export(None, tmp_path, "Init.Data.Nat.MinMax").returncode == 0
    steps = rows_of(tmp_path / "steps")
    assert sum(step["label"] is not None for step in steps) > len(steps) / 2 > 5


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Orchard.Nothing", "unknown"), ("../Orchard", "unknown"), ("Orchard.New", "not built")],
)
def test_a_bad_module_is_refused_and_nothing_is_written(export, project, tmp_path, name, cause):
    (project / "Orchard/New.lean").write_text("")
    run = export(project, tmp_path / "out", "Orchard.Roots", name)
    assert (run.returncode, cause in run.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_a_folder_with_other_files_or_a_later_format_is_refused(export, orchard, out, tmp_path):
    (out / "manifest.json").write_text('{"version": 2}')
    (tmp_path / "README.md").write_text("mine")
    for folder, cause in ((out, "format"), (tmp_path, "something else")):
        run = export(orchard, folder, "Orchard")
        assert (run.returncode, cause in run.stderr) == (2, True)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_bad_hold_out_line_is_named(tmp_path):
    (tmp_path / "held.txt").write_text("A.B\nA/C.lean\n")
    with pytest.raises(MathesisError, match=r"held\.txt:2"):
        read_hold_out(tmp_path / "held.txt")


def test_splits_are_fixed_and_take_two_in_a_hundred():
    assert (split_of("Orchard.le_double"), split_of("fallen")) == ("test", "train")
    splits = [split_of(f"theorem{number}") for number in range(10_000)]
    assert 150 < splits.count("validation") < 250 and 150 < splits.count("test") < 250


def test_a_novel_theorem_uses_a_premise_that_training_never_sees():
    rng = random.Random(0)
    users = {f"p{i}": {f"t{rng.randrange(1000)}" for _ in range(1 + i % 9)} for i in range(400)}
    novel = novel_premise_splits(users, 1000)
    assert len(novel) >= 40 and set(novel.values()) == {"validation", "test"}
    assert all(any(t in some <= novel.keys() for some in users.values()) for t in novel)
