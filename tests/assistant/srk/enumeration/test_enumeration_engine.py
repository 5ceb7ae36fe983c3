import pytest

from assistant.srk.enumeration.engine import read, refute


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : ℕ) (h : a ^ 2 + b ^ 2 = 29) : a + b = 7",
        "(n : ℤ) (h : n ^ 3 + n = 130) : n = 5",
        "(a b : ℕ) (h : 2 ^ a * 5 ^ b = 200) : a = b + 1",
        "(x y : ℤ) (h : x ^ 2 - y ^ 2 = 15) : |x| = 4 ∨ |x| = 8",
        "(x y : ℕ) (h : x ^ 3 - y ^ 3 = 91) : x = 6",
        "(x y z : ℕ) (h0 : 0 < x) (h1 : x ≤ y) (h2 : y ≤ z) (h : x * y * z = x + y + z) : z = 3",
        "(n : ℤ) : n - 2 ∣ n ^ 2 + 1 ↔ n ∈ ({-3, 1, 3, 7} : Finset ℤ)",
    ],
)
def test_equations(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        ": {x : ℤ | x ^ 2 + 2 * x ≤ 3} = {-3, -2, -1, 0, 1}",
        ": IsLeast {n : ℕ | 0 < n ∧ n % 7 = 3 ∧ n ^ 2 % 11 = 5} 59",
        "(s : Finset ℕ) (h : ∀ n, n ∈ s ↔ n < 20 ∧ n % 7 = 1) : s.card = 3",
    ],
)
def test_sets(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(x y : ℤ) (h : x ^ 2 - 2 * y ^ 2 = 1) : x < 1000",
    ],
)
def test_declines(declined_by, statement):
    declined_by(read, statement)


def test_only_a_wrong_size_is_refuted(real_query):
    sizes = (real_query(f": {{x : ℤ | |3 * x - 1| ≤ 10}}.ncard = {size}") for size in (6, 7))
    assert [refute(query) is not None for query in sizes] == [True, False]


def test_steps_after_an_open_fact_are_focused(real_query):
    query = real_query("(n : ℕ) (h : 2 ^ n = n ^ 2) : n = 2 ∨ n = 4")
    steps = read(query).witnesses[0].steps
    with query.after(steps, seconds=20) as goals:
        assert len(goals) == 2 and steps[1] == "focus"


def test_without_mathlib(goal_in, query_for):
    state = goal_in("example (n : Nat) (h : n < 300) (k : n * n % 301 = 0) : n = 0 := by sorry")
    query = query_for(state)
    assert query.closes(read(query).witnesses[0].steps, seconds=20)
