"""The table of weights, and the script that fits it."""

import math
import re
import tomllib
from pathlib import Path

import pytest

from assistant import Prover
from assistant.premises.hit import Use
from assistant.weights import TABLE, WEIGHTS
from benchmarks.fit_weights import Decision, Product, collect, fit, loss, shifted_table


def test_the_table_has_the_weights_that_the_code_reads_and_no_others():
    read, named = set(), {("lemmas", use.name.lower()) for use in Use}
    for file in TABLE.parent.rglob("*.py"):
        text = file.read_text(encoding="utf-8")
        for section in re.findall(r'WEIGHTS\["(\w+)"\]', text):
            named |= {(section, name) for name in re.findall(r'"(\w+)"', text)}
            read |= {(section, name) for name in re.findall(r'\bW\["(\w+)"\]', text)}
    listed = {(section, name) for section, table in WEIGHTS.items() for name in table}
    assert read <= listed <= named


def test_the_fit_finds_the_share_of_the_steps_that_each_rule_has_won():
    one, other = (Product.of(1.0, {("rules", name): 1}) for name in ("one", "other"))
    offered = [one * 0.5, 0.5 * other]
    shifts = fit([Decision(offered[0], offered)] * 900 + [Decision(offered[1], offered)] * 100)
    assert math.exp(shifts["rules", "one"] - shifts["rules", "other"]) == pytest.approx(9, rel=0.05)


def test_real_proofs_fit_the_table_and_leave_it_as_it_was():
    with Prover(timeout=20, model="none") as prover:
        proofs = collect(prover, [Path(__file__).parents[2] / "examples/Basics.lean"])
    decisions = [decision for proof in proofs for decision in proof]
    shifts = fit(decisions)
    assert loss(decisions, shifts)[0] < loss(decisions, {})[0]
    assert {type(value) for table in WEIGHTS.values() for value in table.values()} == {float}
    text = TABLE.read_text(encoding="utf-8")
    fitted = shifted_table(text, shifts)
    assert fitted.count("#") == text.count("#")
    expected = WEIGHTS["closers"]["omega"] * math.exp(shifts["closers", "omega"])
    assert tomllib.loads(fitted)["closers"]["omega"] == pytest.approx(expected, rel=0.01)
