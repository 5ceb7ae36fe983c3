def total : Nat → Nat | 0 => 0 | n + 1 => total n + (n + 1)
def odds : Nat → Nat | 0 => 0 | n + 1 => odds n + (2 * n + 1)
def fact : Nat → Nat | 0 => 1 | n + 1 => (n + 1) * fact n
def factAcc : Nat → Nat → Nat | 0, a => a | n + 1, a => factAcc n ((n + 1) * a)
def fib : Nat → Nat | 0 => 0 | 1 => 1 | n + 2 => fib (n + 1) + fib n
def fibAcc : Nat → Nat → Nat → Nat | 0, a, _ => a | n + 1, a, b => fibAcc n b (b + a)
def rev : List Nat → List Nat | [] => [] | x :: xs => rev xs ++ [x]
def revAcc : List Nat → List Nat → List Nat | [], a => a | x :: xs, a => revAcc xs (x :: a)
def add : List Nat → Nat | [] => 0 | x :: xs => x + add xs
def addAcc : List Nat → Nat → Nat | [], a => a | x :: xs, a => addAcc xs (a + x)
def iter (f : Nat → Nat) : Nat → Nat → Nat | 0, x => x | n + 1, x => iter f n (f x)
inductive Tree | leaf | node (left : Tree) (key : Nat) (right : Tree)
def Tree.mirror : Tree → Tree | leaf => leaf | node l k r => node r.mirror k l.mirror
def Tree.size : Tree → Nat | leaf => 0 | node l _ r => l.size + 1 + r.size
def Tree.height : Tree → Nat | leaf => 0 | node l _ r => max l.height r.height + 1
def Tree.keys : Tree → List Nat | leaf => [] | node l k r => l.keys ++ k :: r.keys
def Tree.gather : Tree → List Nat → List Nat
  | leaf, a => a
  | node l k r, a => l.gather (k :: r.gather a)
def Bounded (f : Nat → Nat) : Prop := ∃ b, ∀ n, f n ≤ b
def Eventually (p : Nat → Prop) : Prop := ∃ N, ∀ n, N ≤ n → p n
def BigO (f g : Nat → Nat) : Prop := ∃ c, ∀ n, f n ≤ c * g n

theorem gauss (n : Nat) : 2 * total n = n * (n + 1) := by
  induction n with
  | zero => rfl
  | succ k ih =>
    rw [total, Nat.mul_add, ih]
    grind

theorem odds_square (n : Nat) : odds n = n * n := by
  induction n with
  | zero => rfl
  | succ k ih =>
    rw [odds, ih]
    grind

theorem fact_pos (n : Nat) : 0 < fact n := by
  induction n with
  | zero => decide
  | succ k ih =>
    rw [fact]
    exact Nat.mul_pos (Nat.succ_pos k) ih

theorem factAcc_one (n : Nat) : factAcc n 1 = fact n := by
  have general : ∀ a, factAcc n a = fact n * a := by
    induction n with
    | zero => simp [factAcc, fact]
    | succ k ih =>
      intro a
      rw [factAcc, ih, fact]
      ac_rfl
  rw [general, Nat.mul_one]

theorem fibAcc_start (n : Nat) : fibAcc n 0 1 = fib n := by
  have general : ∀ k, fibAcc n (fib k) (fib (k + 1)) = fib (n + k) := by
    induction n with
    | zero => simp [fibAcc]
    | succ m ih =>
      intro k
      have next : fib (k + 1) + fib k = fib (k + 1 + 1) := by
        rw [fib]
      rw [fibAcc, next, ih]
      congr 1
      omega
  exact general 0

theorem revAcc_nil (xs : List Nat) : revAcc xs [] = rev xs := by
  have general : ∀ a, revAcc xs a = rev xs ++ a := by
    induction xs with
    | nil => simp [revAcc, rev]
    | cons x xs ih =>
      intro a
      simp [revAcc, rev, ih]
  rw [general]
  simp

theorem rev_rev (xs : List Nat) : rev (rev xs) = xs := by
  have snoc : ∀ ys y, rev (ys ++ [y]) = y :: rev ys := by
    intro ys y
    induction ys with
    | nil => rfl
    | cons z zs ih => simp [rev, ih]
  induction xs with
  | nil => rfl
  | cons x xs ih =>
    rw [rev, snoc, ih]

