"""Loops, accumulators, derivations, machine words, and theorems that call themselves."""

import pytest

from assistant import Prover, Status
from assistant.budget import Budget
from assistant.sources.context import Imports
from assistant.srk.engine import Query
from assistant.srk.programs import inference, invariants
from assistant.srk.programs.candidates import candidates
from assistant.srk.programs.houdini import Runs
from assistant.writing.tidy import closes
from lean_bridge.protocol import Feature, Row

HEADER = "import Std.Tactic.Do\nimport Std.Tactic.BVDecide\nimport Std.Data.HashMap\n"

SPREAD = """def spread (xs : Array Int) : Int × Nat := Id.run do
  let mut total := 0
  let mut zeros := 0
  for x in xs do
    total := total + x
    if x == 0 then zeros := zeros + 1
  return (total, zeros)
theorem spread_fst (xs : Array Int) : (spread xs).1 = xs.toList.sum := sorry
"""
INVARIANTS = {
    "a for loop": SPREAD,
    "an early return": """def allSmall (xs : List Nat) : Bool := Id.run do
  for x in xs do
    if 3 < x then return false
  return true
example (xs : List Nat) : allSmall xs = true ↔ ∀ x ∈ xs, x ≤ 3 := sorry""",
    "a break": """def hasZero (xs : List Nat) : Bool := Id.run do
  let mut found := false
  for x in xs do
    if x = 0 then
      found := true
      break
  return found
example (xs : List Nat) : hasZero xs = true ↔ 0 ∈ xs := sorry""",
    "a while loop": """def triple (n : Nat) : Nat := Id.run do
  let mut i := 0
  let mut s := 0
  while i < n do
    s := s + 3
    i := i + 1
  return s
example (n : Nat) : triple n = 3 * n := sorry""",
    "a string": """def dots (s : String) : Nat := Id.run do
  let mut k := 0
  for c in s do
    if c == '.' then k := k + 1
  return k
example (s : String) : dots s = s.toList.count '.' := sorry""",
    "names that the proof would use": SPREAD.replace("total", "cursor").replace("zeros", "h"),
    "the old do": "set_option backward.do.legacy true\n" + SPREAD,
    "a counter": """def squares : Nat → Nat
  | 0 => 0
  | n + 1 => squares n + n * n
def go (n i acc : Nat) : Nat := if i < n then go n (i + 1) (acc + i * i) else acc
example (n : Nat) : go n 0 0 = squares n := sorry""",
    "a prefix": """def most : List Nat → Nat → Nat
  | [], m => m
  | x :: xs, m => most xs (max m x)
example (xs : List Nat) (y : Nat) (h : most xs 0 = y) : ∀ x ∈ xs, x ≤ y := sorry""",
    "a fold into a map": """example (ws : List String) (w : String) :
  (ws.foldl (fun m v => m.insert v (m.getD v 0 + 1)) (∅ : Std.HashMap String Nat)).getD w 0
    = ws.count w := sorry""",
}

MACHINE = """inductive Op | set (x : String) (n : Nat) | both (a b : Op) | until5 (x : String)
inductive Does : Op → (String → Nat) → (String → Nat) → Prop
  | set : Does (.set x n) s (fun y => if y = x then n else s y)
  | both : Does a s t → Does b t u → Does (.both a b) s u
  | stop : 5 ≤ s x → Does (.until5 x) s s
  | again : s x < 5 → Does (.set x (s x + 2)) s t → Does (.until5 x) t u → Does (.until5 x) s u
"""

BUGS = {
    "x = 0": "example (x : BitVec 32) : x &&& (x - 1) < x := sorry",
    "x = 1431655766": "example (x : UInt32) : x * 3 ≠ 2 := sorry",
    "a = 255": "example (a : UInt8) : a < a + 1 := sorry",
    "n = 0": """def halvings (n : Nat) : Nat := Id.run do
  let mut (n, k) := (n, 1)
  while n != 7 && n != 0 do
    (n, k) := (if n < 3 then n else n / 2, k + 1)
  return k
example (n : Nat) : halvings n ≤ n := sorry""",
    "xs = [0, 0]": """def distinct (xs : List Nat) : Nat :=
  (xs.foldl (fun m x => m.insert x ()) (∅ : Std.HashMap Nat Unit)).size
example (xs : List Nat) : distinct xs = xs.length := sorry""",
    "xs = #[0], x = 0": """def last (xs : Array Nat) : Nat := xs[xs.size]! + 1
example (xs : Array Nat) : ∀ x ∈ xs, last xs ≤ x := sorry""",
    "xs = [0]": """inductive Rising : List Nat → Prop
  | nil : Rising []
  | one : Rising [x]
  | cons : x < y → Rising (y :: r) → Rising (x :: y :: r)
example (xs : List Nat) (h : Rising xs) : Rising (0 :: xs) := sorry""",
}


