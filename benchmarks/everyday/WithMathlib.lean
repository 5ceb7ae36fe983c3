import Mathlib

/-! Twenty-five textbook goals that need Mathlib. Each is posed alone, after these definitions. -/

def SeqLimit (a : ℕ → ℝ) (l : ℝ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |a n - l| < ε

def ContinuousAtPoint (f : ℝ → ℝ) (a : ℝ) : Prop :=
  ∀ ε > 0, ∃ δ > 0, ∀ x, |x - a| < δ → |f x - f a| < ε

def BoundedAbove (f : ℝ → ℝ) : Prop := ∃ M, ∀ x, f x ≤ M

def EvenFunction (f : ℝ → ℝ) : Prop := ∀ x, f (-x) = f x

def OddFunction (f : ℝ → ℝ) : Prop := ∀ x, f (-x) = -f x

theorem set_diff_diff {α : Type} (s t u : Set α) : s \ (t ∪ u) = (s \ u) \ t := by sorry

theorem set_image_inter_preimage {α β : Type} (f : α → β) (s : Set α) (v : Set β) :
    f '' s ∩ v ⊆ f '' (s ∩ f ⁻¹' v) := by sorry

theorem set_union_inter_family {α ι : Type} (s : Set α) (A : ι → Set α) :
    (s ∪ ⋂ i, A i) = ⋂ i, (A i ∪ s) := by sorry

theorem set_powerset_inter {α : Type} (s t : Set α) (h : 𝒫 s ⊆ 𝒫 t) : s ∩ t = s := by sorry

theorem set_multiples : {n : ℕ | 6 ∣ n} = {n | 2 ∣ n} ∩ {n | 3 ∣ n} := by sorry

theorem function_affine_surjective (a b : ℝ) (ha : a ≠ 0) :
    Function.Surjective fun x : ℝ => a * x + b := by sorry

theorem function_affine_injective : Function.Injective fun x : ℝ => 3 * x - 7 := by sorry

theorem function_monotone_sum (f g : ℝ → ℝ) (hf : Monotone f) (hg : Monotone g) :
    Monotone fun x => 2 * f x + g x := by sorry

theorem function_bounded_sum (f g : ℝ → ℝ) (hf : BoundedAbove f) (hg : BoundedAbove g) :
    BoundedAbove fun x => f x + g x := by sorry

theorem function_odd_times_odd (f g : ℝ → ℝ) (hf : OddFunction f) (hg : OddFunction g) :
    EvenFunction fun x => f x * g x := by sorry

theorem function_identity_unbounded : ¬ BoundedAbove fun x => x := by sorry

theorem limit_constant (c : ℝ) : SeqLimit (fun _ => c) c := by sorry

theorem limit_sum (a b : ℕ → ℝ) (l m : ℝ) (ha : SeqLimit a l) (hb : SeqLimit b m) :
    SeqLimit (fun n => a n + b n) (l + m) := by sorry

theorem limit_squeeze (a b c : ℕ → ℝ) (l : ℝ) (ha : SeqLimit a l) (hc : SeqLimit c l)
    (hab : ∀ n, a n ≤ b n) (hbc : ∀ n, b n ≤ c n) : SeqLimit b l := by sorry

theorem limit_unique (a : ℕ → ℝ) (l m : ℝ) (hl : SeqLimit a l) (hm : SeqLimit a m) :
    l = m := by sorry

theorem continuous_affine (a : ℝ) : ContinuousAtPoint (fun x => 3 * x + 1) a := by sorry

theorem continuous_comp (f g : ℝ → ℝ) (a : ℝ) (hf : ContinuousAtPoint f a)
    (hg : ContinuousAtPoint g (f a)) : ContinuousAtPoint (fun x => g (f x)) a := by sorry

theorem real_below_every_positive (x : ℝ) (h : ∀ ε > 0, x < 2 * ε) : x ≤ 0 := by sorry

theorem sum_of_squares (n : ℕ) :
    6 * ∑ i ∈ Finset.range (n + 1), i ^ 2 = n * (n + 1) * (2 * n + 1) := by sorry

theorem sum_geometric (n : ℕ) : ∑ i ∈ Finset.range n, (2 : ℤ) ^ i = 2 ^ n - 1 := by sorry

theorem nat_three_dvd (n : ℕ) : 3 ∣ 4 ^ n + 5 := by sorry

theorem int_odd_square (n : ℤ) (h : Odd n) : ∃ k, n ^ 2 = 4 * k + 1 := by sorry

theorem real_two_variable_mean (a b : ℝ) : a * b ≤ ((a + b) / 2) ^ 2 := by sorry

theorem real_quadratic_roots (x : ℝ) (h : x ^ 2 - 5 * x + 6 = 0) : x = 2 ∨ x = 3 := by sorry

theorem group_square_one_comm {G : Type} [Group G] (h : ∀ g : G, g * g = 1) (a b : G) :
    a * b = b * a := by sorry