theorem addAcc_zero (xs : List Nat) : addAcc xs 0 = add xs := by
  have general : ∀ a, addAcc xs a = a + add xs := by
    induction xs with
    | nil => simp [addAcc, add]
    | cons x xs ih =>
      intro a
      rw [addAcc, ih, add]
      omega
  rw [general]
  omega

theorem add_rev (xs : List Nat) : add (rev xs) = add xs := by
  have append : ∀ a b, add (a ++ b) = add a + add b := by
    intro a b
    induction a with
    | nil => simp [add]
    | cons x a ih => simp [add, ih, Nat.add_assoc]
  induction xs with
  | nil => rfl
  | cons x xs ih =>
    simp only [rev, append, add]
    omega

theorem iter_outside (f : Nat → Nat) (n x : Nat) : iter f (n + 1) x = f (iter f n x) := by
  induction n generalizing x with
  | zero => rfl
  | succ k ih =>
    rw [iter, ih]
    rfl

theorem gather_nil (t : Tree) : t.gather [] = t.keys := by
  have general : ∀ a, t.gather a = t.keys ++ a := by
    induction t with
    | leaf => simp [Tree.gather, Tree.keys]
    | node l k r ihl ihr =>
      intro a
      simp [Tree.gather, Tree.keys, ihl, ihr]
  rw [general]
  exact List.append_nil _

theorem keys_mirror (t : Tree) : t.mirror.keys = t.keys.reverse := by
  induction t with
  | leaf => rfl
  | node l k r ihl ihr =>
    rw [Tree.mirror, Tree.keys, ihl, ihr]
    simp [Tree.keys]

theorem size_lt_pow (t : Tree) : t.size < 2 ^ t.height := by
  induction t with
  | leaf => decide
  | node l k r ihl ihr =>
    have left : 2 ^ l.height ≤ 2 ^ max l.height r.height := by
      exact Nat.pow_le_pow_right (by decide) (Nat.le_max_left _ _)
    have right : 2 ^ r.height ≤ 2 ^ max l.height r.height := by
      exact Nat.pow_le_pow_right (by decide) (Nat.le_max_right _ _)
    simp only [Tree.size, Tree.height]
    omega

theorem height_le_size (t : Tree) : t.height ≤ t.size := by
  induction t with
  | leaf => decide
  | node l k r ihl ihr =>
    simp only [Tree.height, Tree.size]
    omega

theorem bounded_add (f g : Nat → Nat) (hf : Bounded f) (hg : Bounded g) :
    Bounded fun n => f n + g n := by
  obtain ⟨a, ha⟩ := hf
  obtain ⟨b, hb⟩ := hg
  refine ⟨a + b, ?_⟩
  intro n
  exact Nat.add_le_add (ha n) (hb n)

theorem bounded_mul (f g : Nat → Nat) (hf : Bounded f) (hg : Bounded g) :
    Bounded fun n => f n * g n + 3 := by
  obtain ⟨a, ha⟩ := hf
  obtain ⟨b, hb⟩ := hg
  refine ⟨a * b + 3, ?_⟩
  intro n
  have product : f n * g n ≤ a * b := by
    exact Nat.mul_le_mul (ha n) (hb n)
  exact Nat.add_le_add_right product 3

theorem square_unbounded : ¬ Bounded fun n => n * n := by
  intro ⟨b, hb⟩
  have upper : (b + 1) * (b + 1) ≤ b := by
    exact hb (b + 1)
  have lower : b + 1 ≤ (b + 1) * (b + 1) := by
    exact Nat.le_mul_self _
  omega

theorem eventually_and (p q : Nat → Prop) (hp : Eventually p) (hq : Eventually q) :
    Eventually fun n => p n ∧ q n := by
  obtain ⟨a, ha⟩ := hp
  obtain ⟨b, hb⟩ := hq
  refine ⟨max a b, fun n hn => ?_⟩
  constructor
  · apply ha
    omega
  · apply hb
    omega

theorem eventually_square : Eventually fun n => 7 * n + 8 ≤ n * n := by
  refine ⟨8, fun n hn => ?_⟩
  have scaled : 8 * n ≤ n * n := by
    exact Nat.mul_le_mul_right n hn
  show 7 * n + 8 ≤ n * n
  omega

