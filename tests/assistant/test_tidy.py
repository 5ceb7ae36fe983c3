import pytest

from assistant import Prover
from assistant.actions.proof import Proof, Step
from assistant.budget import Budget, StepClock
from assistant.writing.placement import placements
from assistant.writing.script import Script
from assistant.writing.tidy import Tidier
from assistant.writing.wrapping import wrapped
from lean_bridge.protocol import Attempt
from lean_bridge.text.brackets import is_atomic, split_list

DOUBLE = "def double : Nat → Nat\n  | 0 => 0\n  | n + 1 => double n + 2\n"


def replay(state, tactic, *below):
    """`below` has the steps for each goal that the tactic leaves."""
    states = state.run(Attempt(tactic=tactic, explain=True)).states
    children = tuple(replay(s, *steps) for s, steps in zip(states, below, strict=True))
    return Proof(state, Step(tactic, states), children)


@pytest.mark.parametrize(
    ("statement", "steps", "expected"),
    [
        (
            "(a b : Nat) (h : a < b) : a ≤ b",
            ("have k := Nat.le_refl b", ("by_cases c : a = 0", ("omega",), ("omega",))),
            "omega",
        ),
        (": double 1 = 2", ("simp [Nat.mul_comm, double, Nat.add_comm]",), "simp [double]"),
        (
            "(p : Nat → Prop) (n : Nat) (h : ∀ k, p k) : p (n * 1) ∧ True",
            ("simp", ("exact h n",)),
            "simp only [Nat.mul_one, and_true]\nexact h n",
        ),
        (
            ": ∀ p q : Prop, p → p",
            ("intro p q", ("intro h", ("apply h",))),
            "intro p q h\nexact h",
        ),
        (
            "(n : Nat) : double n = 2 * n",
            ("induction n", ("rfl",), ("rw [double]", ("rw [ih]", ("rfl",)))),
            "induction n with\n| zero => rfl\n| succ _ ih =>\n  rw [double, ih]\n  rfl",
        ),
        (
            "(n : Nat) : double n = 2 * n",
            ("induction n", ("rfl",), ("grind [double]",)),
            "induction n <;> grind [double]",
        ),
    ],
    ids=["steps", "arguments", "squeeze", "intros", "alternatives", "one closer for all"],
)
def test_tidying(goal_in, statement, steps, expected):
    state = goal_in(f"{DOUBLE}example {statement} := by sorry")
    assert Tidier(replay(state, *steps), Budget(60)).tidy().text() == expected


@pytest.mark.parametrize("nested", [False, True])
def test_dropping_a_step_leaves_no_unused_simp_argument_below_it(goal_in, nested):
    target = "(B 1 ∨ B 2) ∧ True" if nested else "B 1 ∨ B 2"
    state = goal_in(f"opaque B : Nat → Prop\nexample (h : ¬B 1 → B 2) : {target} := by sorry")
    steps = ("simp only [or_comm, Classical.or_iff_not_imp_left]", ("exact h",))
    below = ("constructor", steps, ("trivial",)) if nested else steps
    tidy = Tidier(replay(state, "rw [or_comm]", below), Budget(60)).tidy().text()
    assert "simp only [Classical.or_iff_not_imp_left]" in tidy and "or_comm" not in tidy


def test_squeezed_names_are_qualified(goal_in):
    state = goal_in(
        "open List\nexample (p : Nat → Prop) (xs : List Nat) (h : ∀ k, p k) :\n"
        "  p xs.reverse.length ∧ True := by sorry"
    )
    proof = replay(state, "simp", ("exact h xs.length",))
    assert "List.length_reverse" in Tidier(proof, Budget(60)).tidy().text()


def test_a_long_tactic_is_wrapped_and_still_parses(hole_in):
    document, hole = hole_in("example (a b c : Nat) : a + b = b + a := by sorry")
    script = Script(f"first | omega | simp only [{', '.join(['Nat.add_assoc'] * 12)}]")
    edit = placements(script, hole, document.source.text, [])[0].edit
    assert max(map(len, document.source.edited([edit]).splitlines())) <= 100
    assert "unexpected" not in (document.check([edit])[0].objection or "")


def test_a_witness_of_several_lines_is_pruned(goal_in):
    state = goal_in("example (f : Nat → Nat) (h : ∀ n, f n = n + 0) : f 1 < 2 := by sorry")
    steps = "have a := h 0\nhave b := h 1\nsimp only [Nat.add_zero] at a b\nfirst | omega | rfl"
    tidy = Tidier(replay(state, steps), Budget(60)).tidy().text()
    assert tidy.startswith("have b := h 1\n") and tidy.endswith("\nomega") and " a " not in tidy


def test_nested_blocks_keep_their_meaning_when_wrapped(hole_in):
    document, hole = hole_in("example (n : Nat) : n < n + 1 ∧ True := by\n  sorry")
    long = " + ".join(["0"] * 40)
    cases = "induction k with | zero => skip; omega "
    cases += f"| succ k _ => (have _p : {long} = 0 := by rfl); omega"
    steps = f"have h (k : Nat) : k < k + 1 + ({long}) := by {cases}\nconstructor\n"
    steps += f"· (have _q : {long} = 0 := by skip; rfl); exact h n\n· trivial"
    edit = placements(Script(steps), hole, document.source.text, [])[0].edit
    assert max(map(len, edit.text.splitlines())) <= 100
    assert document.check([edit])[0].objection is None


