from dataclasses import replace

import pytest

from assistant.actions.goal import Goal
from assistant.algebra.cone.pursuit import Pursuit
from assistant.srk.analysis import ENGINE
from assistant.srk.analysis.engine import read
from assistant.srk.analysis.refutation import refute
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) (h : 3 < x) (k : Real.log x + Real.log (x - 3) = Real.log 10) : x = 5",
        "(x : ℝ) (h : 0 < x) (k : Real.logb 2 x + Real.logb 4 x = 6) : x = 16",
        "(x : ℝ) (k : (4 : ℝ) ^ x - 3 * 2 ^ x - 4 = 0) : x = 2",
        "(x : ℝ) : 2 ≤ Real.exp x + Real.exp (-x)",
        "(x : ℝ) (h : 0 ≤ x) : (1 + x) ^ (1 / 3 : ℝ) ≤ 1 + x / 3",
        "(x y : ℝ) (h : x < y) : x + Real.exp (2 * x) < y + Real.exp (2 * y)",
        "(x : ℝ) (h : (3 : ℝ) ^ (x + 1) + 1 = 28) : x = 2",
        "(x : ℝ) (h : 13 = (2 : ℝ) ^ x + 3 ^ x) : x = 2",
    ],
)
def test_logarithms_and_powers(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : Real.sin (3 * x) + Real.sin x = 4 * Real.sin x * Real.cos x ^ 2",
        "(x : ℝ) : Real.cos (2 * x) + 2 * Real.sin x ≤ 3 / 2",
        "(x : ℝ) (h : Real.tan x = 2) : Real.sin (2 * x) = 4 / 5",
    ],
)
def test_trigonometry(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        ": 0.84 < Real.sin 1 ∧ Real.cos 1 < 0.55",
        ": Real.logb 2 3 > Real.logb 3 4",
    ],
)
def test_numbers_are_enclosed(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(n : ℕ) (x : Fin n → ℝ) (h : ∀ i, 0 < x i) : (n : ℝ) ^ 2 ≤ (∑ i, x i) * ∑ i, 1 / x i",
        "(n : ℕ) (x : Fin n → ℝ) (h : ∀ i, 0 < x i) (k : ∑ i, x i = n) : ∏ i, x i ≤ 1",
        "(n : ℕ) (a : ℕ → ℕ) : (∑ i ∈ range n, a i) ^ 2 ≤ n * ∑ i ∈ range n, a i ^ 2",
        "(n : ℕ) (a : ℕ → ℤ) : (∑ i ∈ range n, a i) ^ 2 ≤ n * ∑ i ∈ range n, a i ^ 2",
        "(n : ℕ) (a : ℕ → ℝ) (h : ∀ i, a i < 2) (k : ∑ i ∈ range n, a i = 6) : 4 ≤ n",
        "{ι : Type*} (s : Finset ι) (a b : ι → ℝ) (h : ∀ i ∈ s, a i < b i) (k : 2 ≤ #s)"
        " : ∑ i ∈ s, a i < ∑ i ∈ s, b i",
        "{ι : Type*} (s : Finset ι) (x : ι → ℝ)"
        " (k : ∑ i ∈ s, x i = 0) : (s.card : ℝ) ≤ ∑ i ∈ s, Real.exp (x i)",
        "(n : ℕ) (hn : 0 < n) (x : Fin n → ℝ) (h : ∀ i, 0 ≤ x i)"
        " : (∑ i, x i) ^ 3 ≤ n ^ 2 * ∑ i, x i ^ 3",
    ],
)
def test_sums_of_any_length(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : ℕ) (h : a < b) : 2 * a * b + 1 ≤ a ^ 2 + b ^ 2",
    ],
)
def test_natural_numbers(closed_by, statement):
    closed_by(read, statement)


@pytest.mark.parametrize(
    "statement",
    [
        "(c d : X) : |dist a b - dist c d| ≤ dist a c + dist b d",
        "(u : ℕ → X) (m n : ℕ) : dist (u (m + n)) a = dist a (u (n + m + 0))",
        "(r s : ℝ) (h : dist a b + r ≤ s) : Metric.closedBall a r ⊆ Metric.closedBall b s",
    ],
)
def test_distances(closed_by, statement):
    closed_by(read, f"{{X : Type}} [PseudoMetricSpace X] (a b : X) {statement}")


@pytest.mark.parametrize(
    "statement",
    ["{G : Type} [Group G] (a b : G) : (a * b) ^ 2 = a * b", "(z : ℂ) : ∑ k ∈ range 9, z ^ k = 0"],
)
def test_it_is_not_asked_about_other_kinds_of_term(real_query, statement):
    query = real_query(statement)
    assert ENGINE.weight(Goal(query.graph, query.vocabulary)) == 0


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : Real.exp x ≤ 1 + x",
        "(p q : Prop) (h : p) : q",
    ],
)
def test_declines(declined_by, statement):
    declined_by(read, statement)


def test_without_guidance_the_same_facts_are_on_offer(closed_by, monkeypatch):
    statement, offered = "(x : ℝ) : 2 ≤ Real.exp x + Real.exp (-x)", []

    def pursuit(offers, *arguments):
        offered.append([offer.fact.poly for offer in offers])
        return Pursuit(offers, *arguments)

    monkeypatch.setattr("assistant.srk.analysis.comparison.Pursuit", pursuit)
    closed_by(read, statement)
    guided = max(offered, key=len)
    offered.clear()
    monkeypatch.delattr("assistant.algebra.cone.pursuit.nnls")
    closed_by(lambda query: read(replace(query, is_guided=False)), statement)
    assert max(offered, key=len) == guided


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) (h : 0 < x) : Real.log x ≤ x - 2",
        "(x : ℝ) : Real.sin x + Real.cos x ≤ 1.3",
        ": Real.exp 1 < 2.7",
    ],
)
def test_a_false_statement_is_refuted(real_query, statement):
    query = real_query(statement)
    found = refute(query)
    assert query.state.negated().run(Attempt(tactic=found.proof)) == Progress((), (), ())


def test_a_true_statement_that_is_tight_is_not_refuted(real_query):
    assert refute(real_query("(x : ℝ) (h : 0 < x) : Real.log x ≤ x - 1", seconds=3)) is None