theorem bigO_trans (f g h : Nat → Nat) (hf : BigO f g) (hg : BigO g h) : BigO f h := by
  obtain ⟨c, hc⟩ := hf
  obtain ⟨d, hd⟩ := hg
  refine ⟨c * d, fun n => ?_⟩
  calc f n ≤ c * g n := by exact hc n
    _ ≤ c * (d * h n) := by exact Nat.mul_le_mul_left c (hd n)
    _ = c * d * h n := by rw [Nat.mul_assoc]

theorem bigO_add (f g h : Nat → Nat) (hf : BigO f h) (hg : BigO g h) :
    BigO (fun n => f n + g n) h := by
  obtain ⟨c, hc⟩ := hf
  obtain ⟨d, hd⟩ := hg
  refine ⟨c + d, fun n => ?_⟩
  rw [Nat.add_mul]
  exact Nat.add_le_add (hc n) (hd n)

theorem cantor (α : Type) (f : α → α → Prop) : ¬ ∀ s, ∃ a, f a = s := by
  intro onto
  obtain ⟨a, ha⟩ := onto fun x => ¬ f x x
  have liar : f a a = ¬ f a a := by
    exact congrFun ha a
  grind

theorem drinker (α : Type) (a : α) (p : α → Prop) : ∃ x, p x → ∀ y, p y := by
  by_cases all : ∀ y, p y
  · exact ⟨a, fun _ => all⟩
  · obtain ⟨x, hx⟩ := Classical.not_forall.mp all
    refine ⟨x, fun h => ?_⟩
    exact absurd h hx

theorem strict_ge_id (f : Nat → Nat) (h : ∀ n, f n < f (n + 1)) (n : Nat) : n ≤ f n := by
  induction n with
  | zero => exact Nat.zero_le _
  | succ k ih =>
    have step : f k < f (k + 1) := by
      exact h k
    omega

theorem monotone_of_step (f : Nat → Nat) (h : ∀ n, f n ≤ f (n + 1)) (a b : Nat) (hab : a ≤ b) :
    f a ≤ f b := by
  have gap : ∀ d, f a ≤ f (a + d) := by
    intro d
    induction d with
    | zero => exact Nat.le_refl _
    | succ d ih => exact Nat.le_trans ih (h _)
  obtain ⟨d, rfl⟩ := Nat.exists_eq_add_of_le hab
  exact gap d

theorem no_descent (f : Nat → Nat) : ¬ ∀ n, f (n + 1) < f n := by
  intro falls
  have bound : ∀ n, f n + n ≤ f 0 := by
    intro n
    induction n with
    | zero => omega
    | succ k ih =>
      have step := falls k
      omega
  have absurdity := bound (f 0 + 1)
  omega

theorem additive_linear (f : Nat → Nat) (h : ∀ a b, f (a + b) = f a + f b) (n : Nat) :
    f n = n * f 1 := by
  have zero : f 0 = f 0 + f 0 := by
    exact h 0 0
  induction n with
  | zero => omega
  | succ k ih =>
    rw [h, ih]
    rw [Nat.succ_mul]

theorem three_dvd (n : Nat) : 3 ∣ 4 ^ n + 2 := by
  induction n with
  | zero => decide
  | succ k ih =>
    rw [Nat.pow_succ]
    omega

theorem seven_dvd (n : Nat) : 7 ∣ 3 ^ (2 * n + 1) + 2 ^ (n + 2) := by
  induction n with
  | zero => decide
  | succ k ih =>
    have three : 3 ^ (2 * (k + 1) + 1) = 9 * 3 ^ (2 * k + 1) := by
      grind
    have two : 2 ^ (k + 1 + 2) = 2 * 2 ^ (k + 2) := by
      grind
    rw [three, two]
    omega

theorem square_mod_four (n : Nat) : n * n % 4 < 2 := by
  have residues : n % 4 = 0 ∨ n % 4 = 1 ∨ n % 4 = 2 ∨ n % 4 = 3 := by
    omega
  rw [Nat.mul_mod]
  rcases residues with h | h | h | h <;> simp [h]

