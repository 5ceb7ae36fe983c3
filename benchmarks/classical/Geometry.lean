import Mathlib

/-! Twenty classical theorems of plane geometry. `BrokenGeometry.lean` has a false twin of each. -/

local notation "Plane" => EuclideanSpace ℝ (Fin 2)

theorem pythagoras (A B C : Plane) (h : inner ℝ (A - C) (B - C) = 0) :
    dist A B ^ 2 = dist A C ^ 2 + dist B C ^ 2 := sorry

theorem thales (A B C : Plane) (h : dist C (midpoint ℝ A B) = dist A (midpoint ℝ A B)) :
    inner ℝ (A - C) (B - C) = 0 := sorry

theorem apollonius (A B C M : Plane) (hM : M = midpoint ℝ B C) :
    dist A B ^ 2 + dist A C ^ 2 = 2 * (dist A M ^ 2 + dist B M ^ 2) := sorry

theorem altitudes_concur (A B C H : Plane) (hA : inner ℝ (H - A) (B - C) = 0)
    (hB : inner ℝ (H - B) (C - A) = 0) : inner ℝ (H - C) (A - B) = 0 := sorry

theorem varignon (A B C D : Plane) :
    midpoint ℝ A B - midpoint ℝ B C = midpoint ℝ D A - midpoint ℝ C D := sorry

theorem rhombus_diagonals (A B C D : Plane) (h₁ : dist A B = dist B C) (h₂ : dist C D = dist D A) :
    inner ℝ (A - C) (B - D) = 0 := sorry

theorem median_to_hypotenuse (A B C : Plane) (h : inner ℝ (A - C) (B - C) = 0) :
    2 * dist C (midpoint ℝ A B) = dist A B := sorry

