import pytest

from assistant.errors import DeclinedError
from assistant.srk.models import pruning, witnesses
from assistant.srk.models.refutation import refute
from lean_bridge.protocol import Attempt
from lean_bridge.workers.state import Progress

OWN = """
inductive Chain where
  | stop
  | link (item : Nat) (rest : Chain)

def Chain.total : Chain → Nat
  | stop => 0
  | link item rest => item + rest.total
"""
REALS = "import Mathlib.Data.Real.Basic\nimport Mathlib.Tactic.LinearCombination\n"
REALS += "import Mathlib.Tactic.Linarith\nimport Mathlib.Tactic.NormNum\n"


@pytest.fixture
def plain(goal_in, query_for):
    return lambda text, seconds=10: query_for(goal_in(f"{OWN}example {text} := by sorry"), seconds)


@pytest.fixture
def real(mathlib_goal_in, query_for):
    return lambda text: query_for(mathlib_goal_in(f"{REALS}example {text} := by sorry"))


@pytest.mark.parametrize(
    ("statement", "counterexample"),
    [
        ("(a b : Nat) : a - b + b = a", "a = 0, b = 1"),
        (": ∀ n : Nat, 100 < n → n % 2 = 0", "n = 101"),
        ("(xs : List Nat) : xs.reverse = xs", "xs = [0, 1]"),
        ("(p q : Prop) (h : p ∨ q) : p", "p = False, q = True"),
        ("(c : Chain) : c.total = 0", "c = Chain.link 1 Chain.stop"),
        ("(o : Option Bool) : o = none", "o = some false"),
        ("{α : Type} (x y : α) : x = y", "α = Fin 3, x = 0, y = 1"),
        ("(f : Nat → Nat) (h : ∀ x, f x = x + 2) (n : Nat) : f n = 2", "f = fun x => x + 2, n = 1"),
        (
            ": ∀ (g : Int → Int → Int) (k : Int), (∀ y x, g x y = k * x - y) → g 1 0 = 0",
            "g = fun x y => k * x - y, k = 1",
        ),
        ("(f : Nat → Nat) (h : f = fun n => n * n) : f 1 = 0", "f = fun n => n * n"),
        ("(f : Nat → Nat) : f 0 = f 1", "f = fun x => x"),
        ("(n : Nat) (o : Option Nat) (h : o = some n) : n = 0", "n = 1, o = some 1"),
        (": 2 + 2 = 5", "the statement is false as it stands"),
    ],
)
def test_a_false_statement_is_refuted_in_the_users_names(plain, statement, counterexample):
    query = plain(statement)
    found = refute(query)
    assert found.counterexample == counterexample
    assert query.state.negated().run(Attempt(tactic=found.proof)) == Progress((), (), ())


@pytest.mark.parametrize(
    "statement",
    [
        "(a b : Nat) (h : b ≤ a) : a - b + b = a",
        "(a : Int) : a / 0 = 0",
        "(n : Nat) : ∃ m, n + 1000 < m",
        "(e : Empty) : False",
        "(n : Nat) (h : ∀ m : Nat, m < n + 500) : False",
        "(c : Chain) : (Chain.link 0 c).total = c.total",
    ],
)
def test_a_true_statement_is_never_refuted(plain, statement):
    assert not pruning.has_countermodel(plain(statement))
    query = plain(statement, 0.3)
    assert refute(query) is None
    assert query.budget.left() > -1


def test_pruning_needs_every_hypothesis_to_be_understood(plain):
    assert pruning.has_countermodel(plain("(c : Chain) (n : Nat) : n = 0"))
    assert not pruning.has_countermodel(plain("(c : Chain) (n : Nat) (h : c.total = n) : n = 0"))


def test_contradictory_hypotheses_are_noticed(plain):
    assert pruning.hypotheses_look_contradictory(plain("(n : Nat) (h : n < 3) (g : 5 < n) : n = 1"))
    assert not pruning.hypotheses_look_contradictory(plain("(n : Nat) (h : 5 < n) : n = 1"))


@pytest.mark.parametrize(
    ("statement", "witness"),
    [(": ∃ n : Nat, n * n = 1369", "37"), ("(n : Nat) : ∃ m, n < m", "n + 1")],
)
def test_witnesses_are_offered(plain, statement, witness):
    reading = witnesses.read(plain(statement))
    assert reading.energy == 0
    assert reading.witnesses[0].steps == (f"refine ⟨{witness}, ?_⟩",)


def test_a_witness_may_be_a_small_share_of_a_variable(plain):
    reading = witnesses.read(plain("(x : Rat) (h : 0 < x) : ∃ y, 0 < y ∧ y * 2 < x"))
    assert reading.witnesses[0].steps == ("refine ⟨x / 10, ?_⟩",)


def test_without_a_witness_there_is_energy_or_no_reading(plain):
    assert 0 < witnesses.read(plain(": ∃ n : Nat, n * n = 2")).energy <= 1
    with pytest.raises(DeclinedError):
        witnesses.read(plain("(n : Nat) : n = n"))


@pytest.mark.parametrize(
    "statement",
    [
        "(x : ℝ) : x / x = 1",
        "(x : ℝ) (h : 100 < 7 * x) (g : 7 * x < 101) : x < 14",
        "(x y : ℝ) (h : x ^ 2 + y ^ 2 = 1) (g : 0 < x * y) : x + y ≤ 1",
    ],
)
def test_real_statements_are_refuted(real, statement):
    query = real(statement)
    assert pruning.has_countermodel(query)
    assert refute(query).counterexample.startswith("x = ")
