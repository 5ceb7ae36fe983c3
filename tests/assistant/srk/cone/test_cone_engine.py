"""From a goal to steps that Lean accepts."""

import pytest

from assistant.errors import DeclinedError
from assistant.srk.cone.engine import read
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

TACTICS = "import Mathlib.Tactic.Linarith\nimport Mathlib.Tactic.LinearCombination\n"
REALS = "import Mathlib.Data.Real.Basic\n" + TACTICS
ROOTS = "import Mathlib.Analysis.SpecialFunctions.Pow.Real\n" + TACTICS
POSITIVE = "(a b c : ℝ) (ha : 0 < a) (hb : 0 < b) (hc : 0 < c)"


def example(statement):
    return f"example {statement} := by\n  sorry\n"


def assert_closes(state, query):
    reading = read(query)
    assert reading.energy == 0
    tactic = "\n".join(reading.witnesses[-1].steps)  # The others are shorter, and may fail.
    outcome = state.run(Attempt(tactic=tactic, certify=True, explain=True))
    assert isinstance(outcome, Progress), (tactic, outcome)
    assert not outcome.states
    assert not outcome.assumptions


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : Int) : 12 * a * b ≤ 4 * a ^ 2 + 9 * b ^ 2",
        "(x y : Rat) (h : x + y = 6) : x * y ≤ 9",
        "(x y : Int) (h : 2 < x) (g : 3 < y) (k : x * y < 12) : False",
        "(x y : Rat) (sq : 1 < x) (h : ¬ y ≤ 1) : x + y < x * y + 1",
        "(x y : Rat) (h : x ^ 2 + y ^ 2 ≤ 0) : x = 0",
        "(x : Rat) : x ^ 2 + x + 1 ≠ 0",
    ],
)
def test_core_lean(goal_in, query_for, statement):
    state = goal_in(example(statement))
    assert_closes(state, query_for(state))


@pytest.mark.parametrize(
    "statement",
    [
        "(x y : ℝ) : 0 < x ^ 4 + y ^ 4 - 3 * x * y + x + 3",
        "(x y : ℤ) (h : 0 < x ∧ 0 < y) : x + y ≤ x * y + 1",
        "(x y : ℚ) (h : x ^ 2 + y ^ 2 = 0) : x = 0",
        "{K : Type} [Field K] [LinearOrder K] [IsStrictOrderedRing K] (x y : K) (h : x + y = 2)"
        " : 2 ≤ x ^ 4 + y ^ 4",
        "(x : ℝ) (h : x < 0) : x + 4 / x ≤ -4",
        "(x : ℝ) (h : x ≠ 0) : 6 ≤ x ^ 2 + 9 / x ^ 2",
        "(x y : ℝ) : max x y * min x y ≤ |x| * |y|",
        f"{POSITIVE} (h : a + b + c = 2) : 1 ≤ a ^ 2 / (a + b) + b ^ 2 / (b + c) + c ^ 2 / (c + a)",
        "(a b c : ℝ) (ha : 0 ≤ a) (hb : 0 ≤ b) (hc : 0 ≤ c) :"
        " 0 ≤ a * (a - b) * (a - c) + b * (b - a) * (b - c) + c * (c - a) * (c - b)",
    ],
)
def test_with_mathlib(mathlib_goal_in, query_for, statement):
    state = mathlib_goal_in(REALS + example(statement))
    assert_closes(state, query_for(state))


@pytest.mark.parametrize(
    "statement",
    [
        "(x y : ℝ) (hx : 0 ≤ x) (hy : 0 ≤ y) (h : x + y = 3) : √x + √y ≤ √6",
        f"{POSITIVE} : 6 * (a * b * c) ^ (1 / 3 : ℝ) ≤ a + 2 * b + 4 * c",
        f"{POSITIVE} : 1 ≤ a / √(a ^ 2 + 8 * b * c) + b / √(b ^ 2 + 8 * c * a)"
        " + c / √(c ^ 2 + 8 * a * b)",
        f"{POSITIVE} : a * √b + b * √c + c * √a ≤ √((a + b + c) * (a * b + b * c + c * a))",
    ],
)
def test_roots(mathlib_goal_in, query_for, statement):
    state = mathlib_goal_in(ROOTS + example(statement))
    assert_closes(state, query_for(state))


def test_a_false_goal_has_an_energy_that_scaling_leaves_alone(goal_in, query_for):
    readings = [
        read(query_for(goal_in(example(f"(x y : Rat) : {k} * (3 * x * y) ≤ {k} * (x^2 + y^2)"))))
        for k in (1, 50)
    ]
    assert not readings[0].witnesses
    assert 0 < readings[0].energy <= 1
    assert readings[1].energy == pytest.approx(readings[0].energy)


@pytest.mark.parametrize(
    "statement",
    [
        "(p q : Prop) (h : p) : p ∨ q",
        "(a b : Nat) : a - b ≤ a",
        "(a b : Int) : a * b = b * a",
        "(a b : Int) : 0 ≤ a ^ 30 + b ^ 30",
    ],
)
def test_declines(goal_in, query_for, statement):
    with pytest.raises(DeclinedError):
        read(query_for(goal_in(example(statement))))


def test_declines_past_the_deadline(goal_in, query_for):
    with pytest.raises(DeclinedError, match="out of time"):
        read(query_for(goal_in(example("(a : Int) : 0 ≤ a ^ 2")), seconds=0))


def test_many_fractions_get_a_short_proof_by_cauchy_schwarz(mathlib_goal_in, query_for):
    fractions = "a / (b + c) + b / (c + d) + c / (d + a) + d / (a + b)"
    state = mathlib_goal_in(REALS + example(f"{POSITIVE} (d : ℝ) (hd : 0 < d) : 2 ≤ {fractions}"))
    assert sum(map(len, read(query_for(state)).witnesses[-1].steps)) < 3000


def test_a_short_proof_is_offered_first(closed_by):
    proof = closed_by(read, f"{POSITIVE} : 9 / (a + b + c) ≤ 1 / a + 1 / b + 1 / c")
    assert "nlinarith" in proof and len(proof) < 250
