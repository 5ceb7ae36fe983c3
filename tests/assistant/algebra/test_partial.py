import random

import pytest

from assistant.algebra.expression import constant
from assistant.algebra.partial import PartialEvaluator
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress


def random_term(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "0", "2", "7"])
    return f"({random_term(rng, depth - 1)} {rng.choice('+-*/%')} {random_term(rng, depth - 1)})"


@pytest.mark.parametrize(("domain", "x"), [("Nat", 5), ("Int", -5), ("Rat", -5)])
def test_values_agree_with_lean(goal_in, domain, x):
    terms = ", ".join(f"x + {random_term(random.Random(seed), 3)}" for seed in range(5))
    terms = terms.replace("%", "/") if domain == "Rat" else terms
    state = goal_in(f"example (x : {domain}) (h : x = {x}) : [{terms}] = [] := by sorry")
    graph = state.graph
    left = graph.arguments(graph.target)[0]
    values = PartialEvaluator(graph).at(left, {graph.context[0].entity: x})
    tactic = f"have : [{terms}] = [{', '.join(map(str, values))}] := by subst h; decide +kernel"
    assert isinstance(state.run(Attempt(tactic=tactic)), Progress)


def test_a_huge_power_has_no_value(goal_in):
    graph = goal_in("example (x : Nat) : 3 ^ x = 1 := by sorry").graph
    assert PartialEvaluator(graph).at(graph.target, {graph.context[0].entity: 10**9}) is None


def test_hypotheses_define_functions_and_a_point_gives_other_calls_a_value(goal_in):
    text = "example (f g : Nat → Nat) (h : ∀ x, f x = x * x) : f (g 0) = 9 := by sorry"
    graph = goal_in(text).graph
    call = graph.arguments(graph.arguments(graph.target)[0])[1]
    at = PartialEvaluator(graph).at
    assert [at(graph.target, point) for point in ({}, {call: 3}, {call: 4})] == [None, True, False]


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("(2 - 3 : Nat)", 0),
        ("(-7 / 2 : Int)", -4),
        ("(1 / 0 + 0.25 * 2⁻¹ : Rat)", 0.125),
        ("((2 : Rat) ^ (-2 : Int))", 0.25),
        ("(2 ^ 100000 : Nat)", None),
        ("(7 % 2 : Nat)", None),
    ],
)
def test_constants_follow_leans_conventions(goal_in, term, value):
    graph = goal_in(f"example : {term} = 0 := by sorry").graph
    assert constant(graph, graph.arguments(graph.target)[0]) == value
