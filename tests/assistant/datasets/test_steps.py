import json
import subprocess
import sys

import pytest

from lean_bridge.hypergraph.graph import Hypergraph


@pytest.fixture(scope="module")
def steps_of(dataset, rows_of):
    rows = rows_of(dataset / "steps")
    return lambda theorem: [row for row in rows if row["theorem"] == theorem]


def first_lines(steps):
    return [step["tactic"].split("\n")[0] for step in steps]


@pytest.mark.parametrize(
    ("theorem", "tactics"),
    [
        ("chained", ["constructor", "omega", "omega"]),
        ("bullets", ["obtain ⟨hp, hq⟩ := h", "constructor", "exact hq", "exact hp"]),
        ("named", ["intro h", "cases h", "exact Or.inl k", "exact .inr k"]),
        ("stepwise", ["calc n ≤ double n := by apply le_double", "apply le_double"]),
        ("converted", ["conv =>"]),
        ("expanded", ["finish"]),
        ("backtracked", ["omega"]),
        ("applied", ["exact Nat.le_trans h (le_double b)"]),
        ("odd_side", ["apply le_double"]),
        ("far_side", ["exact le_double n"]),
        ("Orchard.hidden", ["unfold double", "omega"]),
    ],
)
def test_each_run_of_a_written_tactic_is_one_step(steps_of, theorem, tactics):
    assert first_lines(steps_of(theorem)) == tactics


def test_the_steps_within_a_term_are_counted_once(steps_of):
    term, *within = steps_of("swapped")
    assert first_lines(within) == ["constructor", "rotate_left", "exact le_double a", "rfl"]
    assert {step["parent"] for step in within} == {term["index"]}


def test_goals_come_as_text_and_as_graphs(steps_of):
    split, left, right = steps_of("chained")
    assert split["goals_after"] == left["goals_before"] + right["goals_before"]
    (goal,) = right["goals_before"]
    assert goal["text"] == "case right\na b : Nat\nh : a = b\n⊢ b ≤ a"
    graph = Hypergraph.from_json(goal["graph"])
    assert [graph[local.entity].label for local in graph.context] == ["a", "b", "h"]
    assert [graph[side].label for side in graph.arguments(graph.target)] == ["b", "a"]


def test_a_block_within_a_step_starts_on_its_subgoal(steps_of):
    induction, zero, claim, proof, _ = steps_of("inductively")
    assert [step["parent"] for step in (zero, claim)] == [induction["index"]] * 2
    assert induction["subgoals"] == zero["goals_before"] + claim["goals_before"]
    assert (proof["parent"], claim["subgoals"]) == (claim["index"], proof["goals_before"])
    assert induction["tactic"].startswith("induction n with\n| zero => rfl\n")


def test_premises_have_full_names_and_places_in_code_points(steps_of, orchard):
    (step,) = steps_of("dotted")
    line = (orchard / "Orchard/Branches.lean").read_text().splitlines()[step["line"] - 1]
    assert line[step["column"] : step["end_column"]] == step["tactic"]
    named = {p["name"]: line[p["column"] : p["end_column"]] for p in step["premises"]}
    assert named == {"congrArg": "congrArg", "Orchard.double": "double", "Eq.symm": "symm"}
    (private,) = steps_of("Orchard.le_double")[0]["premises"]
    assert (private["name"], private["module"]) == ("Orchard.hidden", "Orchard.Roots")


@pytest.mark.parametrize(
    ("theorem", "index", "operators"),
    [
        ("rewritten", 0, ["rw", "rw", "rw"]),
        ("inductively", 0, ["induction"]),
        ("inductively", 2, ["claim"]),
        ("mixed", 0, ["refine", "intro", "exact"]),
        ("Orchard.double_zero", 0, ["simp_only"]),
    ],
)
def test_a_step_is_split_into_operators(steps_of, theorem, index, operators):
    assert [action["operator"] for action in steps_of(theorem)[index]["label"]] == operators


def test_an_operand_points_into_the_graph_of_its_own_goal(steps_of):
    first, second, _ = steps_of("rewritten")[0]["label"]
    assert json.loads(first["operands"]) == [[{"lemma": "Nat.add_zero"}], []]
    (((pointer,), _), graph) = json.loads(second["operands"]), Hypergraph.from_json(second["graph"])
    assert graph[pointer["entity"]].label == "h"
    assert "Nat.add_comm" in [lemma["name"] for lemma in second["offered"]]


def test_a_step_with_no_label_keeps_its_text_and_the_cause(steps_of):
    (step,) = steps_of("expanded")
    assert (step["label"], step["unlabelled"]) == (None, "no operator fits this `finish`")


def test_a_reading_that_leaves_other_goals_is_no_label(steps_of):
    step = steps_of("misread")[0]
    assert (step["label"], step["unlabelled"]) == (None, "the replay leaves other goals")


def test_only_lemmas_that_the_theorem_could_use_are_offered(steps_of):
    def offered(theorem):
        return {lemma["name"] for step in steps_of(theorem) for lemma in step["offered"]}

    assert not offered("Orchard.hidden") & {"Orchard.hidden", "Orchard.le_double"}
    assert "Orchard.hidden" in offered("Orchard.le_double")
    assert "Orchard.le_double" in offered("stepwise") and "Orchard.hidden" not in offered(
        "stepwise"
    )


def test_declarations(dataset, rows_of):
    rows = {row["name"]: row for row in rows_of(dataset / "declarations")}
    lemma = rows["Orchard.le_double"]
    assert lemma["statement"] == "Orchard.le_double (n : Nat) : n ≤ Orchard.double n"
    assert (lemma["kind"], lemma["docstring"]) == ("theorem", "Doubling never shrinks.")
    assert {"Orchard.hidden", "Orchard.double"} <= set(lemma["dependencies"])
    graph = Hypergraph.from_json(lemma["graph"])
    assert graph.head(graph.target) == "LE.le"
    assert rows["Orchard.hidden"]["private"] and rows["Orchard.double"]["kind"] == "definition"
    assert rows["chained"]["script"] == ["constructor <;> omega"]
    assert (rows["odd_side"]["written"], rows["odd_side"]["script"]) == (True, ["apply le_double"])
    assert [row["written"] for row in rows.values() if row["kind"] == "instance"] == [True]


def test_hugging_face_loads_the_folder(dataset, tmp_path, monkeypatch):
    for switch in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setenv(switch, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path))
    # In a process of its own, since the hub's client stays offline once it is imported.
    script = """import datasets, sys
for table in sys.argv[2:]:
    print(sum(map(len, datasets.load_dataset(sys.argv[1], table).values())))"""
    tables = ("steps", "declarations")
    sizes = subprocess.check_output([sys.executable, "-c", script, dataset, *tables]).split()
    counts = json.loads((dataset / "manifest.json").read_text())["counts"]
    assert [int(size) for size in sizes] == [counts[table] for table in tables] != [0, 0]