theorem even_product (n : Nat) : 2 ∣ n * (n + 1) := by
  induction n with
  | zero => decide
  | succ k ih =>
    have expand : (k + 1) * (k + 1 + 1) = k * (k + 1) + 2 * (k + 1) := by
      grind
    rw [expand]
    omega

theorem dvd_fact (k n : Nat) (pos : 0 < k) (le : k ≤ n) : k ∣ fact n := by
  induction n with
  | zero => omega
  | succ m ih =>
    rw [fact]
    by_cases last : k = m + 1
    · rw [last]
      exact Nat.dvd_mul_right _ _
    · have earlier : k ∣ fact m := by
        exact ih (by omega)
      exact Nat.dvd_mul_left_of_dvd earlier _

theorem pow_le_fact (n : Nat) : 2 ^ n ≤ fact (n + 1) := by
  induction n with
  | zero => decide
  | succ k ih =>
    have doubled : 2 * fact (k + 1) ≤ (k + 1 + 1) * fact (k + 1) := by
      apply Nat.mul_le_mul_right
      omega
    rw [fact, Nat.pow_succ]
    omega

theorem bernoulli (a n : Nat) : 1 + n * a ≤ (1 + a) ^ n := by
  induction n with
  | zero => simp
  | succ k ih =>
    have scaled : (1 + k * a) * (1 + a) ≤ (1 + a) ^ k * (1 + a) := by
      exact Nat.mul_le_mul_right _ ih
    have expand : (1 + k * a) * (1 + a) = 1 + (k + 1) * a + k * a * a := by
      grind
    rw [Nat.pow_succ]
    omega

theorem fib_le_pow (n : Nat) : fib n ≤ 2 ^ n := by
  have pair : fib n ≤ 2 ^ n ∧ fib (n + 1) ≤ 2 ^ (n + 1) := by
    induction n with
    | zero => decide
    | succ k ih =>
      refine ⟨ih.2, ?_⟩
      rw [fib]
      omega
  exact pair.1

theorem fib_coprime (n : Nat) : Nat.gcd (fib n) (fib (n + 1)) = 1 := by
  induction n with
  | zero => decide
  | succ k ih =>
    rw [fib]
    rw [Nat.gcd_self_add_right]
    rw [Nat.gcd_comm]
    exact ih

theorem fib_every_third (n : Nat) : fib (3 * n) % 2 = 0 := by
  have three : ∀ m, fib (m + 3) = 2 * fib (m + 1) + fib m := by
    intro m
    simp only [fib]
    omega
  induction n with
  | zero => rfl
  | succ k ih =>
    rw [Nat.mul_succ, three]
    omega

theorem left_cancel (G : Type) (m : G → G → G) (e : G) (i : G → G)
    (assoc : ∀ a b c, m (m a b) c = m a (m b c)) (one : ∀ a, m e a = a) (inv : ∀ a, m (i a) a = e)
    (a b c : G) (h : m a b = m a c) : b = c := by
  have both : m (i a) (m a b) = m (i a) (m a c) := by
    rw [h]
  rw [← assoc, ← assoc] at both
  rw [inv, one, one] at both
  exact both

theorem right_inverse (G : Type) (m : G → G → G) (e : G) (i : G → G)
    (assoc : ∀ a b c, m (m a b) c = m a (m b c)) (one : ∀ a, m e a = a) (inv : ∀ a, m (i a) a = e)
    (a : G) : m a (i a) = e := by
  calc m a (i a) = m (m (i (i a)) (i a)) (m a (i a)) := by rw [inv, one]
    _ = m (i (i a)) (m (m (i a) a) (i a)) := by rw [assoc, assoc]
    _ = m (i (i a)) (i a) := by rw [inv, one]
    _ = e := by exact inv _

theorem involutions_commute (G : Type) (m : G → G → G) (e : G)
    (assoc : ∀ a b c, m (m a b) c = m a (m b c)) (left : ∀ a, m e a = a) (right : ∀ a, m a e = a)
    (square : ∀ a, m a a = e) (a b : G) : m a b = m b a := by
  have undo : ∀ x y, m x (m x y) = y := by
    intro x y
    rw [← assoc, square, left]
  have twice : m (m a b) (m b a) = e := by
    rw [assoc, undo, square]
  have moved := undo (m a b) (m b a)
  rw [twice, right] at moved
  exact moved

