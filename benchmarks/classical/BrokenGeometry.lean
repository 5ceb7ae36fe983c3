import Mathlib

/-! `Geometry.lean` with one change to each theorem, which makes it false. -/

local notation "Plane" => EuclideanSpace ℝ (Fin 2)

theorem broken_pythagoras (A B C : Plane) (h : inner ℝ (A - C) (B - A) = 0) :
    dist A B ^ 2 = dist A C ^ 2 + dist B C ^ 2 := sorry

theorem broken_thales (A B C : Plane) (h : dist C (midpoint ℝ A B) = dist A (midpoint ℝ A B)) :
    inner ℝ (A - C) (B - A) = 0 := sorry

theorem broken_apollonius (A B C M : Plane) (hM : M = midpoint ℝ B C) :
    dist A B ^ 2 + dist A C ^ 2 = 3 * (dist A M ^ 2 + dist B M ^ 2) := sorry

theorem broken_altitudes_concur (A B C H : Plane) (hA : inner ℝ (H - A) (B - C) = 0)
    (hB : inner ℝ (H - B) (C - B) = 0) : inner ℝ (H - C) (A - B) = 0 := sorry

theorem broken_varignon (A B C D : Plane) :
    midpoint ℝ A B - midpoint ℝ B C = midpoint ℝ C D - midpoint ℝ D A := sorry

theorem broken_rhombus_diagonals (A B C D : Plane) (h₁ : dist A B = dist B C) (h₂ : dist C D = dist D B) :
    inner ℝ (A - C) (B - D) = 0 := sorry

theorem broken_median_to_hypotenuse (A B C : Plane) (h : inner ℝ (A - C) (B - C) = 0) :
    3 * dist C (midpoint ℝ A B) = dist A B := sorry

theorem broken_medians_concur (A B C G : Plane)
    (hA : Collinear ℝ {A, midpoint ℝ B C, G}) (hB : Collinear ℝ {B, midpoint ℝ C A, G}) :
    Collinear ℝ {C, midpoint ℝ A B, G} := sorry

theorem broken_euler_line (A B C O H : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist O A = dist O B) (h₂ : dist O A = dist O C)
    (hA : inner ℝ (H - A) (B - C) = 0) (hB : inner ℝ (H - B) (C - A) = 0) :
    Collinear ℝ {O, (1 / 2 : ℝ) • (A + B + C), H} := sorry

theorem broken_altitude_geometric_mean (A B C D : Plane) (hAB : A ≠ B) (hC : inner ℝ (A - C) (B - C) = 0)
    (hD : Collinear ℝ {A, B, D}) (hCD : inner ℝ (C - D) (A - B) = 0) :
    dist C D * dist C D = dist A D * dist A B := sorry

theorem broken_nine_point_foot (A B C N F : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist N (midpoint ℝ A B) = dist N (midpoint ℝ B C))
    (h₂ : dist N (midpoint ℝ A B) = dist N (midpoint ℝ C A))
    (hF : Collinear ℝ {A, B, F}) (hCF : inner ℝ (C - F) (A - C) = 0) :
    dist N F = dist N (midpoint ℝ A B) := sorry

theorem broken_newton_gauss_line (A B C D E F : Plane)
    (h₁ : Collinear ℝ {A, B, E}) (h₂ : Collinear ℝ {C, D, E})
    (h₃ : Collinear ℝ {A, D, F}) (h₄ : Collinear ℝ {B, C, F}) :
    Collinear ℝ {midpoint ℝ A B, midpoint ℝ B D, midpoint ℝ E F} := sorry

theorem broken_euler_quadrilateral_inequality (A B C D : Plane) :
    dist A C ^ 2 + dist B D ^ 2 ≤ dist A B ^ 2 + dist B C ^ 2 + dist C D ^ 2 := sorry

