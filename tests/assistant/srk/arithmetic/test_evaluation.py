import random

import pytest

from assistant.srk.arithmetic.evaluation import Evaluator
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress


def random_term(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "0", "2", "7"])
    return f"({random_term(rng, depth - 1)} {rng.choice('+-*/%')} {random_term(rng, depth - 1)})"


@pytest.mark.parametrize(("domain", "x"), [("Nat", 5), ("Int", -5)])
@pytest.mark.parametrize("seed", range(5))
def test_values_agree_with_lean(goal_in, domain, x, seed):
    term = random_term(random.Random(seed), 3)
    state = goal_in(f"example (x : {domain}) (h : x = {x}) : x + {term} = 0 → True := by sorry")
    graph = state.graph
    left = graph.arguments(graph[graph.target].operands[0])[0]
    value = Evaluator(graph).at(left, {graph.context[0].entity: x})
    tactic = f"have : x + {term} = {value} := by subst h; decide"
    assert isinstance(state.run(Attempt(tactic=tactic)), Progress)


def test_a_huge_power_has_no_value(goal_in):
    graph = goal_in("example (x : Nat) : 3 ^ x = 1 := by sorry").graph
    assert Evaluator(graph).at(graph.target, {graph.context[0].entity: 10**9}) is None