@pytest.fixture(scope="module")
def programmer():
    with Prover(timeout=20, threads=1) as prover:
        yield prover


def reading(engine, state):
    return engine.read(Query(state, state.graph, Imports().vocabulary(state), Budget(20)))


def closing(state, witnesses):
    texts = ("\n".join(witness.steps) for witness in witnesses if witness.closes)
    return next((text for text in texts if closes(state, text, Budget(20))), None)


@pytest.mark.parametrize("name", INVARIANTS)
def test_an_invariant_is_found(goal_in, name):
    state = goal_in(HEADER + INVARIANTS[name])
    found = reading(invariants, state)
    assert found.energy == 0
    assert closing(state, found.witnesses)


def test_no_invariant_fits_a_false_statement(goal_in):
    state = goal_in(HEADER + SPREAD.replace("xs.toList.sum", "xs.toList.sum + 1"))
    found = reading(invariants, state)
    assert found.energy == 1
    assert not found.witnesses


def test_houdini_drops_a_law_that_a_step_breaks():
    def feature(text, values, is_state=True):
        fields = {"is_state": is_state, "is_result": False, "values": values}
        return Feature(text=text, type="Nat", kind="Nat", **fields)

    # Three states are reached. From the fourth, `i` passes `n`. From the sixth, the claim fails.
    callers, reached = (None, 0, 1, None, 3, None), (True,) * 3 + (False,) * 3
    rows = [
        Row(caller=caller, is_reached=reached[at], is_good=at < 5)
        for at, caller in enumerate(callers)
    ]
    i, s = feature("i", (0, 1, 2, 3, 4, 1)), feature("s", (0, 2, 4, 6, 8, 3))
    laws = candidates([i, s, feature("n", (2, 3, 2, 3, 3, 3), is_state=False)], range(3))
    runs = Runs(rows)
    assert "i ≤ n" in [law.text for law in laws]
    assert "i ≤ n" not in [law.text for law in runs.inductive(laws)]
    assert [law.text for law in runs.sufficient(runs.inductive(laws))] == ["s = i * 2"]
    assert runs.energy([]) > 0


def test_a_loops_proof_states_its_invariant_once(programmer):
    (result,) = programmer.prove_text(HEADER + SPREAD).results
    assert result.status is Status.PROVED
    assert result.proof.count("total = cursor.prefix.sum") == 1
    assert "zeros" not in result.proof


def test_a_loop_is_found_after_unfolding(programmer):
    text = HEADER + SPREAD.replace("sorry", "by\n  unfold spread\n  sorry")
    assert programmer.prove_text(text).all_proved


def test_conditions_that_grind_leaves_can_follow_the_invariant(goal_in):
    state = goal_in(HEADER + INVARIANTS["an early return"])
    steps = next(w.steps for w in reading(invariants, state).witnesses if not w.closes)
    opening = "\n".join(steps).replace("[List.mem_append_cons_self]", "")
    assert closes(state, f"{opening}\n· grind [List.mem_append_cons_self]", Budget(20))


def test_a_row_names_the_import_that_a_loop_needs(hasty_prover):
    (result,) = hasty_prover.prove_text(INVARIANTS["a while loop"]).results
    assert result.status is Status.UNPROVED
    assert "import Std.Tactic.Do" in result.message


def test_a_derivation_finds_its_middle_states(goal_in):
    goal = (
        'example : ∃ t, Does (.both (.set "x" 2) (.until5 "x")) (fun _ => 0) t ∧ t "x" = 6 := sorry'
    )
    state = goal_in(HEADER + MACHINE + goal)
    assert closing(state, reading(inference, state).witnesses).count(".again") == 2


