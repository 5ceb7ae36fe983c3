/-! Induction over definitions of your own. -/

def repeatEach {α : Type} : List α → List α
  | [] => []
  | x :: xs => x :: x :: repeatEach xs

theorem length_repeatEach {α : Type} (xs : List α) : (repeatEach xs).length = 2 * xs.length := by
  sorry

def oddSum : Nat → Nat
  | 0 => 0
  | n + 1 => oddSum n + (2 * n + 1)

theorem oddSum_eq (n : Nat) : oddSum n = n * n := by
  sorry

-- This one can use the theorem above, once that is proved.
theorem oddSum_mono (m n : Nat) (h : m ≤ n) : oddSum m ≤ oddSum n := by
  sorry
