import json
import shutil

import pytest

THEOREM_FIELDS = ["url", "commit", "file_path", "full_name", "start", "end", "traced_tactics"]


@pytest.fixture(scope="module")
def layout(export, orchard, dataset, tmp_path_factory):
    out = tmp_path_factory.mktemp("layout")
    shutil.copytree(dataset, out / "parquet")
    run = export(orchard, out, "Orchard", "--format", "leandojo")
    assert run.returncode == 0, run.stderr
    return out


def theorems_in(folder):
    files = (folder / f"{split}.json" for split in ("train", "val", "test"))
    return {row["full_name"]: row for file in files for row in json.loads(file.read_text())}


@pytest.fixture(scope="module")
def corpus(layout):
    return [json.loads(line) for line in (layout / "corpus.jsonl").read_text().splitlines()]


def test_both_splits_hold_every_theorem_with_leandojos_fields(layout):
    theorems = theorems_in(layout / "random")
    assert theorems == theorems_in(layout / "novel_premises")
    assert all(list(theorem) == THEOREM_FIELDS for theorem in theorems.values())
    assert theorems["applied"]["traced_tactics"] == [] and "Orchard.double" not in theorems
    zero = theorems["Orchard.double_zero"]
    assert (zero["file_path"], zero["start"], zero["end"]) == (
        "Orchard/Roots.lean",
        [16, 9],
        [17, 21],
    )
    provenance = {"full_name": "Orchard.double", "def_path": "Orchard/Roots.lean"}
    assert zero["traced_tactics"] == [
        {
            "tactic": "simp only [double]",
            "annotated_tactic": [
                "simp only [<a>double</a>]",
                [provenance | {"def_pos": [7, 15], "def_end_pos": [7, 21]}],
            ],
            "state_before": "⊢ double 0 = 0",
            "state_after": "no goals",
        }
    ]


def test_the_corpus_lists_imports_first_and_statements_without_proofs(corpus):
    seen = set()
    for file in corpus:
        assert seen.issuperset(file["imports"])
        seen.add(file["path"])
    roots = next(file for file in corpus if file["path"] == "Orchard/Roots.lean")
    assert roots["premises"][2] == {
        "full_name": "Orchard.le_double",
        "code": "theorem le_double (n : Nat) : n ≤ double n",
        "start": [13, 1],
        "end": [14, 55],
        "kind": "commanddeclaration",
    }


def test_the_corpus_has_a_theorem_that_names_no_constant(corpus):
    branches = next(file for file in corpus if file["path"] == "Orchard/Branches.lean")
    (code,) = (p["code"] for p in branches["premises"] if p["full_name"] == "nameless")
    assert code == "theorem nameless {p q : Prop} (h : p → q) (k : p) : q"


def test_every_premise_is_found_in_the_corpus_by_its_place(layout, corpus):
    files = {file["path"]: file["premises"] for file in corpus}
    tactics = [t for row in theorems_in(layout / "random").values() for t in row["traced_tactics"]]
    used = [premise for tactic in tactics for premise in tactic["annotated_tactic"][1]]
    assert any(premise["def_path"].startswith(".lake/packages/lean4/src/lean/") for premise in used)
    for premise in used:
        assert any(p["start"] <= premise["def_pos"] <= p["end"] for p in files[premise["def_path"]])
