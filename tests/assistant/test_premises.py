import pytest

from assistant.premises.block import Block
from assistant.premises.hit import Use
from assistant.premises.retrieval import Library, Retriever

LIBRARY = Library()


@pytest.fixture
def hits_for(goal_in):
    def retrieve(text):
        hits = Retriever(LIBRARY)(goal_in(text))
        assert len(hits) <= 128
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


def test_a_block_survives_its_bytes_and_a_damaged_one_is_noticed(goal_in):
    state = goal_in("example : True := sorry")
    module = [name for name, _ in state.modules()].index("Init.Data.Nat.Gcd")
    data = Block.of(state.premises(module)).to_bytes()
    assert b"Nat.gcd_comm\0" in Block.from_bytes(data).names
    assert Block.from_bytes(data).to_bytes() == data
    assert [Block.from_bytes(bad) for bad in (b"", data[:-1], b"\x09" + data[1:])] == [None] * 3
