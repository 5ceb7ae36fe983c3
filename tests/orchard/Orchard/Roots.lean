module

public section
namespace Orchard

/-- Twice `n`. -/
@[expose] def double (n : Nat) : Nat := n + n

private theorem hidden (n : Nat) : n ≤ double n := by
  unfold double
  omega

/-- Doubling never shrinks. -/
theorem le_double (n : Nat) : n ≤ double n := hidden n

@[simp] theorem double_zero : double 0 = 0 := by
  simp only [double]

end Orchard
