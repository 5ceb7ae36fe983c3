from pathlib import Path

import pytest

from assistant.search.shorten.shortener import SLACK
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.editing import keeps_comments
from lean_bridge.text.lexer import tokens
from lean_bridge.text.source import Source
from lean_bridge.workers.revision import Revision

LONG = Path(__file__).with_name("Long.lean").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def report(prover):
    return prover.with_settings(timeout=8).shorten_text(LONG)


def declared(text):
    return {name: each.text for each in commands(text) for _, name in each.declared}


def audits(prover, text):
    with prover.open(Source(text, "Long.lean")) as file:
        revisions = (Revision(file.document) for _ in file.document.commands())
        return [each.audit(each.text) for each in revisions if each.name]


@pytest.mark.parametrize(
    ("name", "most"),
    [("swap", 8), ("rewrites", 7), ("library", 3), ("chain", 3), ("recursive", 22)],
)
def test_proofs_get_shorter(report, name, most):
    (row,) = (result for result in report.results if result.name == name)
    assert row.status == "proved" and len(tokens(row.proof)) <= most < len(tokens(row.original))
    assert row.message == f"from {len(tokens(row.original))} tokens to {len(tokens(row.proof))}"


def test_nothing_is_broken_slower_or_noisier(report, prover):
    for old, new in zip(audits(prover, LONG), audits(prover, report.text), strict=True):
        assert len(new.errors) == len(old.errors) and len(new.warnings) <= len(old.warnings)
        assert new.statements == old.statements and new.heartbeats <= old.heartbeats + 2 * SLACK
        assert {*new.axioms, *new.assumptions} <= {*old.axioms, *old.assumptions}


def test_what_is_not_a_finished_proof_stays(report):
    old, new = declared(LONG), declared(report.text)
    assert all(split_proof(old[name])[0] == split_proof(new[name])[0] for name in old)
    assert all(
        old[name] == new[name] for name in ("double", "fixed", "short", "unfinished", "wrong")
    )
    assert ":= ⟨1 + 1, " in new["positive"] and new["positive"] != old["positive"]
    assert keeps_comments(LONG, report.text)
    assert [error.message for error in report.errors] == ["Unknown identifier `nothing`"]


def test_later_proofs_notice_nothing(report):
    """`simp` would unfold by a theorem whose proof is the term `rfl`."""
    assert split_proof(declared(report.text)["double_zero"])[1].split() == [":=", "by", "rfl"]


def test_it_cites_neither_a_sorry_nor_a_later_theorem(report):
    new = declared(report.text)
    assert new["finished"] != declared(LONG)["finished"]
    assert "unfinished" not in new["finished"] and "again" not in new["finished"]


def test_a_lemma_about_a_hypothesis_goes_after_a_dot(prover):
    text = """opaque P : Nat → Nat → Prop
axiom step {a b : Nat} : a = b → 0 < a → P a b
theorem t (a b : Nat) (h : b = a ∧ 0 < a) : P a b := step (Eq.symm h.1) (And.right h)
"""
    (row,) = prover.with_settings(timeout=4).shorten_text(text).results
    assert "And.right" not in row.proof and "Eq.symm" not in row.proof
