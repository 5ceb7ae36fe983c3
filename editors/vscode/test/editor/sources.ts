export const MARKUP = "<img src=x onerror=alert(1)>";

export const sources = {
  "Lists.lean": `def repeatEach : List Nat → List Nat
  | [] => []
  | x :: xs => x :: x :: repeatEach xs

theorem length_repeatEach (xs : List Nat) :
    (repeatEach xs).length = 2 * xs.length := by
  sorry
`,
  "Wide.lean": "-- 𝔸\r\ntheorem swap (𝔸 𝔹 : Prop) (h : 𝔸 ∧ 𝔹) : 𝔹 ∧ 𝔸 := by sorry\r\n",
  "False.lean": `theorem sub_add (a b : Nat) : a - b + b = a := by
  sorry
`,
  "Markup.lean": `theorem markup (s : String) (h : s = "${MARKUP}") : "${MARKUP}" = s := by
  sorry
`,
  // Collatz's conjecture: no search ends early on it.
  "Hard.lean": `def next (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1

theorem collatz (n : Nat) (h : 0 < n) :
    0 < n + 1 ∧ ∃ k, Nat.repeat next k n = 1 := by
  sorry
`,
  "Edited.lean": `theorem le_double : ∀ n : Nat, n ≤ 2 * n := by
  sorry
`,
  "Assumed.lean": `opaque Lucky : Nat → Prop
theorem lucky_seven : Lucky 7 := by admit

theorem lucky : Lucky 7 := by
  sorry
`,
  "Lens.lean": `theorem squares (x y : Int) (h : x = y + 1) : x * x - y * y = x + y := by
  sorry
`,
  "Branches.lean": `theorem both (a b : Nat) (h : a = b) : b = a ∧ a + 0 = b := by
  constructor
  · exact h.symm
  · sorry
`,
  "Detour.lean": `theorem detour (n : Nat) : n + 0 = n := by
  have h : n = 0 := by
    sorry
  rfl
`,
  "Product.lean": `theorem product (a b : Int) : 0 ≤ a → 0 ≤ b → 0 ≤ a * b := by
  sorry
`,
  "Long.lean": `theorem easy (a b : Nat) : a + b = b + a := by
  sorry

def next (n : Nat) : Nat := if n % 2 = 0 then n / 2 else 3 * n + 1

theorem collatz (n : Nat) (h : 0 < n) : ∃ k, Nat.repeat next k n = 1 := by
  sorry
`,
  "bonus/lakefile.toml": 'name = "bonus"\ndefaultTargets = ["Bonus"]\n\n[[lean_lib]]\nname = "Bonus"\n',
  "bonus/Bonus.lean": "def bonus (n : Nat) := n + 2\n",
  "bonus/Uses.lean": `import Bonus

theorem bonus_one : bonus 1 = 3 := by
  sorry
`,
  "Many.lean": `theorem twice_le (a b : Nat) (h : a ≤ b) : a + a ≤ 2 * b :=
  calc a + a = 2 * a := sorry
    _ ≤ 2 * b := by sorry

theorem or_swap (p q : Prop) (h : p ∨ q) : q ∨ p := by
  sorry
`,
};
