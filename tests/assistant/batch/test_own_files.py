"""No command replaces or removes a file that it did not write."""

import json
import re
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file

from assistant.batch import folder as runs
from assistant.batch.file_names import file_stems, names_by_stem
from assistant.batch.folder import StoredRun
from assistant.batch.page import write_page
from assistant.batch.problems import Problem
from assistant.brain.weights import shipped_weights
from assistant.compose import stored
from assistant.datasets.card import write_card
from assistant.datasets.export import LAYOUT
from assistant.datasets.folder import DatasetFolder, Manifest, shard
from assistant.datasets.leandojo import open_benchmark
from assistant.datasets.schema import SCHEMAS
from assistant.training.layouts import CLONING
from lean_bridge.errors import MathesisError
from tests.commands import assert_refused, problem, rows_in, write_problems

SETTINGS = {"problems": "0", "timeout": 5.0}
PROBLEMS = [Problem(name, f"theorem {name} : True := sorry") for name in "ab"]


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def record(path, *rows):
    with runs.LAYOUT.open(path) as folder:
        run = runs.RunWriter(folder, SETTINGS, PROBLEMS)
        for name, proof in rows:
            run.record({"name": name, "status": "proved" if proof else "unproved"}, proof)
    return StoredRun.read(path)


@pytest.mark.parametrize(
    "name", ["proofs/a.lean", "run.json", "run-problems.jsonl", "results.jsonl"]
)
def test_a_run_does_not_start_over_a_users_file(tmp_path, name):
    file = put(tmp_path / name, '{"version": 1}')
    with pytest.raises(MathesisError, match=name.split("/")[-1]):
        record(tmp_path, ("a", "ours"))
    assert file.read_text() == '{"version": 1}'


def test_a_run_does_not_start_over_a_users_page(mathesis, tmp_path):
    write_problems(tmp_path / "p.jsonl", problem("a", ": True"))
    page = put(tmp_path / "report.html")
    assert_refused(mathesis("bench", "p.jsonl", "--out", "."), "report.html was not written")
    assert page.read_text() == "mine" and not (tmp_path / "results.jsonl").exists()


def test_files_put_into_a_run_stay(tmp_path):
    record(tmp_path, ("a", None))
    (tmp_path / "results.jsonl").write_text("")
    files = [put(tmp_path / "proofs" / f"{name}.lean") for name in "ab"]
    run = record(tmp_path, ("a", None), ("b", "ours"))
    assert [file.read_text() for file in files] == ["mine", "mine"]
    assert run.proof_file("b").read_text() == "ours"
    assert list(names_by_stem([run.proof_file("b").stem], "ab").values()) == ["b"]


def test_only_our_own_page_is_replaced(tmp_path):
    run, page = record(tmp_path, ("a", None)), tmp_path / "page.html"
    for _ in range(2):
        write_page(run, page)
    text = page.read_text()
    assert text.index("Search found no proof") < text.index("<svg")
    unsigned = text[: text.index("</details>")] + "</details>\n"
    write_page(run, put(page, unsigned))
    for other in ("<html>mine</html>", text.replace("Problems", "Exercises")):
        with pytest.raises(MathesisError, match="not written by Mathesis"):
            write_page(run, put(page, other))
        assert page.read_text() == other


def test_every_name_gets_a_file_of_its_own():
    names = ["plain_1.2", "Exercise 1.2", "Exercise 1/2", "../up", "Ab", "aB", "nul", "COM1.x"]
    names += ["lakefile", "é" * 300, "é" * 301, "???", ".hidden", "a:b\\c"]
    stems = file_stems(names)
    assert stems.pop("plain_1.2") == "plain_1.2"
    assert all(re.fullmatch(r"\w{1,40}-[0-9a-f]{12}", stem) for stem in stems.values())
    assert len({stem.casefold() for stem in stems.values()}) == len(stems)
    assert names_by_stem(stems.values(), names) == {stem: name for name, stem in stems.items()}


def test_verify_finds_the_files_of_derived_names(mathesis, tmp_path, toolchain):
    row = {"name": "Part 1/Exercise 1.2", "formal_statement": "example : 1 < 2"}
    write_problems(tmp_path / "p.jsonl", row)
    assert mathesis("bench", "p.jsonl", "--out", ".", "--model", "none").returncode == 0
    shutil.copytree(tmp_path / "proofs", tmp_path / "copied")
    verdict = {"name": row["name"], "verified": True, "message": None, "lean": toolchain.version()}
    for arguments in (["."], ["proofs"], ["copied", "--problems", "p.jsonl"]):
        run = mathesis("verify", *arguments, "--json")
        assert rows_in(run.stdout) == [verdict] and f"Lean {verdict['lean']}" in run.stderr


@pytest.mark.parametrize(
    ("layout", "file", "key"),
    [
        (CLONING, "examples/0.safetensors", "size"),
        (stored.LAYOUT, "stage-2/checkpoint.safetensors", "mathesis_checkpoint"),
    ],
)
def test_training_does_not_take_a_folder_for_its_own_by_a_name(tmp_path, layout, file, key):
    mine = put(tmp_path / layout.mark / "Mine.lean")
    put(tmp_path / "curves.svg")
    shutil.copy(shipped_weights(), tmp_path)
    with pytest.raises(MathesisError, match="holds something else"), layout.open(tmp_path):
        pass
    save_file({"a": np.zeros(1)}, tmp_path / file, {key: "1"})
    with layout.open(tmp_path) as folder:
        assert mine.exists() and not any(map(folder.may_write, ["curves.svg", "brain.safetensors"]))


def test_export_keeps_the_users_tables_and_card(tmp_path):
    """The folder has no receipts, like one of 0.1.0."""
    folder, card = DatasetFolder(tmp_path), tmp_path / "README.md"
    manifest = Manifest(toolchain={}, project=None, hold_out=[])
    folder.write_manifest(manifest)
    half_written, copy = (tmp_path / shard("constants", "train", name) for name in ("A", "sample"))
    other = put(tmp_path / shard("constants", "train", "B"))
    for path in (half_written, copy):
        pq.write_table(pa.Table.from_pylist([{"module": "A"}], SCHEMAS["constants"]), path)
    with LAYOUT.open(tmp_path):
        folder.keep_only([])
    assert [path.exists() for path in (half_written, copy, other)] == [False, True, True]

    for version in ("4.1.0", "4.2.0"):
        manifest.toolchain["version"] = version
        write_card(folder, manifest)
        assert version in card.read_text()
    edited = card.read_text().replace("configs:", "license: mit\nconfigs:")
    card.write_text(edited)
    write_card(folder, manifest)
    assert card.read_text() == edited


def test_an_edited_shard_is_neither_removed_nor_left_in_silence(tmp_path):
    folder = DatasetFolder(tmp_path)
    folder.write("A", "", "train", {"steps": [], "declarations": [{"module": "A"}]})
    edited = put(tmp_path / shard("declarations", "train", "A"))
    with pytest.raises(MathesisError, match=r"A\.parquet .* edited since"):
        folder.keep_only([])
    assert edited.read_text() == "mine"


@pytest.mark.parametrize("name", ["metadata.json", "corpus.jsonl", "random/train.json"])
def test_leandojos_layout_does_not_replace_other_files(tmp_path, name):
    with open_benchmark(tmp_path, None):
        put(tmp_path / name, json.dumps({"mine": 1}))
    with (
        pytest.raises(MathesisError, match=f"{name} was not written"),
        open_benchmark(tmp_path, None),
    ):
        pass
