import Orchard.Roots

open Orchard

macro "finish" : tactic => `(tactic| (simp only [double]; omega))

theorem chained (a b : Nat) (h : a = b) : a ≤ b ∧ b ≤ a := by
  constructor <;> omega

theorem bullets (p q : Prop) (h : p ∧ q) : q ∧ p := by
  obtain ⟨hp, hq⟩ := h
  constructor
  · exact hq
  · exact hp

theorem named (p q : Prop) : p ∨ q → q ∨ p := by
  intro h
  cases h
  case inr k => exact Or.inl k
  next k => exact .inr k

theorem stepwise (n : Nat) : n ≤ double (double n) := by
  calc n ≤ double n := by apply le_double
    _ ≤ double (double n) := le_double _

theorem converted (a b : Nat) : double (a + b) = double (b + a) := by
  conv =>
    lhs
    rw [Nat.add_comm]

theorem expanded (n : Nat) : double n = 2 * n := by finish

theorem backtracked (a : Nat) (h : 0 < a) : a + 0 ≠ 0 := by
  try exact h
  first
  | (rw [Nat.add_zero]; done)
  | omega

theorem rewritten (a b c : Nat) (h : a = b) : a + c + 0 = c + b := by
  rw [Nat.add_zero, h, Nat.add_comm]

theorem inductively (n : Nat) : 0 + n = n := by
  induction n with
  | zero => rfl
  | succ k ih =>
    have step : 0 + (k + 1) = 0 + k + 1 := by rfl
    rw [step, ih]

theorem applied (a b : Nat) (h : a ≤ b) : a ≤ double b :=
  Nat.le_trans h (le_double b)

theorem mixed (p q : Prop) (n : Nat) : (p ∧ q → q) ∧ n ≤ n + 1 := by
  refine ⟨fun h => h.2, by omega⟩

theorem dotted (𝓐 b : Nat) (h : 𝓐 = b) : double b = double 𝓐 := by exact (congrArg double h).symm

theorem unusual (a : Nat) : ∃ f : Nat → Nat, f a = a := by
  suffices ∀ x : Nat, id x = x from ⟨id, this a⟩
  exact fun _ => rfl

theorem misread (p q : Prop) (h : p ∧ q) : q := by
  let ⟨_, hq⟩ := h
  exact hq

theorem swapped (a : Nat) : a ≤ double a ∧ a = a :=
  And.symm (by constructor; rotate_left; exact le_double a; rfl)

mutual
theorem even_side : (n : Nat) → n ≤ double n := by exact le_double
theorem odd_side (n : Nat) : n ≤ double n := by apply le_double
theorem far_side (n : Nat) : n ≤ double n := le_double n
end

theorem first_of_two (a b : Nat) : a = [a, b][0] := by simp

theorem indexed (a : Nat) : double a = double a + 0 := by
  conv => lhs; rw [first_of_two a a]
  rfl

theorem nameless {p q : Prop} (h : p → q) (k : p) : q :=
  h k

instance : Inhabited (Nat → Nat) := ⟨double⟩
