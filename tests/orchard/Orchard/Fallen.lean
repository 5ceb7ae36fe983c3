theorem fallen (n : Nat) : n < n + 1 := by
  omega
