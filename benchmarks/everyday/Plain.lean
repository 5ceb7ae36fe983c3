/-! Twenty-five textbook goals in plain Lean. Each is posed alone, after these definitions. -/

inductive Peano where
  | zero
  | succ (n : Peano)

def Peano.add : Peano → Peano → Peano
  | m, .zero => m
  | m, .succ n => .succ (Peano.add m n)

inductive BinTree (α : Type) where
  | leaf
  | node (left : BinTree α) (value : α) (right : BinTree α)

def BinTree.mirror {α : Type} : BinTree α → BinTree α
  | .leaf => .leaf
  | .node l v r => .node r.mirror v l.mirror

def BinTree.size {α : Type} : BinTree α → Nat
  | .leaf => 0
  | .node l _ r => l.size + 1 + r.size

def BinTree.height {α : Type} : BinTree α → Nat
  | .leaf => 0
  | .node l _ r => max l.height r.height + 1

def BinTree.flatten {α : Type} : BinTree α → List α
  | .leaf => []
  | .node l v r => l.flatten ++ v :: r.flatten

inductive Arith where
  | num (n : Nat)
  | plus (a b : Arith)
  | times (a b : Arith)

def Arith.eval : Arith → Nat
  | .num n => n
  | .plus a b => a.eval + b.eval
  | .times a b => a.eval * b.eval

def Arith.swap : Arith → Arith
  | .num n => .num n
  | .plus a b => .plus b.swap a.swap
  | .times a b => .times b.swap a.swap

def sumTo : Nat → Nat
  | 0 => 0
  | n + 1 => sumTo n + (n + 1)

def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def revOnto {α : Type} : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => revOnto xs (x :: acc)

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

def insertSorted (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if a ≤ x then a :: x :: xs else x :: insertSorted a xs

inductive IsEven : Nat → Prop where
  | zero : IsEven 0
  | step {n : Nat} : IsEven n → IsEven (n + 2)

def OneToOne {α β : Type} (f : α → β) : Prop := ∀ x y, f x = f y → x = y

def Onto {α β : Type} (f : α → β) : Prop := ∀ y, ∃ x, f x = y

theorem logic_distribute (p q r : Prop) : p ∧ (q ∨ r) ↔ (p ∧ q) ∨ (p ∧ r) := by sorry

theorem logic_peirce (p q : Prop) : ((p → q) → p) → p := by sorry

theorem logic_swap_quantifiers {α β : Type} (r : α → β → Prop) (h : ∃ x, ∀ y, r x y) :
    ∀ y, ∃ x, r x y := by sorry

theorem logic_drinker {α : Type} (a : α) (d : α → Prop) : ∃ x, d x → ∀ y, d y := by sorry

theorem logic_serial_reflexive {α : Type} (r : α → α → Prop) (symm : ∀ x y, r x y → r y x)
    (trans : ∀ x y z, r x y → r y z → r x z) (serial : ∀ x, ∃ y, r x y) : ∀ x, r x x := by sorry

theorem function_one_to_one_comp {α β γ : Type} (f : α → β) (g : β → γ) (hf : OneToOne f)
    (hg : OneToOne g) : OneToOne (g ∘ f) := by sorry

theorem function_onto_comp {α β γ : Type} (f : α → β) (g : β → γ) (hf : Onto f) (hg : Onto g) :
    Onto (g ∘ f) := by sorry

theorem function_involution_onto {α : Type} (f : α → α) (h : ∀ x, f (f x) = x) :
    OneToOne f ∧ Onto f := by sorry

theorem function_cantor {α : Type} (f : α → α → Prop) : ¬ Onto f := by sorry

theorem list_rev_onto {α : Type} (xs acc : List α) : revOnto xs acc = xs.reverse ++ acc := by sorry

theorem list_total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by sorry

theorem list_total_double (xs : List Nat) : total (xs.map (2 * ·)) = 2 * total xs := by sorry

theorem list_mem_insert (a b : Nat) (xs : List Nat) :
    b ∈ insertSorted a xs ↔ b = a ∨ b ∈ xs := by sorry

theorem list_le_total (xs : List Nat) : ∀ x ∈ xs, x ≤ total xs := by sorry

theorem peano_add_assoc (a b c : Peano) : (a.add b).add c = a.add (b.add c) := by sorry

theorem peano_add_comm (a b : Peano) : a.add b = b.add a := by sorry

theorem tree_mirror_mirror {α : Type} (t : BinTree α) : t.mirror.mirror = t := by sorry

theorem tree_flatten_mirror {α : Type} (t : BinTree α) :
    t.mirror.flatten = t.flatten.reverse := by sorry

theorem tree_height_le_size {α : Type} (t : BinTree α) : t.height ≤ t.size := by sorry

theorem arith_eval_swap (e : Arith) : e.swap.eval = e.eval := by sorry

theorem nat_gauss (n : Nat) : 2 * sumTo n = n * (n + 1) := by sorry

theorem nat_fact_pos (n : Nat) : 0 < fact n := by sorry

theorem even_add (m n : Nat) (hm : IsEven m) (hn : IsEven n) : IsEven (m + n) := by sorry

theorem even_is_double (n : Nat) (h : IsEven n) : ∃ k, n = 2 * k := by sorry

theorem even_double (n : Nat) : IsEven (2 * n) := by sorry
