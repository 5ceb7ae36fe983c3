"""Runs and datasets that release 0.1.0 wrote open whole.

The folders in `fixtures/v1` are that release's own output, with Lean 4.33.0:

    mathesis bench problems.jsonl --out bench
    mathesis bench problems.jsonl --out bench-portfolio --search portfolio
    mathesis export Orchard --project tests/orchard --out dataset --hold-out FILE  # Orchard.Fallen
"""

import json
import shutil
from pathlib import Path

import pytest

from assistant.brain.choice import describe_model
from assistant.datasets.folder import DatasetFolder
from assistant.datasets.schema import SCHEMAS
from tests.commands import assert_refused, rows_in

V1 = Path(__file__).parents[2] / "fixtures" / "v1"


@pytest.fixture(autouse=True)
def copies(tmp_path):
    for name in ("bench", "bench-portfolio", "dataset"):
        shutil.copytree(V1 / name, tmp_path / name)


def test_report_compare_and_verify(mathesis, tmp_path):
    assert mathesis("report", "bench").returncode == 0
    page = (tmp_path / "bench/report.html").read_text()
    assert all(shown in page for shown in ("3 of 4 proved", "n = 5", "theorem swap", "<meter"))
    compared = json.loads(mathesis("compare", "bench-portfolio", "bench", "--json").stdout)
    assert (compared["problems"], compared["won"], compared["lost"]) == (4, ["growth"], [])
    assert mathesis("verify", "bench").stdout == "3 of 3 proofs verified, for 3 of 4 problems\n"


@pytest.mark.parametrize(
    ("run", "flags"), [("bench", []), ("bench-portfolio", ["--search", "portfolio"])]
)
def test_a_run_that_was_killed_in_its_last_row_resumes(mathesis, toolchain, tmp_path, run, flags):
    if toolchain.version() != "4.33.0":
        pytest.skip("a run resumes only with the Lean that started it")
    results = tmp_path / run / "results.jsonl"
    whole = results.read_text()
    results.write_text(whole[:-40])
    resumed = mathesis("bench", V1 / "problems.jsonl", "--out", run, *flags)
    model = json.loads((V1 / run / "run.json").read_text())["model"]
    if model not in ("rules", describe_model(None)):  # The shipped weights have been retrained.
        assert_refused(resumed, "other settings (model)")
        return
    *kept, last = rows_in(results.read_text())
    assert (resumed.returncode, kept) == (0, rows_in(whole)[:-1])
    assert (last["name"], last["status"]) == ("swap", "proved")
    assert "swap" in (tmp_path / run / last["proof_file"]).read_text()


def test_a_dataset_is_read_whole(tmp_path):
    folder = DatasetFolder(tmp_path / "dataset")
    manifest, records = folder.manifest(), folder.records()
    assert list(records) == manifest.modules and records["Orchard.Fallen"].split == "held_out"
    assert (manifest.counts["steps"], manifest.counts["declarations"]) == (46, 28)
    for record in records.values():
        for table, schema in SCHEMAS.items():
            rows = list(folder.read(table, record, schema.names))
            assert len(rows) == getattr(record, table) and list(rows[0]) == schema.names


def test_an_export_resumes_and_keeps_its_held_out_modules(export, orchard, rows_of, tmp_path):
    out = tmp_path / "dataset"
    (out / "modules/Orchard.Roots.json").unlink()  # as if killed before this record
    (mine := out / "steps/train/_sample.parquet").write_text("mine")
    run = export(orchard, out, "Orchard")
    assert (run.returncode, mine.read_text()) == (0, "mine"), run.stderr
    manifest = DatasetFolder(out).manifest()
    assert (len(manifest.modules), manifest.hold_out) == (3, ["Orchard.Fallen"])
    assert [row["theorem"] for row in rows_of(out / "held_out/steps")] == ["fallen"]
    assert len(rows_of(out / "steps")) == manifest.counts["steps"] - 1
    assert DatasetFolder(out).files.may_write("README.md")