theorem broken_simson_line (A B C P O X Y Z : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist O A = dist O B) (h₂ : dist O A = dist O C)
    (hX : Collinear ℝ {B, C, X}) (hPX : inner ℝ (P - X) (B - C) = 0)
    (hY : Collinear ℝ {C, A, Y}) (hPY : inner ℝ (P - Y) (C - A) = 0)
    (hZ : Collinear ℝ {A, B, Z}) (hPZ : inner ℝ (P - Z) (A - B) = 0) :
    Collinear ℝ {X, Y, Z} := sorry

theorem broken_parallelogram_diagonals_bisect (x₁ y₁ x₂ y₂ x₃ y₃ x₄ y₄ : ℝ)
    (h₁ : (x₂ - x₁) * (y₃ - y₄) = (y₂ - y₁) * (x₃ - x₄))
    (h₂ : (x₄ - x₁) * (y₃ - y₂) = (y₄ - y₁) * (x₃ - x₂)) :
    x₁ + x₃ = x₂ + x₄ ∧ y₁ + y₃ = y₂ + y₄ := sorry

theorem broken_chord_is_bisected (ax ay bx by' ox oy mx my : ℝ)
    (hO : (ox - ax) ^ 2 + (oy - ay) ^ 2 = (ox - bx) ^ 2 + (oy - by') ^ 2)
    (hM : (bx - ax) * (my - ay) = (by' - ay) * (mx - ax))
    (hOM : (ox - mx) * (ax - bx) + (oy - my) * (ay - by') = 0) :
    2 * mx = ax + bx := sorry

theorem broken_power_of_a_point (ax ay bx by' px py ox oy r : ℝ)
    (hAB : (ax - bx) ^ 2 + (ay - by') ^ 2 ≠ 0)
    (hA : (ax - ox) ^ 2 + (ay - oy) ^ 2 = r ^ 2) (hB : (bx - ox) ^ 2 + (by' - oy) ^ 2 = r ^ 2)
    (hP : (bx - ax) * (py - ay) = (by' - ay) * (px - ax)) :
    (ax - px) * (bx - px) + (ay - py) * (by' - py) = (px - ox) ^ 2 + (py - oy) ^ 2 + r ^ 2 := sorry

theorem broken_intercept_theorem (A B C D E : ℝ × ℝ)
    (hT : (B.1 - A.1) * (C.2 - A.2) ≠ (B.2 - A.2) * (C.1 - A.1))
    (hD : (B.1 - A.1) * (D.2 - A.2) = (B.2 - A.2) * (D.1 - A.1))
    (hE : (C.1 - A.1) * (E.2 - A.2) = (C.2 - A.2) * (E.1 - A.1)) :
    ((D.1 - A.1) ^ 2 + (D.2 - A.2) ^ 2) * ((C.1 - A.1) ^ 2 + (C.2 - A.2) ^ 2) =
      ((E.1 - A.1) ^ 2 + (E.2 - A.2) ^ 2) * ((B.1 - A.1) ^ 2 + (B.2 - A.2) ^ 2) := sorry

theorem broken_parallel_pappus (a₁ a₂ a₃ b₁ b₂ b₃ u v : ℝ) (hv : v ≠ 0) (ha : a₁ ≠ 0) (hb : b₁ ≠ 0)
    (h₁ : (b₂ * u - a₁) * (b₁ * v) = (b₂ * v) * (b₁ * u - a₂))
    (h₂ : (b₃ * u - a₁) * (b₁ * v) = (b₃ * v) * (b₁ * u - a₃)) :
    (b₃ * u - a₂) * (b₂ * v) = (b₃ * v) * (b₂ * u - a₁) := sorry

theorem broken_weitzenboeck (x₁ y₁ x₂ y₂ x₃ y₃ : ℝ) :
    16 * ((x₂ - x₁) * (y₃ - y₁) - (y₂ - y₁) * (x₃ - x₁)) ^ 2 ≤
      ((x₁ - x₂) ^ 2 + (y₁ - y₂) ^ 2 + (x₂ - x₃) ^ 2 + (y₂ - y₃) ^ 2 +
        (x₃ - x₁) ^ 2 + (y₃ - y₁) ^ 2) ^ 2 := sorry
