"""Closed forms, remainders, and integers inside a field."""

from fractions import Fraction

import pytest

from assistant import Prover
from assistant.srk.arithmetic.guessing import SAMPLES, guess

HEADER = """import Mathlib.Algebra.BigOperators.Intervals
import Mathlib.Data.Complex.Basic
import Mathlib.Tactic.FieldSimp
import Mathlib.Tactic.IntervalCases
import Mathlib.Tactic.LinearCombination
import Mathlib.Tactic.Linarith
import Mathlib.Tactic.NormNum.Prime
"""

FAR_TERMS = [
    ": ∏ k ∈ Finset.Icc (2 : ℕ) 700, (1 - 1 / (k : ℝ) ^ 2) = 701 / 1400",
    ": ∑ k ∈ Finset.range 5000, (3 * (k : ℝ) ^ 2 + k) = 124975000000",
    "(n : ℕ) : ∑ k ∈ Finset.range n, (2 : ℝ) / ((2 * k + 1) * (2 * k + 3)) < 1",
    "(s : ℕ → ℚ) (a : s 0 = 2) (h : ∀ n, s (n + 1) = s n / (1 + 3 * s n)) : s 500 = 2 / 3001",
    "(s : ℕ → ℝ) (a : s 1 = 4) (h : ∀ n ≥ 2, s n = s (n - 1) + 2 * n) : s 300 = 90302",
    "(s : ℕ → ℝ) (h : ∀ n, s n + s (n + 2) = 2 * s (n + 1) + 2) (a : s 0 = s 4)"
    " (b : s 1 = 0) : s 100 = 9603",
    "(s : ℕ → ℕ) (a : s 0 = 2) (b : s 1 = 1) (h : ∀ n, s (n + 2) = 2 * s (n + 1) + s n)"
    " : s 1203 % 5 = 4",
]
INTEGERS_IN_FIELDS = [
    "(p q : ℕ) (c : ℝ) (a : p.Prime) (b : q.Prime) (l : p < q) (h : (p : ℝ) * (25 - p) = c)"
    " (k : (q : ℝ) * (25 - q) = c) : c = 46",
    "(m n : ℕ) (t : ℚ) (h : (m : ℚ) / 3 = t + 1) (k : (n : ℚ) / 2 = 4 - t) (l : 0 < n)"
    " (o : m % 2 = 1) (p : 3 < m) : m * n = 36",
]


@pytest.fixture(scope="module")
def stepping_prover(mathlib_project):
    with Prover(mathlib_project, steps=200, timeout=30, model="none") as prover:
        yield prover


def test_a_formula_is_guessed_only_if_it_fits_every_value():
    values = [Fraction(n * n - 3, 2 * n + 5) for n in range(SAMPLES)]
    assert guess(values).text("n") == "(n ^ 2 - 3) / (2 * n + 5)"
    assert guess(values).shifted(1).at(40) == Fraction(41 * 41 - 3, 87)
    assert guess([*values[:-1], 0]) is None
    assert guess([2**n for n in range(SAMPLES)]) is None
    assert guess([*values[:-1], None]) is None


@pytest.mark.parametrize("statement", FAR_TERMS + INTEGERS_IN_FIELDS)
def test_is_proved(stepping_prover, statement):
    (result,) = stepping_prover.prove_text(f"{HEADER}example {statement} := by sorry").results
    assert result.status == "proved", result
