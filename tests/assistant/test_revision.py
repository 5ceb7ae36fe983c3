"""Places and proofs that are carried over an edit. `‸` marks the `sorry` that is followed."""

import pytest

from assistant.prover.recheck import still_proofs
from lean_bridge.text.lexer import hole_spans
from lean_bridge.text.source import Edit, Source
from server.lsp.revision import Revision

DEF, ONE, TWO = "def k := 1\n", "theorem one : k = 1 := sorry\n", "example : k = 2 := ‸sorry\n"
TWIN = TWO.replace("‸", "")


def span_in(marked):
    return (start := marked.index("‸"), start + len("sorry")) if "‸" in marked else None


@pytest.mark.parametrize(
    ("old", "new", "keeps_claim"),
    [
        (DEF + ONE + TWO, f"-- a\n{DEF}/-- b -/\n{ONE}\n\n{TWO}-- c", True),
        (DEF + ONE + TWO, DEF + ONE.replace("sorry", "by\n  exa") + TWO, True),
        (DEF + ONE + TWO, DEF + TWO + ONE + "def later := 2", True),
        (TWIN + ONE + TWO, TWIN + TWO, True),
        (DEF + TWO, DEF.replace("1", "2") + TWO, False),
        ('def k := "a"\n' + TWO, 'def k := "b"\n' + TWO, False),
        (DEF + TWO, TWO + DEF, False),
        (DEF + TWO, f"{DEF}variable (h : False)\n{TWO}", False),
        (DEF + TWO, f"import Lean\n{DEF}{TWO}", False),
        (ONE + TWO, f"@[instance] {ONE}{TWO}", False),
        (TWO, f"{TWO}  where aid := 1", False),
        (TWO, TWIN.replace("2", "3"), False),
        (TWO, f"/- {TWIN}", False),
        (ONE + TWO, "", False),
    ],
)
def test_a_sorry_is_found_again_unless_its_statement_was_edited(old, new, keeps_claim):
    revision = Revision(old.replace("‸", ""), new.replace("‸", ""))
    assert revision.moved(span_in(old)) == span_in(new)
    assert revision.keeps_claim(span_in(old)) == keeps_claim


@pytest.mark.parametrize(("k", "kept"), [(1, [0, 1, 2, 3]), (2, [2])])
def test_a_proof_is_dropped_with_the_proof_that_it_uses(pool, k, kept):
    text = f"def k := {k}\n{ONE}example : 1 = k := sorry\n"
    text += "example : 0 < k ∧ k < 2 := ⟨sorry, sorry⟩\n"
    proofs = ["rfl", "one.symm", "by decide", "by decide"]
    edits = [Edit(*span, proof) for span, proof in zip(hole_spans(text), proofs, strict=True)]
    with pool.open(Source(text, "Edited.lean")) as document:
        assert still_proofs(document, edits) == [edits[index] for index in kept]
