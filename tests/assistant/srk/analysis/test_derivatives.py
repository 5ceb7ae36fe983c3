import pytest

from assistant.srk.analysis.engine import read
from assistant.srk.analysis.refutation import refute


@pytest.fixture
def analysis_header():
    return """import Mathlib.Analysis.SpecialFunctions.Pow.Deriv
import Mathlib.Analysis.SpecialFunctions.Trigonometric.ArctanDeriv
import Mathlib.Analysis.SpecialFunctions.Sqrt
open Real
"""


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : deriv (fun x : ℝ => 5 - x ^ 3 / 3 + (x - 1) * 2) x = 2 - x ^ 2",
        "(x : ℝ) (h : 1 < x) : HasDerivAt (fun x => (log x)⁻¹) (-1 / (x * log x ^ 2)) x",
        "(x : ℝ) : HasDerivAt (fun x => -cos (sin x + 1)) (cos x * sin (sin x + 1)) x",
        "(x : ℝ) : deriv (fun x => arctan (2 * x)) x = 2 / (1 + 4 * x ^ 2)",
        "(x : ℝ) (h : cos (2 * x) ≠ 0) : 0 < deriv (fun x => exp (tan (2 * x))) x",
        "(x : ℝ) : deriv (fun x : ℝ => (2 : ℝ) ^ x) x = 2 ^ x * log 2",
        "(p x : ℝ) (h : 0 < x) : deriv (fun x : ℝ => x ^ p) x = p * x ^ (p - 1)",
        "(x : ℝ) : deriv (sin * (exp ∘ cos)) x = (cos x - sin x ^ 2) * exp (cos x)",
        ": DifferentiableOn ℝ (fun x => √x / (x - 1)) (Set.Ioi 1)",
    ],
)
def test_explicit_functions(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(f : ℝ → ℝ) (h : HasDerivAt f 2 4) : deriv (fun x => exp (f (x ^ 2) - f 4)) 2 = 8",
        "(f : ℝ → ℝ) (h : Differentiable ℝ f) : deriv (fun x => x * f x) 0 = f 0",
        "(f : ℝ → ℝ) (h : ∀ x > 0, f x = x + 1 / x) : deriv f 1 = 0",
        "(f : ℝ → ℝ) (h : f = fun x => x ^ 4) (x : ℝ) : 0 ≤ deriv (deriv f) x",
        "(x : ℝ) (h : 0 < x) : deriv (deriv log) x < 0",
    ],
)
def test_functions_that_hypotheses_describe_and_second_derivatives(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : HasDerivAt (fun x => log x) (1 / x) x",
        "(f : ℝ → ℝ) (x : ℝ) : deriv (fun x => f x + x) x = deriv f x + 1",
        "(f : ℝ → ℝ) (h : ∀ x ≥ 0, f x = x) : deriv f 0 = 1",
    ],
)
def test_no_rule_is_used_where_the_derivative_may_not_exist(declined_by, statement):
    declined_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : deriv (fun x : ℝ => (x + 1) ^ 2) x = 2 * x",
        "(x : ℝ) : HasDerivAt (fun x => cos x) (sin x) x",
    ],
)
def test_a_wrong_derivative_is_refuted(real_query, statement):
    assert refute(real_query(statement)).counterexample.startswith("x = ")
