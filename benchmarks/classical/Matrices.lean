import Mathlib

/-! Twenty classical facts about matrices. `BrokenMatrices.lean` has a false twin of each. -/

open Matrix

variable {m n : Type*} [Fintype m] [DecidableEq m] [Fintype n] [DecidableEq n]

theorem congruence_keeps_symmetry (A : Matrix n n ℝ) (P : Matrix n m ℝ) (h : Aᵀ = A) :
    (Pᵀ * A * P)ᵀ = Pᵀ * A * P := sorry

theorem commuting_symmetric_product (A B : Matrix n n ℝ) (hA : A.IsSymm) (hB : B.IsSymm)
    (h : A * B = B * A) : (A * B).IsSymm := sorry

theorem commutator_is_skew (A B : Matrix n n ℝ) (hA : Aᵀ = -A) (hB : Bᵀ = -B) :
    (A * B - B * A)ᵀ = -(A * B - B * A) := sorry

theorem orthogonal_product (P Q : Matrix n n ℝ) (hP : Pᵀ * P = 1) (hQ : Qᵀ * Q = 1) :
    (P * Q) * (P * Q)ᵀ = 1 := sorry

theorem householder_is_orthogonal (P : Matrix n n ℝ) (h₁ : P * P = P) (h₂ : Pᵀ = P) :
    1 - (2 : ℝ) • P ∈ Matrix.orthogonalGroup n ℝ := sorry

theorem orthogonal_conjugate_square (A Q : Matrix n n ℝ) (h : Q ∈ Matrix.orthogonalGroup n ℝ) :
    (Q * A * Qᵀ) ^ 2 = Q * A ^ 2 * Q⁻¹ := sorry

theorem cancel_invertible (A : Matrix n n ℝ) (B C : Matrix n m ℝ) (hA : A.det ≠ 0)
    (h : A * B = A * C) : B = C := sorry

theorem inverse_commutes (A B : Matrix n n ℝ) (hA : IsUnit A.det) (h : A * B = B * A) :
    A⁻¹ * B = B * A⁻¹ := sorry

theorem resolvent_identity (A B : Matrix n n ℝ) (hA : IsUnit A.det) (hB : IsUnit B.det) :
    A⁻¹ - B⁻¹ = A⁻¹ * (B - A) * B⁻¹ := sorry

theorem neumann_series (N : Matrix n n ℝ) (h : N ^ 3 = 0) : (1 - N)⁻¹ = 1 + N + N ^ 2 := sorry

theorem hat_matrix_is_idempotent (X : Matrix m n ℝ) (h : IsUnit (Xᵀ * X).det) :
    (X * (Xᵀ * X)⁻¹ * Xᵀ) * (X * (Xᵀ * X)⁻¹ * Xᵀ) = X * (Xᵀ * X)⁻¹ * Xᵀ := sorry

theorem push_through (U : Matrix m n ℝ) (V : Matrix n m ℝ) (h₁ : IsUnit (1 + U * V).det)
    (h₂ : IsUnit (1 + V * U).det) : (1 + U * V)⁻¹ * U = U * (1 + V * U)⁻¹ := sorry

theorem woodbury (A : Matrix n n ℝ) (U : Matrix n m ℝ) (C : Matrix m m ℝ) (V : Matrix m n ℝ)
    (hA : IsUnit A.det) (hC : IsUnit C.det) (h : IsUnit (C⁻¹ + V * A⁻¹ * U).det) :
    (A + U * C * V)⁻¹ = A⁻¹ - A⁻¹ * U * (C⁻¹ + V * A⁻¹ * U)⁻¹ * V * A⁻¹ := sorry

theorem cayley_transform (S : Matrix n n ℝ) (hS : Sᵀ = -S) (h : IsUnit (1 + S).det) :
    ((1 - S) * (1 + S)⁻¹)ᵀ * ((1 - S) * (1 + S)⁻¹) = 1 := sorry

theorem pseudoinverse_is_unique (A : Matrix m n ℝ) (X Y : Matrix n m ℝ)
    (x₁ : A * X * A = A) (x₂ : X * A * X = X) (x₃ : (A * X)ᵀ = A * X) (x₄ : (X * A)ᵀ = X * A)
    (y₁ : A * Y * A = A) (y₂ : Y * A * Y = Y) (y₃ : (A * Y)ᵀ = A * Y) (y₄ : (Y * A)ᵀ = Y * A) :
    X = Y := sorry

theorem sum_equals_product_commutes (A B : Matrix n n ℝ) (h : A + B = A * B) :
    A * B = B * A := sorry

theorem idempotent_sum (P Q : Matrix n n ℝ) (hP : P * P = P) (hQ : Q * Q = Q)
    (h : (P + Q) * (P + Q) = P + Q) : P * Q = 0 := sorry

theorem involutions_commute {R : Type*} [CommRing R] (A B : Matrix n n R) (hA : A ^ 2 = 1)
    (hB : B ^ 2 = 1) (h : (A * B) ^ 2 = 1) : Commute A B := sorry

theorem similar_trace (A P : Matrix n n ℝ) (h : IsUnit P.det) :
    (P⁻¹ * A * P).trace = A.trace := sorry

theorem orthogonal_determinant (Q : Matrix n n ℝ) (h : Qᵀ * Q = 1) : Q.det ^ 2 = 1 := sorry