def test_a_false_derivation_is_not_built(goal_in):
    goal = 'example : ∃ t, Does (.until5 "x") (fun _ => 0) t ∧ t "x" = 5 := sorry'
    assert not reading(inference, goal_in(HEADER + MACHINE + goal)).witnesses


@pytest.mark.parametrize(
    "text",
    [
        MACHINE + "example (h : Does c s t) (k : Does c s u) : t = u := sorry",
        MACHINE + "example (h : Does (.until5 x) s t) : 5 ≤ t x := sorry",
        MACHINE
        + 'example : Does (.both (.set "x" 1) (.set "x" 2)) s (fun y => if y = "x" then 2 else s y)'
        + " := sorry",
        """def strip (n : Nat) : Nat := if _h : 3 ≤ n then strip (n - 3) else n
example (n : Nat) : ∃ k, n = strip n + k * 3 := sorry""",
        """def rank (c : Char) : Nat := if c.isLower then c.toNat - 97 else 0
example (c : Char) : rank c < 26 := sorry""",
        "example (x : UInt8) : x &&& (x - 1) ≤ x := sorry",
    ],
    ids=["determinism", "an index", "a last state", "a witness", "characters", "every byte"],
)
def test_statements_about_programs_are_proved(programmer, text):
    (result,) = programmer.prove_text(HEADER + text).results
    assert result.status is Status.PROVED


@pytest.mark.parametrize("values", BUGS)
def test_a_bug_gets_its_least_input(programmer, values):
    (result,) = programmer.prove_text(HEADER + BUGS[values]).results
    assert (result.status, result.counterexample) == (Status.REFUTED, values)


def test_a_loop_that_never_ends_is_cut_off(goal_in):
    state = goal_in(
        HEADER
        + """def spin (n : Nat) : Nat := Id.run do
  let mut x := n + 2
  while 0 < x do x := x * x
  return x
example (n : Nat) : spin n = 1 := sorry"""
    )
    generation = state.worker.generation
    assert state.test(1000).counterexamples == ()
    assert state.worker.generation == generation


def test_bv_decide_needs_leave(programmer):
    text = HEADER + "theorem carry (x y : BitVec 32) : (x &&& y) + (x ||| y) = x + y := sorry"
    report = programmer.with_settings(timeout=4).prove_text(text)
    assert report.results[0].status is Status.UNPROVED
    assert "--native" in report.results[0].message
    report = programmer.with_settings(timeout=4, native=True).prove_text(text)
    assert report.results[0].status is Status.CONDITIONAL
    assert report.text.endswith("by bv_decide")


SELF = "opaque Good : List Nat → Prop\n"


def test_a_theorem_calls_itself_on_a_part_of_its_pattern(programmer):
    text = """def weight : List Nat → Nat → Nat
  | [], acc => acc
  | x :: xs, acc => weight xs (acc + x)
theorem le_weight : ∀ (xs : List Nat) (acc : Nat), acc ≤ weight xs acc
  | [], _ => Nat.le_refl _
  | x :: xs, acc => by
    rw [weight]
    sorry"""
    (result,) = programmer.prove_text(HEADER + text).results
    assert result.status is Status.PROVED
    assert result.proof.startswith("have ih := le_weight xs\n")


def test_a_false_case_is_refuted_though_it_follows_from_its_theorem(programmer):
    text = """def zero : Nat → Nat
  | 0 => 0
  | n + 1 => zero n
theorem zero_eq : ∀ n, zero n = 1
  | 0 => sorry
  | n + 1 => sorry"""
    results = programmer.prove_text(HEADER + text).results
    assert [result.status for result in results] == [Status.REFUTED] * 2


@pytest.mark.parametrize(
    "proof",
    [
        "theorem wrong (x : Nat) (xs : List Nat) : Good (x :: xs) := by\n  have := 1\n  sorry",
        "theorem wrong : ∀ xs, Good xs\n  | [] => wrong []\n  | x :: xs => by sorry\n"
        "decreasing_by all_goals sorry",
    ],
    ids=["no smaller argument", "an unproved descent"],
)
def test_a_circular_proof_is_not_found(programmer, proof):
    results = programmer.with_settings(timeout=1).prove_text(HEADER + SELF + proof).results
    assert results[0].status is not Status.PROVED