theorem medians_concur (A B C G : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (hA : Collinear ℝ {A, midpoint ℝ B C, G}) (hB : Collinear ℝ {B, midpoint ℝ C A, G}) :
    Collinear ℝ {C, midpoint ℝ A B, G} := sorry

theorem euler_line (A B C O H : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist O A = dist O B) (h₂ : dist O A = dist O C)
    (hA : inner ℝ (H - A) (B - C) = 0) (hB : inner ℝ (H - B) (C - A) = 0) :
    Collinear ℝ {O, (1 / 3 : ℝ) • (A + B + C), H} := sorry

theorem altitude_geometric_mean (A B C D : Plane) (hAB : A ≠ B) (hC : inner ℝ (A - C) (B - C) = 0)
    (hD : Collinear ℝ {A, B, D}) (hCD : inner ℝ (C - D) (A - B) = 0) :
    dist C D * dist C D = dist A D * dist D B := sorry

theorem nine_point_foot (A B C N F : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist N (midpoint ℝ A B) = dist N (midpoint ℝ B C))
    (h₂ : dist N (midpoint ℝ A B) = dist N (midpoint ℝ C A))
    (hF : Collinear ℝ {A, B, F}) (hCF : inner ℝ (C - F) (A - B) = 0) :
    dist N F = dist N (midpoint ℝ A B) := sorry

theorem newton_gauss_line (A B C D E F : Plane)
    (h₁ : Collinear ℝ {A, B, E}) (h₂ : Collinear ℝ {C, D, E})
    (h₃ : Collinear ℝ {A, D, F}) (h₄ : Collinear ℝ {B, C, F}) :
    Collinear ℝ {midpoint ℝ A C, midpoint ℝ B D, midpoint ℝ E F} := sorry

theorem euler_quadrilateral_inequality (A B C D : Plane) :
    dist A C ^ 2 + dist B D ^ 2 ≤ dist A B ^ 2 + dist B C ^ 2 + dist C D ^ 2 + dist D A ^ 2 := sorry

theorem simson_line (A B C P O X Y Z : Plane) (hT : ¬Collinear ℝ {A, B, C})
    (h₁ : dist O A = dist O B) (h₂ : dist O A = dist O C) (h₃ : dist O A = dist O P)
    (hX : Collinear ℝ {B, C, X}) (hPX : inner ℝ (P - X) (B - C) = 0)
    (hY : Collinear ℝ {C, A, Y}) (hPY : inner ℝ (P - Y) (C - A) = 0)
    (hZ : Collinear ℝ {A, B, Z}) (hPZ : inner ℝ (P - Z) (A - B) = 0) :
    Collinear ℝ {X, Y, Z} := sorry

theorem parallelogram_diagonals_bisect (x₁ y₁ x₂ y₂ x₃ y₃ x₄ y₄ : ℝ)
    (hT : (x₂ - x₁) * (y₃ - y₁) - (y₂ - y₁) * (x₃ - x₁) ≠ 0)
    (h₁ : (x₂ - x₁) * (y₃ - y₄) = (y₂ - y₁) * (x₃ - x₄))
    (h₂ : (x₄ - x₁) * (y₃ - y₂) = (y₄ - y₁) * (x₃ - x₂)) :
    x₁ + x₃ = x₂ + x₄ ∧ y₁ + y₃ = y₂ + y₄ := sorry

theorem chord_is_bisected (ax ay bx by' ox oy mx my : ℝ)
    (hAB : (ax - bx) ^ 2 + (ay - by') ^ 2 ≠ 0)
    (hO : (ox - ax) ^ 2 + (oy - ay) ^ 2 = (ox - bx) ^ 2 + (oy - by') ^ 2)
    (hM : (bx - ax) * (my - ay) = (by' - ay) * (mx - ax))
    (hOM : (ox - mx) * (ax - bx) + (oy - my) * (ay - by') = 0) :
    2 * mx = ax + bx := sorry

theorem power_of_a_point (ax ay bx by' px py ox oy r : ℝ)
    (hAB : (ax - bx) ^ 2 + (ay - by') ^ 2 ≠ 0)
    (hA : (ax - ox) ^ 2 + (ay - oy) ^ 2 = r ^ 2) (hB : (bx - ox) ^ 2 + (by' - oy) ^ 2 = r ^ 2)
    (hP : (bx - ax) * (py - ay) = (by' - ay) * (px - ax)) :
    (ax - px) * (bx - px) + (ay - py) * (by' - py) = (px - ox) ^ 2 + (py - oy) ^ 2 - r ^ 2 := sorry

theorem intercept_theorem (A B C D E : ℝ × ℝ)
    (hT : (B.1 - A.1) * (C.2 - A.2) ≠ (B.2 - A.2) * (C.1 - A.1))
    (hD : (B.1 - A.1) * (D.2 - A.2) = (B.2 - A.2) * (D.1 - A.1))
    (hE : (C.1 - A.1) * (E.2 - A.2) = (C.2 - A.2) * (E.1 - A.1))
    (hP : (E.1 - D.1) * (C.2 - B.2) = (E.2 - D.2) * (C.1 - B.1)) :
    ((D.1 - A.1) ^ 2 + (D.2 - A.2) ^ 2) * ((C.1 - A.1) ^ 2 + (C.2 - A.2) ^ 2) =
      ((E.1 - A.1) ^ 2 + (E.2 - A.2) ^ 2) * ((B.1 - A.1) ^ 2 + (B.2 - A.2) ^ 2) := sorry

theorem parallel_pappus (a₁ a₂ a₃ b₁ b₂ b₃ u v : ℝ) (hv : v ≠ 0) (ha : a₁ ≠ 0) (hb : b₁ ≠ 0)
    (h₁ : (b₂ * u - a₁) * (b₁ * v) = (b₂ * v) * (b₁ * u - a₂))
    (h₂ : (b₃ * u - a₁) * (b₁ * v) = (b₃ * v) * (b₁ * u - a₃)) :
    (b₃ * u - a₂) * (b₂ * v) = (b₃ * v) * (b₂ * u - a₃) := sorry

theorem weitzenboeck (x₁ y₁ x₂ y₂ x₃ y₃ : ℝ) :
    12 * ((x₂ - x₁) * (y₃ - y₁) - (y₂ - y₁) * (x₃ - x₁)) ^ 2 ≤
      ((x₁ - x₂) ^ 2 + (y₁ - y₂) ^ 2 + (x₂ - x₃) ^ 2 + (y₂ - y₃) ^ 2 +
        (x₃ - x₁) ^ 2 + (y₃ - y₁) ^ 2) ^ 2 := sorry
