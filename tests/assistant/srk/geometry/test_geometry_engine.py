import pytest

from assistant import MathesisError, Status
from assistant.srk.geometry.degeneracy import missing_condition
from assistant.srk.geometry.engine import read, refute
from lean_bridge.text.source import Source

HEADER = """import Mathlib.Analysis.InnerProductSpace.PiL2
import Mathlib.LinearAlgebra.AffineSpace.FiniteDimensional
import Mathlib.Tactic.LinearCombination
set_option linter.mathlibStandardSet true
set_option linter.style.header false
local notation "Plane" => EuclideanSpace ℝ (Fin 2)
"""
ON_ONE_LINE = "(h : Collinear ℝ {A, B, C}) (k : Collinear ℝ {A, B, D}) : Collinear ℝ {A, C, D}"


@pytest.fixture
def query(mathlib_goal_in, query_for):
    return lambda text: query_for(mathlib_goal_in(f"{HEADER}theorem t {text} := by sorry"))


@pytest.mark.parametrize(
    "statement",
    [
        f"(A B C D : Plane) (hAB : A ≠ B)\n  {ON_ONE_LINE}",
        "(A B C : Plane) (h : dist A B = dist A C) :\n  inner ℝ (A - midpoint ℝ B C) (B - C) = 0",
        "(A B C : Plane) : dist (midpoint ℝ A B) (midpoint ℝ A C) = dist B C / 2",
        "(u v : Plane) (h : ‖u + v‖ = ‖u - v‖) : inner ℝ u v = 0",
        "(A B C : Plane) (h : inner ℝ (A - C) (B - C) = 0) : dist A C ≤ dist A B",
        "(A B : Plane) (h : dist A B = 0) : A 0 = B 0",
        "(A B C D E : Plane) (h : dist A E = dist B E) (k : dist C E = dist D E) :\n"
        "  inner ℝ (E - midpoint ℝ A B) (A - B) = inner ℝ (E - midpoint ℝ C D) (C - D)",
    ],
)
def test_a_theorem_is_proved_without_a_warning(mathlib_prover, statement):
    (result,) = mathlib_prover.prove_text(f"{HEADER}theorem t {statement} := by\n  sorry\n").results
    assert result.status is Status.PROVED, result.message


def test_a_degenerate_case_is_refuted_and_its_condition_named(mathlib_prover):
    text = f"{HEADER}theorem t (A B C D : Plane)\n  {ON_ONE_LINE} := sorry\n"
    (result,) = mathlib_prover.prove_text(text).results
    assert result.status is Status.REFUTED and result.counterexample.startswith("A = !₂[")
    assert result.message.endswith("follows if A ≠ B")
    with mathlib_prover.open(Source(text, "T.lean")) as file:  # as the `mathesis` tactic asks
        (hole,) = next(command.holes for command in file.document.commands() if command.holes)
        with pytest.raises(MathesisError, match=r"the goal is false.*follows if A ≠ B"):
            mathlib_prover.solve(hole.states[0])


def test_the_energy_falls_to_zero_as_hypotheses_are_added(query):
    first, second = "(h : dist O A = dist O B)", "(k : dist O B = dist O C)"
    none, one, both = (
        read(query(f"(O A B C : Plane) {facts} : dist O A = dist O C")).energy
        for facts in ("", first, first + second)
    )
    assert 1 == none > one > 1e-3 and both < 1e-12


@pytest.mark.parametrize(("points", "moved"), [("A B C", 0), ("A B C D E", 4)])
def test_a_large_figure_is_moved_to_one_of_its_points(query, points, moved):
    sides = " + ".join(f"dist A {point} ^ 2" for point in points.split()[1:])
    witness, *_ = read(query(f"({points} : Plane) : dist B C ^ 2 ≤ 2 * ({sides})")).witnesses
    assert sum(step.startswith("obtain") for step in witness.steps) == moved


def test_points_are_recognised_among_plain_numbers(query):
    statement = """(a b c p q r x y : ℝ) (h : (b - a) * (x - a) + (q - p) * (y - p) = 0)
      (k : (c - a) * (x - a) + (r - p) * (y - p) = 0) : x = a"""
    assert missing_condition(query(statement)) == "(a, p), (b, q) and (c, r) are not collinear"


@pytest.mark.parametrize(
    "statement",
    [
        "(A B C : Plane) (h : dist A B = dist A C) : B = C",
        "(A B C : Plane) (h : A ≠ B ∧ ¬Collinear ℝ {A, B, C}) : dist A C < dist A B * 2",
        "(A B : Plane) (r : ℝ) (h : dist A B ≤ r) : dist A B = r",
        "(A B C : Plane) (h : Collinear ℝ {A, B, C}) (k : A ≠ B) : dist A C = dist B C",
        "(A B : ℝ × ℝ) (h : A.1 * B.1 + A.2 * B.2 = 0) : A.1 * B.2 = A.2 * B.1",
    ],
)
def test_a_plainly_false_statement_is_refuted_and_blamed_on_no_degeneracy(query, statement):
    false = query(statement)
    assert refute(false) is not None
    assert missing_condition(false) is None
