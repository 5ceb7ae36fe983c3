import pytest

from assistant import MathesisError
from assistant.premises.block import Block
from assistant.premises.citations import citations_in
from assistant.premises.hit import Use
from assistant.premises.retrieval import Library, Retriever

LIBRARY = Library()


@pytest.fixture
def hits_for(goal_in):
    def retrieve(text):
        goal = goal_in(text)
        hits = Retriever(LIBRARY, goal)(goal).hits
        assert len({hit.name for hit in hits}) <= 180
        return {(hit.name, hit.use) for hit in hits}

    return retrieve


@pytest.mark.parametrize(
    ("statement", "lemma", "use"),
    [
        ("(a b : Nat) : Nat.gcd a b ∣ a", "Nat.gcd_dvd_left", Use.APPLY),
        ("(a b : Nat) (h : 0 < a) : a ≥ Nat.gcd a b", "Nat.gcd_le_left", Use.APPLY),
        ("(a b : List Nat) : (a ++ b).reverse = []", "List.reverse_append", Use.REWRITE),
        ("(a b : List Nat) : b.reverse ++ a.reverse = []", "List.reverse_append", Use.REWRITE_BACK),
        ("(a b : List Nat) (h : a.Perm b) : a.length ≤ 1", "List.Perm.length_eq", Use.FORWARD),
    ],
)
def test_the_right_lemma_is_offered_for_the_right_use(hits_for, statement, lemma, use):
    assert (lemma, use) in hits_for(f"example {statement} := sorry")


def test_lemmas_about_another_type_do_not_match(hits_for):
    hits = hits_for("example (a b : Int) : a + b ≤ b + a := sorry")
    assert {name.split(".")[0] for name, use in hits if use is Use.APPLY} >= {"Int"}
    assert ("Nat.add_le_add", Use.APPLY) not in hits


def test_only_usable_lemmas_above_the_hole_are_offered(hits_for):
    hits = hits_for("""def Tall (n : Nat) : Prop := 2 < n
private theorem above : Tall 3 := by unfold Tall; decide
@[deprecated above (since := "2020")] theorem outdated : Tall 3 := above
theorem itself : Tall 3 := sorry
theorem below : Tall 3 := above
""")
    offered = {name.split(".")[-1] for name, _ in hits}
    assert offered & {"above", "outdated", "itself", "below"} == {"above"}


def test_a_lemma_that_a_like_theorem_cites_is_offered_though_it_fits_nothing(hits_for):
    text = """def Tall (n : Nat) : Prop := 2 < n
theorem tall_sq (n : Nat) (h : Tall n) : Tall (n * n) := by
  have := {}
  exact Nat.lt_of_lt_of_le h (Nat.le_mul_self n)
example (n : Nat) (h : Tall n) : Tall (n * n * n) := sorry
"""
    assert ("List.reverse_reverse", Use.HINT) in hits_for(text.format("List.reverse_reverse [n]"))
    assert ("List.reverse_reverse", Use.HINT) not in hits_for(text.format("n"))


def test_axioms_rules_and_ways_to_split_are_offered(hits_for):
    hits = hits_for("""opaque Day : Type
opaque next : Day → Day
axiom first : Day
inductive Sunny : Day → Prop | after (d) : Sunny (next d)
axiom Day.forms (d : Day) : d = first ∨ ∃ e, d = next e
axiom Day.ind {P : Day → Prop} (base : P first) (step : ∀ d, P d → P (next d)) (d : Day) : P d
example (d : Day) : Sunny (next d) := sorry
""")
    assert hits >= {
        ("Sunny.after", Use.APPLY),
        ("Day.forms", Use.FORMS),
        ("Day.ind", Use.INDUCTION),
    }


def test_citations_are_read_from_a_built_module(toolchain, tmp_path):
    cited = citations_in(toolchain.prefix / "lib/lean/Init/Data/Nat/Gcd.ilean")
    assert "Nat.gcd_comm" in {name for names in cited.values() for name in names}
    assert "Nat.gcd" in cited["Nat.gcd_comm"]
    (damaged := tmp_path / "Cut.ilean").write_text('{"references": {"{\\"c')
    with pytest.raises(MathesisError, match=r"Cut\.ilean is damaged"):
        citations_in(damaged)


def test_a_block_survives_its_bytes_and_a_damaged_one_is_noticed(goal_in):
    state = goal_in("example : True := sorry")
    module = [module.name for module in state.modules()].index("Init.Data.Nat.Gcd")
    data = Block.of(state.premises(module)).to_bytes()
    assert b"Nat.gcd_comm\0" in Block.from_bytes(data).names
    assert Block.from_bytes(data).to_bytes() == data
    assert [Block.from_bytes(bad) for bad in (b"", data[:-1], b"\x09" + data[1:])] == [None] * 3


def test_a_lemma_that_fits_the_goal_is_applied_though_few_proofs_cite_it(mathlib_prover):
    text = (
        "import Mathlib.Data.Nat.Prime.Defs\nimport Mathlib.Data.Nat.Factorial.Basic\n"
        "example (n p : ℕ) (h : p.Prime) (k : p < n + 1) : p ∣ n.factorial := by sorry\n"
    )
    (result,) = mathlib_prover.prove_text(text).results
    assert "Nat.dvd_factorial" in result.proof
