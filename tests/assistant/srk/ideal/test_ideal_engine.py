import pytest

from assistant.errors import DeclinedError
from assistant.srk.ideal.engine import read
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

HEADER = """import Mathlib.Data.Complex.Basic
import Mathlib.Analysis.Real.Sqrt
import Mathlib.Tactic.LinearCombination
"""


@pytest.fixture
def goal(mathlib_goal_in):
    return lambda statement: mathlib_goal_in(f"{HEADER}example {statement} := by sorry")


def run(state, witness):
    outcome = state.run(
        Attempt(tactic="\n".join(witness.steps), certify=witness.closes, explain=True)
    )
    assert isinstance(outcome, Progress), (witness.steps, outcome)
    return outcome.states


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : ℝ) (h : a + b = 5 ∧ a * b = 3) : a ^ 3 + b ^ 3 = 80",
        "(a b : ℤ) (h : 3 * a + b = 7) (k : a - b = 1) : a * b = 2",
        "(a b : ℚ) (h : a + b = 3) (k : a - b = 1) : a = 2 ∧ b = 1",
        "(x y : ℝ) (h : x ^ 2 + y ^ 2 = 2 * x * y) : x = y",
        "(x y : ℝ) (h : x ^ 2 + y = y ^ 2 + x) (k : x ≠ y) : x + y = 1",
        "(x : ℝ) (h : x ^ 2 = 5 * x - 6) : x = 2 ∨ x = 3",
        "(x : ℝ) (h : x ≠ 0) (k : x + 1 / x = 3) : x ^ 2 + 1 / x ^ 2 = 7",
        "(x y : ℝ) (h : 0 < x ∧ 0 < y) : 1 / (1 + x / y) + x / (x + y) = 1",
        "(x : ℚ) (h : x ≠ 2) (k : (x + 1) / (4 - 2 * x) = 1) : x = 1",
        "(z : ℂ) (h : z = 1 + Complex.I) : z ^ 4 = -4",
        "(x : ℝ) (h : 0 ≤ x) : (√x + √3) * (√x - √3) = x - 3",
        "(x y : ℝ) (h : x * y = 1) : x ≠ 0",
        "(x y : ℤ) (h : x * y = 2) (k : x = 0) : False",
        "(x y : ℝ) (h : x ^ 2 = x * y) (k : 0 < x) (l : x ≠ y) : False",
        "(R : Type) [CommRing R] (a b : R) (h : a * b = 1) (k : a ^ 2 = a) : a = 1",
        "(a b c : ℤ) (h : c = a ^ 2) : a - b ∣ c - b ^ 2",
        "(a b : ℕ) : a + 1 ∣ b * (a ^ 2 + a) + (a + 1) * (b - a)",
    ],
)
def test_lean_accepts_the_certificate(goal, query_for, statement):
    state = goal(statement)
    reading = read(query_for(state))
    assert reading.energy == 0
    assert reading.witnesses[0].closes
    assert run(state, reading.witnesses[0]) == ()


def test_a_doubtful_divisor_is_left_as_a_goal(goal, query_for):
    state = goal("(x : ℝ) (h : 6 / (x - 1) = 2) : x = 4")
    (witness,) = read(query_for(state)).witnesses
    assert not witness.closes
    (side,) = run(state, witness)
    assert side.printed().endswith("x - 1 ≠ 0")


def test_a_false_goal_has_energy_and_no_witness(goal, query_for):
    reading = read(query_for(goal("(x y : ℝ) (h : x * y = 1) : x = y")))
    assert 0 < reading.energy <= 1
    assert not reading.witnesses


@pytest.mark.parametrize(
    ("statement", "seconds"),
    [
        ("(x : ℝ) (h : x = 1) : x ≤ 2", 30),
        ("(R : Type) [Ring R] (a b : R) : a * b = b * a", 30),
        ("(R : Type) [CommRing R] (a : R) (h : 2 * a = 0) : a = 0", 30),
        ("(x : ℝ) (h : x = 1) : x ^ 2 = 1", 0),
    ],
)
def test_declines(goal, query_for, statement, seconds):
    with pytest.raises(DeclinedError):
        read(query_for(goal(statement), seconds))
