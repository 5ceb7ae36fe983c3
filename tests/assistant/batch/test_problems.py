import json

import pyarrow
import pyarrow.parquet
import pytest

from assistant import MathesisError
from assistant.batch.problems import category_of, digest, read_problems, with_new_syntax
from lean_bridge.text.commands import split_proof
from tests.commands import problem, write_problems

ROWS = [
    problem("a", ": 1 = 1 := by", split="valid", header="open Nat"),
    problem("b", ": 2 = 2 := sorry", split="valid", header=None),
    problem("a", ": 3 = 3", split="train", header=None),
]
MANY = """import Std
/-! theorem in_a_comment : False := sorry -/
def text := "theorem in_a_string : False := sorry"
namespace Outer.Inner
section
  /-- A docstring. -/
  @[simp] private theorem first (n : Nat := 3) :
n + 0 = n := by
    sorry
end
open Nat in
theorem second : let k := 2; succ k = 3 := by
  open List in decide
end Outer.Inner
def twice (n : Nat) := 2 * n
theorem third : ∀ n, twice n = n + n
  | _ => by unfold twice; omega
example : twice 1 = 2 := sorry
"""


def test_every_kind_of_table_gives_the_same_problems(tmp_path):
    write_problems(tmp_path / "lines.json", *ROWS)
    (tmp_path / "array.json").write_bytes(json.dumps(ROWS, indent=2).encode("utf-8-sig"))
    names = {"name": "id", "formal_statement": "lean4_statement", "header": "src_header"}
    renamed = [{names.get(key, key): value for key, value in row.items()} for row in ROWS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(renamed), tmp_path / "table.parquet")
    one, *others = (read_problems(file, split="Valid") for file in tmp_path.iterdir())
    assert [p.name for p in one] == ["a", "b"] and others == [one, one]


def test_the_text_that_stored_runs_have_hashed_stays_the_same(tmp_path):
    write_problems(tmp_path / "p.jsonl", *ROWS[:2])
    first, second = problems = read_problems(tmp_path / "p.jsonl")
    opening = "set_option autoImplicit false\n\n"
    assert first.text == f"{opening}open Nat\n\ntheorem a : 1 = 1 := by\n  sorry\n"
    assert second.text == f"{opening}theorem b : 2 = 2 := sorry\n"
    assert digest(problems) == digest(problems[::-1]) != digest([first])


@pytest.mark.parametrize(
    ("name", "content", "split", "cause"),
    [
        ("p.json", json.dumps(ROWS), None, "row 3: the name 'a' is also in row 1"),
        ("p.json", json.dumps(ROWS), "test", "its splits: train, valid"),
        ("p.json", json.dumps(ROWS)[:-9], None, "malformed array"),
        ("p.json", '[{"name": "a"}]', None, "row 1: malformed problem: formal_statement"),
        ("p.parquet", "text", None, "not a readable Parquet file"),
        ("p.lean", "def a := 1", None, "no problems"),
        ("p.json", json.dumps([{"name": " ", "code": "example : True"}]), None, "is blank"),
    ],
)
def test_a_bad_file_is_refused_by_place(tmp_path, name, content, split, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(MathesisError, match=cause):
        read_problems(tmp_path / name, split=split)


def test_each_theorem_of_a_lean_file_stands_alone(tmp_path, prover):
    (tmp_path / "Many.lean").write_bytes(MANY.replace("\n", "\r\n").encode())
    notices = []
    problems = read_problems(tmp_path / "Many.lean", notify=notices.append)
    names = ["Outer.Inner.first", "Outer.Inner.second", "third", "example_18"]
    assert [p.name for p in problems] == names
    assert notices == ["The proofs that 2 of the problems came with are set aside"]
    for own, each in enumerate(problems):
        marks = ["theorem first", "theorem second", "theorem third", "example :"]
        assert [mark for mark in marks if mark in each.text] == [marks[own]]
        report = prover.prove_text(each.text)
        assert (len(report.results), report.all_proved, report.errors) == (1, True, ())


def test_what_stands_between_theorems_is_kept_unless_it_rests_on_one(tmp_path):
    (tmp_path / "T.lean").write_text(
        "section\n  theorem a : ∀ x : Int, |x| ≥ 0 → id = fun y : Nat => y := by\n    foo\n"
        "  open Nat\n  @[reducible] local instance : Add Nat := ⟨mul⟩\n  #print axioms a\n"
        "  attribute [simp] a\n  abbrev answer : Nat := sorry\n"
        "  open List in\n  @[aesop safe (rule_sets := [X])] theorem b : 2 + 3 = 5 := sorry\n"
        "  theorem c : answer = 1 := sorry\n"
    )
    a, b, c = (p.text for p in read_problems(tmp_path / "T.lean"))
    assert a.endswith("fun y : Nat => y := by\n  sorry\n")
    assert all(part in b for part in ("open Nat", "local instance", "open List in"))
    assert not any(part in b for part in ("theorem a", "#print", "attribute", "answer"))
    assert "abbrev answer" in c and "open List" not in c


def test_a_row_gets_its_hole_in_its_last_theorem(tmp_path):
    lemma = {"name": "b", "code": "theorem h : True := sorry\ntheorem b : True := by"}
    write_problems(tmp_path / "p.jsonl", problem("a", ": 1 = 1 := by rfl"), lemma)
    for each in read_problems(tmp_path / "p.jsonl"):
        assert each.text.endswith(":= by\n  sorry\n") and "rfl" not in each.text


def test_a_folder_is_split_by_its_subfolders(tmp_path):
    for name in ("Valid/one", "Valid/two", "Train/one", ".lake/Valid/built"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / f"{name}.lean").write_text("theorem t : True := trivial\n#print axioms t")
    (tmp_path / "Valid" / "Imports.lean").write_text("import Std")
    one, two = read_problems(tmp_path, split="valid")
    assert (one.name, two.name) == ("one", "two") and one.text.endswith("True := by\n  sorry\n")
    with pytest.raises(MathesisError, match=r"'one' is also that of .*Train"):
        read_problems(tmp_path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("∑ k : ℤ in s, ∏ (a, b) in t k, a", "∑ k : ℤ ∈ s, ∏ (a, b) ∈ t k, a"),
        ("∑ i in range (∑ j in s, j), i", "∑ i ∈ range (∑ j ∈ s, j), i"),
        ("∑ i : Fin n, f i = ∫ x in s, x -- ∑ i in s", None),
        ("∑ min ∈ s, min /- ∑ a in b, c -/", None),
    ],
)
def test_only_big_operators_are_updated(old, new):
    assert with_new_syntax(old) == (new or old)


def test_a_statement_ends_where_its_proof_starts():
    statement = "theorem t (h : ({ a := 1 } : S) = s) : |x| = match n with | 0 => 1 | _ => 2 "
    assert split_proof(statement + ":= by simp") == (statement, ":= by simp")


def test_a_proof_by_cases_starts_at_its_first_pattern():
    proof = "  | 0\n  | 1 => rfl\n  | _ + 2 => by simp"
    assert split_proof(f"theorem t : ∀ n, p n\n{proof}") == ("theorem t : ∀ n, p n\n", proof)


def test_categories_come_from_names():
    names = ["mathd_algebra_10", "amc12a_2019_p21", "aimeII_2001_p3", "algebra_amgm_x2", "7"]
    assert [*map(category_of, names)] == ["mathd_algebra", "amc", "aime", "algebra", "other"]
