import pytest

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.budget import Budget
from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

ANALYSIS = """import Mathlib.Analysis.MeanInequalities
import Mathlib.Analysis.SpecialFunctions.Log.Base
import Mathlib.Tactic.IntervalCases
import Mathlib.Tactic.NormNum.Prime
open Filter Topology Finset
def SeqLim (a : ℕ → ℝ) (L : ℝ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |a n - L| < ε
def Bdd (a : ℕ → ℝ) : Prop := ∃ M, ∀ n, |a n| ≤ M
def ContAt (f : ℝ → ℝ) (a : ℝ) : Prop := ∀ ε > 0, ∃ δ > 0, ∀ x, |x - a| < δ → |f x - f a| < ε
def Close (ε x y : ℚ) : Prop := |x - y| ≤ ε
def IsCauchy (a : ℕ → ℚ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, ∀ m ≥ N, Close ε (a n) (a m)
def partialSum (a : ℕ → ℝ) (n : ℕ) : ℝ := ∑ i ∈ range n, a i
def fb : ℕ → ℕ | 0 => 0 | 1 => 1 | n + 2 => fb (n + 1) + fb n
"""


@pytest.fixture
def query_for():
    def make(state, seconds=30):
        vocabulary = Vocabulary(state, available_operators(state))
        return Query(state, state.graph, vocabulary, Budget(seconds))

    return make


@pytest.fixture
def analysis_header():
    return ANALYSIS


@pytest.fixture
def closed_by(real_query):
    """Has Lean's kernel check an engine's first witness, and gives its text."""

    def check(read, statement):
        query = real_query(statement)
        tactic = "\n".join(read(query).witnesses[0].steps)
        outcome = query.state.run(Attempt(tactic=tactic, certify=True, explain=True))
        assert isinstance(outcome, Progress), (tactic, outcome)
        assert not outcome.states and not outcome.assumptions, tactic
        return tactic

    return check


@pytest.fixture
def declined_by(real_query):
    def check(read, statement):
        with pytest.raises(DeclinedError):
            read(real_query(statement, seconds=3))

    return check


@pytest.fixture
def real_query(mathlib_goal_in, query_for, analysis_header):
    def make(statement, seconds=30):
        text = f"{analysis_header}example {statement} := by sorry"
        return query_for(mathlib_goal_in(text), seconds)

    return make
