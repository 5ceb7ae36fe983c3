import pytest

from assistant import Status
from assistant.errors import DeclinedError
from assistant.srk.matrix.engine import read, refute
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

HEADER = """import Mathlib.Data.Real.Basic
import Mathlib.LinearAlgebra.Matrix.Notation
import Mathlib.LinearAlgebra.UnitaryGroup
import Mathlib.Tactic.LinearCombination
import Mathlib.Tactic.NoncommRing
"""
SIZES = "variable {m n : Type*} [Fintype m] [DecidableEq m] [Fintype n] [DecidableEq n] in\n"


@pytest.fixture
def goal(mathlib_goal_in):
    return lambda statement, opening="open Matrix\n": mathlib_goal_in(
        f"{HEADER}{opening}{SIZES}theorem t {statement} := by sorry"
    )


def is_certified(state, reading):
    attempts = [Attempt(tactic="\n".join(w.steps), certify=True) for w in reading.witnesses]
    return reading.energy == 0 and any(isinstance(r, Progress) for r in state.run_each(attempts))


@pytest.mark.parametrize(
    "statement",
    [
        "(A : Matrix m n ℝ) : (A * Aᵀ).IsSymm",
        "(A B : Matrix n n ℤ) (h : Commute A B) : (A + B) * (A - B) = A ^ 2 - B ^ 2",
        "(A B : Matrix n n ℚ) (h : 1 = A * B) : Bᵀ⁻¹ = Aᵀ",
        "(A B : Matrix n n ℝ) (h : IsUnit A) : A * (B * A)⁻¹ = B⁻¹",
        "(A : Matrix n n ℝ) [Invertible A] (h : A * A = A) : A = 1",
        "(Q : Matrix n n ℝ) (h : Q ∈ orthogonalGroup n ℝ) : Qᵀ ∈ orthogonalGroup n ℝ",
        "(A : Matrix n n ℝ) (h : Aᵀ = A ∧ Aᵀ = -A) : A = 0",
        "(A : Matrix n n ℝ) (X : Matrix n m ℝ) (c : ℝ) (h : A * X = c • X) : A * A * X = c ^ 2 • X",
        "(k : ℕ) (A : Matrix (Fin k) (Fin k) ℝ) (h : A * A = 0) : 1 + A = (1 - A)⁻¹",
        "(A Q : Matrix n n ℝ) (h : Qᵀ * Q = 1) : A.trace = (Q * A * Qᵀ).trace",
        "(A B : Matrix m n ℝ) : (A * Bᵀ).trace = (B * Aᵀ).trace",
    ],
)
def test_lean_accepts_the_certificate(goal, query_for, statement):
    state = goal(statement)
    reading = read(query_for(state))
    assert is_certified(state, reading), reading


@pytest.mark.parametrize(
    "statement",
    [
        "(A P : Matrix n n ℝ) (h : IsUnit P.det) : (P * A * P⁻¹).det = A.det",
        "(A : Matrix n n ℚ) (h : A ^ 2 = A) : A.det = 0 ∨ A.det = 1",
    ],
)
def test_a_determinant_is_left_to_the_scalar_engines(mathlib_prover, statement):
    text = f"{HEADER}{SIZES}theorem t {statement} := by\n  sorry\n"
    (result,) = mathlib_prover.prove_text(text).results
    assert result.status is Status.PROVED, result.message


def test_a_certificate_needs_no_notation(goal, query_for):
    state = goal(
        "(A B : Matrix n n ℝ) (h : A.transpose * A = B) :"
        " B.transpose * A.transpose = B * A.transpose",
        "",
    )
    assert is_certified(state, read(query_for(state)))


def test_a_false_identity_has_energy_and_a_counterexample(goal, query_for):
    query = query_for(goal("(A B : Matrix n n ℝ) : (A + B) ^ 2 = A ^ 2 + 2 • (A * B) + B ^ 2"))
    assert read(query).energy > 0 and not read(query).witnesses
    assert refute(query).counterexample.startswith("n = Fin 2, A = !![")


@pytest.mark.parametrize(
    "statement",
    [
        "(A : Matrix n n ℝ) : A * A⁻¹ = 1",
        "(A : Matrix n n ℝ) [Invertible A] : A⁻¹ = Aᵀ",
        "(A : Matrix m n ℚ) (B : Matrix n m ℚ) (h : A * B = 1) : B * A = 1",
        "(A B : Matrix (Fin 3) (Fin 3) ℤ) : (A + B).det = A.det + B.det",
        "(A B : Matrix n n ℝ) (h : Aᵀ = -A) (k : Bᵀ = -B) : Commute A B",
        "{R : Type*} [CommRing R] (A B : Matrix n n R) (h : A * B = 0) : A = 0 ∨ B = 0",
        "(k : ℕ) (A : Matrix (Fin k) (Fin k) ℝ) (c : ℝ) : (c • A).det = c * A.det",
        "(k : ℕ) (A : Matrix (Fin k) (Fin k) ℝ) (c : ℝ) (hk : 0 < k) (hc : 0 < c) : c • A = A",
        "(A B : Matrix (Fin 2) (Fin 2) ℝ) : (A * B) 0 1 = A 0 1 * Bᵀ 1 0",
    ],
)
def test_the_kernel_accepts_the_counterexample(goal, query_for, statement):
    assert refute(query_for(goal(statement))) is not None


def test_a_true_identity_is_not_refuted(goal, query_for):
    assert refute(query_for(goal("(A B : Matrix n n ℝ) : (A * B)⁻¹ = B⁻¹ * A⁻¹"), 2)) is None


def test_two_is_not_cancelled_in_a_general_ring(goal, query_for):
    state = goal("{R : Type*} [CommRing R] (A : Matrix n n R) (h : A + A = 0) : A = 0")
    with pytest.raises(DeclinedError):
        read(query_for(state))