@pytest.mark.parametrize(
    "line",
    [
        "exact And.intro (by have _p : LONG = 0 := rfl; omega)"
        " (by have _q : LONG = 0 := rfl; trivial)",
        "refine ⟨Nat.lt_of_not_le fun h => by have _p : LONG = 0 := rfl; omega, trivial⟩",
        "have k : LONG = 0 := (by have _p : LONG = 0 := rfl; omega); exact ⟨by omega, trivial⟩",
        "constructor <;> first | (have _p : LONG = 0 := rfl; omega)"
        " | exact (fun _ : LONG = 0 => trivial) rfl",
    ],
)
def test_a_block_inside_a_term_survives_wrapping(hole_in, line):
    document, hole = hole_in("example (n : Nat) : n < n + 1 ∧ True := by\n  sorry")
    script = Script(line.replace("LONG", " + ".join(["0"] * 30)))
    edit = placements(script, hole, document.source.text, [])[0].edit
    assert max(map(len, edit.text.splitlines())) <= 100
    assert document.check([edit])[0].objection is None, edit.text


def test_brackets():
    assert split_list("simp only [f [a, b], ⟨c, d⟩] at h") == (
        "simp only",
        ["f [a, b]", "⟨c, d⟩"],
        " at h",
    )
    assert split_list("exact xs[0]") is None
    assert [is_atomic(t) for t in ("h.1", "(a + b)", "(a) + (b)", "f x")] == [1, 1, 0, 0]


def test_a_long_fact_is_broken_between_its_statement_and_its_proof():
    claim = f"  have h : {' + '.join(['a * b'] * 9)} = c - 1 :="
    assert wrapped(f"{claim} (first_lemma a b).trans (second_lemma c)")[0] == claim


def test_a_long_line_is_never_broken_within_its_location():
    lemmas = ", ".join(["Nat.add_comm"] * 6)
    lines = wrapped(f"  simp only [{lemmas}] at first second third ⊢")
    assert len(lines) == 2 and lines[1].endswith(" at first second third ⊢")


def test_a_lemma_that_the_theorem_itself_would_shadow_is_named_from_the_root(hole_in):
    document, hole = hole_in(
        "def Big (n : Nat) := 9 < n\ntheorem big_ten : Big 10 := Nat.lt_succ_self 9\n"
        "namespace Inner\ntheorem big_ten : Big 10 ∧ True := by sorry"
    )
    options = placements(Script("exact ⟨big_ten, trivial⟩"), hole, document.source.text, [])
    accepted = [p.proof for p in options if document.check([p.edit])[0].objection is None]
    assert accepted[0] == "exact ⟨_root_.big_ten, trivial⟩"


def test_a_variable_that_a_fun_does_not_use_loses_its_name(goal_in):
    state = goal_in("example (p q : Prop) : p → q → p := by sorry")
    assert (
        Tidier(replay(state, "exact fun a b => a"), Budget(60)).tidy().text()
        == "exact fun a _ => a"
    )


def test_counted_tidying_reads_no_clock_and_stops_at_its_count(goal_in, monkeypatch):
    state = goal_in(f"{DOUBLE}example : double 1 = 2 := by sorry")
    proof = replay(state, "grind [Nat.mul_comm, Nat.add_comm, double]")
    monkeypatch.setattr(state.worker, "clock", None)
    few, many = (
        Tidier(proof, Budget(60, StepClock(60, steps))).tidy().text() for steps in (1, 100)
    )
    assert "comm" in few and many == "grind [double]"


@pytest.mark.parametrize("steps", [None, 50])
def test_tidying_has_what_is_left_of_the_timeout_or_a_count(monkeypatch, steps):
    budgets = []

    def spy(proof, budget):
        budgets.append((budget.seconds, budget.clock))
        return Tidier(proof, budget)

    monkeypatch.setattr("assistant.search.solve.Tidier", spy)
    with Prover(timeout=4, steps=steps, search="portfolio") as prover:
        assert prover.prove_text("example (n : Nat) : n = n := sorry").all_proved
    ((seconds, clock),) = budgets
    assert clock.is_repeatable if steps else seconds < 4


def test_two_intros_are_merged_even_with_no_time_left(goal_in):
    state = goal_in("example : ∀ p : Prop, p → p := by sorry")
    proof = replay(state, "intro p", ("intro h", ("exact h",)))
    assert Tidier(proof, Budget(0)).tidy().text() == "intro p h\nexact h"


def test_a_certificate_of_thousands_of_lines_is_wrapped():
    line = "  linear_combination " + " + ".join(["12345678901234567890 * h"] * 4000)
    lines = wrapped(line)
    assert max(map(len, lines)) <= 100
    assert " ".join(lines).split() == line.split()
