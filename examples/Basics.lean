/-! Holes of several kinds. `mathesis prove examples/Basics.lean` fills them all. -/

theorem exists_between (a b : Nat) (h : a + 2 ≤ b) : ∃ c, a < c ∧ c < b := by
  sorry

theorem forall_and_swap {α : Type} (p q : α → Prop) (h : ∀ x, p x ∧ q x) : ∀ x, q x ∧ p x :=
  sorry

theorem twice_le (a b : Nat) (h : a ≤ b) : a + a ≤ 2 * b :=
  calc a + a = 2 * a := sorry
    _ ≤ 2 * b := by sorry

structure Window where
  low : Nat
  high : Nat
  ordered : low ≤ high

def Window.widen (w : Window) : Window where
  low := w.low - 1
  high := w.high + 1
  ordered := by
    have := w.ordered
    sorry
