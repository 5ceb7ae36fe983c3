import pytest

from assistant.errors import DeclinedError
from assistant.srk.arithmetic.engine import MAX_WITNESSES, read_discrete, read_symbolic
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

HEADER = """import Mathlib.Analysis.SpecialFunctions.Log.Base
import Mathlib.Tactic.IntervalCases
"""
FINISHERS = ["grind", "norm_num", "nlinarith"]


def goals_left(state, tactic, closes=True):
    outcome = state.run(Attempt(tactic=tactic, certify=closes, explain=True))
    return outcome.states if isinstance(outcome, Progress) else None


def leads_to_a_proof(state, witness):
    left = goals_left(state, "\n".join(witness.steps), witness.closes)
    if left is None or witness.closes:
        return left == ()
    return all(any(goals_left(goal, tactic) == () for tactic in FINISHERS) for goal in left)


def check(read, state, query):
    reading = read(query)
    assert 0 < reading.energy < 1
    assert len(reading.witnesses) <= MAX_WITNESSES
    assert any(leads_to_a_proof(state, witness) for witness in reading.witnesses), reading


@pytest.mark.parametrize(
    "statement",
    [
        "(n : Nat) : (3 ^ n + 2) % 8 ≠ 0",
        "(n : Nat) : (2 : Int) ^ n % 14 ≠ 6",
        "(n : Nat) (h : 1 < n) : 6 ^ n % 4 = 0",
        "(a b : Nat) (h : a * b = 91) (k : a = b + 6) : b = 7",
        "(n : Nat) : Nat.gcd (3 * n + 2) (5 * n + 3) = 1",
        "(n : Nat) : Nat.gcd (n + 9) (2 * n + 3) ≠ 4",
        "(a b : Int) (h : a * b = 7) : a + b ≠ 3",
        "(f : Nat → Nat) (h : ∀ n, f (n + 1) = f n + 2 * n + 1) (k : f 0 = 1) : f 700 = 490001",
        "(f : Nat → Nat) (h : ∀ n, f (n + 1) = f n + n) (k : f 9 = 40) : f 2 = 5",
    ],
)
def test_without_mathlib(goal_in, query_for, statement):
    state = goal_in(f"example {statement} := by sorry")
    check(read_discrete, state, query_for(state))


@pytest.mark.parametrize(
    "statement",
    [
        "(n : ℤ) : 5 ∣ n ^ 5 - n",
        "(n : ℕ) (h : Nat.Prime (n ^ 2 + 5 * n + 6)) : False",
        "(x y : ℤ) : x ^ 2 - 5 * y ^ 2 ≠ 2",
        "(f : ℝ → ℝ) (h : ∀ x y, f (x + y) = f x + y ^ 2) (k : f 2 = 1) : f 5 = 10",
        "(a b : ℝ) (h : ∀ x, a * x ^ 2 + b = (x - 1) * (x + 1)) : a - b = 2",
        "(u : ℕ → ℤ) (h : ∀ n, u (n + 2) = u (n + 1) - u n) (a : u 0 = 2) (b : u 1 = 5)"
        " : u 1000 = -5",
        "(u : ℕ → ℚ) (h : ∀ n ≥ 1, u n = 1 / (1 - u (n - 1))) (a : u 0 = 3) : u 500 = 2 / 3",
    ],
)
def test_discrete_steps(mathlib_goal_in, query_for, statement):
    state = mathlib_goal_in(f"{HEADER}example {statement} := by sorry")
    check(read_discrete, state, query_for(state))


@pytest.mark.parametrize(
    "statement",
    [
        ": √12 + √27 = 5 * √3",
        ": √(7 - 4 * √3) + √3 = 2",
        "(a b : ℝ) (h : a - b = 1) (k : a * b = 12) : √(a ^ 2 + b ^ 2) = 5",
        ": ⌊√50⌋ + ⌈√2⌉ = 9",
        ": (27 : ℝ) ^ (2 / 3 : ℝ) = 9",
        ": Real.logb 4 8 = 3 / 2",
        "(a b : ℝ) (h : 0 < a ∧ 0 < b) : Real.log (a ^ 2 / b) + Real.log b = 2 * Real.log a",
        "(x : ℝ) (h : x ^ 3 = 27) : x = 3",
        "(x : ℝ) (h : x ^ 3 = 5 * x) (k : 0 < x) : x = √5",
        "(x y : ℤ) (h : x * y + 2 * x + y = 5) : x ≤ 6",
        "(a : ℝ) : ∃ x : ℝ, 3 * x + a = 1",
        ": ∃ x : ℝ, x ^ 2 = x + 1",
        "(e : ℝ ≃ ℝ) (h : ∀ x, e.1 x = 2 * x + 1) : e.2 7 = 3",
        "(m n : ℕ) (t : ℚ) (h : m = t + 1) (k : n = 4 - t) : m + n = 5",
    ],
)
def test_symbolic_steps(mathlib_goal_in, query_for, statement):
    state = mathlib_goal_in(f"{HEADER}example {statement} := by sorry")
    check(read_symbolic, state, query_for(state))


@pytest.mark.parametrize("read", [read_discrete, read_symbolic])
@pytest.mark.parametrize(
    ("statement", "seconds"),
    [
        ("(p q : Prop) (h : p) : p ∨ q", 30),
        ("(n : Nat) : n ^ 2 % 1000003 ≠ 5", 30),
        ("(n : Nat) : n ^ 2 % 3 ≠ 2", 0),
    ],
)
def test_declines(goal_in, query_for, read, statement, seconds):
    with pytest.raises(DeclinedError):
        read(query_for(goal_in(f"example {statement} := by sorry"), seconds))


def test_instances_are_not_offered_twice(goal_in, query_for):
    statement = "(f : Int → Int) (a : Int) (h : ∀ x, f x = x + 1) : f 2 < f a"
    state = goal_in(f"example {statement} := by sorry")
    (witness,) = read_discrete(query_for(state)).witnesses
    (after,) = goals_left(state, "\n".join(witness.steps), closes=False)
    with pytest.raises(DeclinedError):
        read_discrete(query_for(after))
