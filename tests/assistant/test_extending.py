"""An engine, a source and a strategy are each one new file and one line in a table."""

import re
from pathlib import Path

import pytest

from assistant import Prover
from assistant.search.strategies import STRATEGIES
from assistant.sources import policy
from assistant.srk.engines import ENGINES

GUIDE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
GOAL = re.search(r"echo '(example .*)'", GUIDE)[1]
PROOF = "exact ⟨100003, by decide⟩"


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    return lambda name, text: (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")


def test_the_guides_engine_proves_the_guides_goal(prover, hasty_prover, add_file, monkeypatch):
    assert not hasty_prover.prove_text(GOAL).all_proved
    add_file("toy_engine", re.search(r'```python\n(""".*?)```', GUIDE, re.S)[1])
    monkeypatch.setitem(ENGINES, "factor", "toy_engine:ENGINE")
    assert "100003" in prover.prove_text(GOAL).results[0].proof


def test_an_engine_with_a_fault_is_named_and_search_goes_on(add_file, monkeypatch):
    add_file(
        "faulty",
        "from assistant.srk.engine import Engine\nENGINE = Engine(lambda _: 9, lambda _: 1 / 0)",
    )
    monkeypatch.setitem(ENGINES, "faulty", "faulty:ENGINE")
    said = []
    with Prover(steps=40, model="none", notify=said.append) as prover:
        assert prover.prove_text(GOAL).results[0].status == "unproved"
    assert any("faulty.py:2: ZeroDivisionError" in message for message in said)


def test_a_new_source_is_searched(prover, add_file, monkeypatch):
    source = f"""
from assistant.actions.action import Text, act
from assistant.sources.candidate import closer

def propose(leaf, context):
    return context.proposals([closer(act("proposed", Text("{PROOF}")), 1.0)], leaf.discount)
"""
    add_file("toy_source", source)
    monkeypatch.setattr(policy, "SOURCES", (*policy.SOURCES, "toy_source:propose"))
    assert "100003" in prover.prove_text(GOAL).results[0].proof


def test_a_new_strategy_is_chosen_by_its_name(add_file, monkeypatch):
    strategy = f"""
from assistant.actions.proof import Proof

def search(goal, budget, context, settings):
    return Proof(goal, context.world.attempt(goal, "{PROOF}", budget.left()))
"""
    add_file("toy_strategy", strategy)
    monkeypatch.setitem(STRATEGIES, "guess", "toy_strategy:search")
    with Prover(search="guess") as prover:
        assert "100003" in prover.prove_text(GOAL).results[0].proof
