import math
import random
from fractions import Fraction

import pytest

from assistant.algebra.surd import square_root
from assistant.srk.models.constraints import Constraints
from assistant.srk.models.descent import squared
from assistant.srk.models.energy import Energy, Margins
from assistant.srk.models.finder import ModelFinder
from assistant.srk.models.statement import Statement
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress


def random_term(rng, operators, depth):
    if not depth:
        return str(rng.randrange(5))
    left, right = (random_term(rng, operators, depth - 1) for _ in range(2))
    return f"({left} {rng.choice(operators)} {right})"


@pytest.mark.parametrize("sort", ["Nat", "Int", "Rat", "Fin 5"])
def test_the_evaluator_agrees_with_lean(goal_in, query_for, sort):
    rng = random.Random(0)
    operators = "+--*/" if sort == "Rat" else "+--*/%"
    terms = ", ".join(random_term(rng, operators, 3) for _ in range(12))
    query = query_for(goal_in(f"example : ([{terms}] : List ({sort})) = [] := by sorry"))
    evaluator = Statement(query, query.graph, query.graph.target).evaluator
    values = evaluator.compile(query.graph.arguments(query.graph.target)[0])({})
    claim = f"([{terms}] : List ({sort})) = [{', '.join(map(str, values))}]"
    state = goal_in(f"example : {claim} := by sorry")
    assert isinstance(state.run(Attempt(tactic="decide +kernel")), Progress)


def test_energy_is_zero_exactly_on_models(goal_in, query_for):
    text = "example (a b : Int) (h : a < b ∨ a * a = 4) (g : a ≠ 0 → b ≤ 3) : False := by sorry"
    query = query_for(goal_in(text))
    constraints = Constraints.of_hypotheses(Statement(query, query.graph, query.graph.target))
    energy, finder = Energy(constraints, Margins(0.1)), ModelFinder(constraints)
    points = [finder.random_point() for _ in range(200)]
    outcomes = {(constraints.accepts(p), squared(energy.residuals(p)) > 0) for p in points}
    assert outcomes == {(True, False), (False, True)}


def test_surds_are_exact_and_ordered():
    rng = random.Random(0)
    for _ in range(50):
        radicands = [Fraction(rng.randrange(1, 30), rng.randrange(1, 4)) for _ in range(3)]
        a, b, c = map(square_root, radicands)
        assert a * a == radicands[0]
        assert c / (a + b + 1) * (a + b + 1) == c
        x, y, z = map(math.sqrt, radicands)
        assert math.isclose(x + y, z) or (a + b < c) == (x + y < z)
    assert square_root(-4) == 0
