def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by
  sorry

theorem two_mul_le (a b : Int) : 2 * a * b ≤ a ^ 2 + b ^ 2 := by
  sorry

theorem sub_add (a b : Nat) : a - b + b = a := by
  sorry
