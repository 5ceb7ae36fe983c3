"""The folder and the charts that all jobs share."""

import shutil
from xml.etree import ElementTree

import pytest

from assistant.jobs.chart import chart, is_chart
from assistant.jobs.folder import Layout, starts_with
from lean_bridge.errors import MathesisError

LAYOUT = Layout("test", "round", {"round/*.txt": starts_with(b"ours")})


@pytest.mark.parametrize("user", ["adds", "edits", "links"])
def test_a_resumed_job_leaves_a_users_file_alone(tmp_path, user):
    with LAYOUT.open(tmp_path) as folder:
        folder.write("round/b.txt" if user == "adds" else "round/a.txt", b"ours")
    file = tmp_path / "round/a.txt"
    if user == "links":
        file.unlink()
        file.symlink_to(tmp_path / "elsewhere")
    file.write_text("ours, and mine")
    with LAYOUT.open(tmp_path) as folder:
        folder.remove("round/a.txt")
        with pytest.raises(MathesisError, match=r"a\.txt was not written by Mathesis"):
            folder.within("round").write("a.txt", b"ours")
    assert file.read_text() == "ours, and mine" and not list(tmp_path.rglob("*.tmp"))


def test_a_copy_resumes_with_or_without_its_receipts(tmp_path):
    with LAYOUT.open(tmp_path / "run") as folder:
        folder.write("round/a.txt", b"ours")
    for name, ignored in (("whole", None), ("bare", shutil.ignore_patterns(".*"))):
        copy = shutil.copytree(tmp_path / "run", tmp_path / name, ignore=ignored)
        (copy / "round/.mathesis-0.tmp").write_text("left by a kill")
        with LAYOUT.open(copy) as folder:
            assert folder.write("round/a.txt", b"newer").read_text() == "newer"
        assert [file.name for file in (copy / "round").iterdir()] == ["a.txt"]


def test_another_jobs_folder_and_a_busy_one_are_refused(tmp_path):
    with LAYOUT.open(tmp_path) as folder:
        folder.write("a.txt", b"ours")
        with pytest.raises(MathesisError, match="another run is using"), LAYOUT.open(tmp_path):
            pass
    with pytest.raises(MathesisError, match="holds something else"):
        Layout("other", "round", {}).require_usable(tmp_path)


def test_a_chart_repeats_and_keeps_text_as_text(tmp_path):
    panels = {r"$\frac$ <b>": {"_one": [(1, 2), (2, 3)], "two, seed 1": [(1, 1)], "two, 2": []}}
    (tmp_path / "chart.svg").write_text(svg := chart(panels))
    texts = [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert {*panels, "_one"} <= set(texts) and texts.count("two") == 1
    assert svg == chart(panels) and "href" not in svg and is_chart(tmp_path / "chart.svg")
