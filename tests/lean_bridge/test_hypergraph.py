import random

import pytest

from lean_bridge import MathesisError
from lean_bridge.hypergraph.graph import Hypergraph, Kind
from lean_bridge.hypergraph.keys import canonical_hash, exact_key
from lean_bridge.protocol import Attempt
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool

STATEMENTS = [
    "(a b : Nat) (h : a < b) : ∃ c, a + c = b",
    "{α : Type u} [inst : Inhabited α] (f : α → α) : (fun x => f x) default = f default",
    "(n : Nat) (v : Vector Nat n) (i : Fin n) : v[i] = v[i.val]'i.isLt",
    '(p : Nat × String) : p.1 = 2 → p.2 = "a\\"𝓝"',
    "(P : (n : Nat) → Fin n → Prop) : let k := 2; ∀ ⦃i : Fin k⦄, P k i",
    "(xs : List Nat) : (match xs with | [] => 0 | x :: _ => x) ≤ xs.sum",
    "(«odd name» : Int) : «odd name» - 1000000000000000000000 < «odd name»",
]


def example(statement):
    return f"example {statement} := by sorry\n"


def test_goals_are_rebuilt_in_a_fresh_worker_from_json_alone(goal_in):
    fresh = Pool()
    for statement in STATEMENTS:
        text = f"theorem t {statement} := by sorry"
        stored = goal_in(text).graph.to_json()
        with fresh.open(Source(text, "Test.lean")) as document:
            original = next(document.commands()).holes[0].states[0]
            rebuilt = original.restore(Hypergraph.from_json(stored))
            assert rebuilt.equals(original), statement
            assert canonical_hash(rebuilt.graph) == canonical_hash(original.graph)
    fresh.close()


def test_equality_of_goals_can_fail(goal_in):
    other = goal_in(example("(a b : Nat) : a - b = 0")).graph
    state = goal_in(example("(a b : Nat) : b - a = 0"))
    assert not state.restore(other).equals(state)


@pytest.mark.parametrize("tactic", ["let k := a + 1", "refine ⟨?_, ?_⟩", "apply Exists.intro"])
def test_local_definitions_and_metavariables_come_back(goal_in, tactic):
    (state,) = goal_in(example("(a : Nat) : ∃ b, a < b")).run(Attempt(tactic=tactic)).states
    assert state.restore(state.graph).equals(state)


def test_random_library_statements_come_back(goal_in):
    anchor = goal_in(example(": True"))
    generator = random.Random(1)
    modules = generator.sample(range(len(anchor.modules())), 60)
    names = [premise.name for module in modules for premise in anchor.premises(module)]
    for name in generator.sample(names, 100):
        state = anchor.statement_of(name)
        assert anchor.restore(Hypergraph.from_json(state.graph.to_json())).equals(state), name


def test_the_graph_has_the_parts_of_definition_1(goal_in):
    graph = goal_in(example("(a : Nat) (h : 0 < a + a) : ∃ b, ¬ b = a + a")).graph
    (fact,) = graph.facts
    zero, total = graph.arguments(fact)
    variable, body = graph.scope(graph.target)
    (equation,) = graph.arguments(body)
    a = graph.context[0].entity
    assert graph.numeral(zero) == 0
    assert graph.arguments(equation) == (variable, total), "a shared subterm is one entity"
    assert graph.arguments(total) == (a, a)
    assert len(graph[total].operands) == 6, "implicit and instance arguments are kept"
    assert graph.head(graph.type_of(total)) == "Nat"
    assert graph.free_bound[body] == {variable} and not graph.free_bound[graph.target]
    kinds = [graph.kind(e) for e in (a, graph.type_of(a), total, fact, body, graph.target)]
    assert kinds == list(Kind)


@pytest.mark.parametrize(
    ("one", "other", "same_key", "same_hash"),
    [
        ("(a : Nat) : ∀ x, x ≤ a", "(a : Nat) : ∀ y, y ≤ a", True, True),
        ("(a : Nat) : a ≤ 1", "(b : Nat) : b ≤ 1", False, True),
        ("(a b : Nat) : a + b ≤ 1", "(a b : Nat) : b + a ≤ 1", False, True),
        ("(a b : Nat) : a - b ≤ 1", "(a b : Nat) : b - a ≤ 1", False, False),
        ("(a b : Nat) : a - b ≤ 1", "(a b : Int) : a - b ≤ 1", False, False),
        (": ∀ x y : Nat, x * y ≤ x", ": ∀ x y : Nat, y * x ≤ x", False, True),
        (": ∀ x y : Nat, x ≤ y", ": ∀ x y : Nat, y ≤ x", False, False),
        ("(p q : Prop) (h : p) (k : q) : p", "(p q : Prop) (k : q) (h : p) : p", False, True),
        ("[Mul α] (a b : α) : a * b = a", "[Mul α] (a b : α) : b * a = a", False, False),
        (": (1 : Nat) + 2 = 3", ": @HAdd.hAdd Nat Nat Nat ⟨Nat.mul⟩ 1 2 = 3", False, False),
    ],
)
def test_keys(goal_in, one, other, same_key, same_hash):
    first, second = goal_in(example(one)).graph, goal_in(example(other)).graph
    assert (exact_key([first]) == exact_key([second])) == same_key
    assert (canonical_hash(first) == canonical_hash(second)) == same_hash


def test_products_commute_on_reals_and_not_on_matrices(mathlib_goal_in):
    def swapping_is_the_same(carrier):
        header = "import Mathlib.Data.Matrix.Mul\nimport Mathlib.Data.Real.Basic\n"
        goals = (header + example(f"(a b : {carrier}) : {p} = a") for p in ("a * b", "b * a"))
        return len({canonical_hash(mathlib_goal_in(goal).graph) for goal in goals}) == 1

    assert swapping_is_the_same("ℝ")
    assert not swapping_is_the_same("Matrix (Fin 2) (Fin 2) ℝ")


def test_a_goal_past_the_limits_gets_a_named_error_and_can_still_be_proved(goal_in):
    deep = "set_option maxRecDepth 9000 in\n" + example(f"(p : Prop) : {'p → ' * 300}p")
    state = goal_in(deep)
    assert state.graph is None and state.graph_error.startswith("too-deep")
    assert state.run(Attempt(tactic="intros; assumption")).states == ()


def test_bad_graphs_get_named_errors(goal_in):
    stored = goal_in("def mine := 1\n" + example(": mine = 1")).graph.to_json()
    with pytest.raises(MathesisError, match="unknown-constant: mine"):
        goal_in(example(": True")).restore(Hypergraph.from_json(stored))
    with pytest.raises(MathesisError, match="format 2"):
        Hypergraph.from_json(stored.replace('"version": 1', '"version": 2'))
    with pytest.raises(MathesisError, match="malformed"):
        Hypergraph.from_json(stored[:-9])