theorem injective_of_twice (f : Nat → Nat) (h : ∀ n, f (f n) = n + 2) (a b : Nat)
    (same : f a = f b) : a = b := by
  have first := h a
  have second := h b
  rw [same] at first
  omega

theorem no_half_step (f : Nat → Nat) : ¬ ∀ n, f (f n) = n + 1 := by
  intro h
  have shift : ∀ n, f (n + 1) = f n + 1 := by
    intro n
    rw [← h n, h (f n)]
  have linear : ∀ n, f n = f 0 + n := by
    intro n
    induction n with
    | zero => rfl
    | succ k ih =>
      rw [shift, ih]
      rfl
  have start := h 0
  rw [linear (f 0)] at start
  omega

theorem equivalence_of_euclidean (α : Type) (r : α → α → Prop) (refl : ∀ a, r a a)
    (euclid : ∀ a b c, r a b → r a c → r b c) : Equivalence r := by
  have symm : ∀ a b, r a b → r b a := by
    intro a b h
    exact euclid a b a h (refl a)
  refine ⟨refl, symm _ _, ?_⟩
  intro a b c hab hbc
  exact euclid b a c (symm a b hab) hbc

theorem add_le_bound (xs : List Nat) (b : Nat) (h : ∀ x ∈ xs, x ≤ b) : add xs ≤ xs.length * b := by
  induction xs with
  | nil => simp [add]
  | cons x xs ih =>
    have head : x ≤ b := by
      exact h x List.mem_cons_self
    have tail : add xs ≤ xs.length * b := by
      exact ih fun y hy => h y (List.mem_cons_of_mem x hy)
    rw [add, List.length_cons, Nat.succ_mul]
    omega

theorem fresh_number (xs : List Nat) : ∃ n, n ∉ xs := by
  have below : ∀ x ∈ xs, x ≤ add xs := by
    induction xs with
    | nil => simp
    | cons y ys ih => grind [add]
  refine ⟨add xs + 1, fun member => ?_⟩
  have absurdity := below _ member
  omega

theorem add_range (n : Nat) : add (List.range (n + 1)) = total n := by
  have snoc : ∀ a y, add (a ++ [y]) = add a + y := by
    intro a y
    induction a with
    | nil => simp [add]
    | cons x a ih => simp [add, ih, Nat.add_assoc]
  induction n with
  | zero => rfl
  | succ k ih =>
    rw [List.range_succ, snoc, ih]
    rfl

theorem crossing (p : Nat → Prop) (n : Nat) (start : p 0) (stop : ¬ p n) :
    ∃ k, p k ∧ ¬ p (k + 1) := by
  induction n with
  | zero => contradiction
  | succ m ih =>
    by_cases holds : p m
    · exact ⟨m, holds, stop⟩
    · exact ih holds

theorem stamps (n : Nat) (h : 8 ≤ n) : ∃ a b, n = 3 * a + 5 * b := by
  have residues : n % 3 = 0 ∨ n % 3 = 1 ∨ n % 3 = 2 := by
    omega
  rcases residues with r | r | r
  · refine ⟨n / 3, 0, ?_⟩
    omega
  · refine ⟨(n - 10) / 3, 2, ?_⟩
    omega
  · refine ⟨(n - 5) / 3, 1, ?_⟩
    omega

theorem two_squares (m n : Int) (hm : ∃ a b, m = a * a + b * b) (hn : ∃ c d, n = c * c + d * d) :
    ∃ x y, m * n = x * x + y * y := by
  obtain ⟨a, b, rfl⟩ := hm
  obtain ⟨c, d, rfl⟩ := hn
  refine ⟨a * c - b * d, a * d + b * c, ?_⟩
  grind

theorem odd_part (n : Nat) (pos : 0 < n) : ∃ k m, n = 2 ^ k * (2 * m + 1) := by
  induction n using Nat.strongRecOn with
  | ind n ih =>
    by_cases even : n % 2 = 0
    · obtain ⟨k, m, half⟩ := ih (n / 2) (by omega) (by omega)
      refine ⟨k + 1, m, ?_⟩
      rw [Nat.pow_succ, Nat.mul_right_comm, ← half]
      omega
    · refine ⟨0, n / 2, ?_⟩
      omega
