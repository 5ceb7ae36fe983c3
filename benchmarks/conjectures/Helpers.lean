/-! Each theorem is given to the prover alone, with these definitions and no other theorem. -/

inductive Chain (α : Type) where
  | nil
  | cons (head : α) (tail : Chain α)

def Chain.append {α : Type} : Chain α → Chain α → Chain α
  | .nil, ys => ys
  | .cons x xs, ys => .cons x (xs.append ys)

def Chain.reverse {α : Type} : Chain α → Chain α
  | .nil => .nil
  | .cons x xs => xs.reverse.append (.cons x .nil)

def Chain.length {α : Type} : Chain α → Nat
  | .nil => 0
  | .cons _ xs => xs.length + 1

def Chain.map {α β : Type} (f : α → β) : Chain α → Chain β
  | .nil => .nil
  | .cons x xs => .cons (f x) (xs.map f)

inductive N where
  | zero
  | succ (n : N)

def N.add : N → N → N
  | m, .zero => m
  | m, .succ n => .succ (m.add n)

def N.mul : N → N → N
  | _, .zero => .zero
  | m, .succ n => (m.mul n).add m

def N.double : N → N
  | .zero => .zero
  | .succ n => .succ (.succ n.double)

inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (value : α) (right : Tree α)

def Tree.flatten {α : Type} : Tree α → List α
  | .leaf => []
  | .node l x r => l.flatten ++ x :: r.flatten

def Tree.flattenOnto {α : Type} : Tree α → List α → List α
  | .leaf, acc => acc
  | .node l x r, acc => l.flattenOnto (x :: r.flattenOnto acc)

def Tree.size {α : Type} : Tree α → Nat
  | .leaf => 0
  | .node l _ r => l.size + 1 + r.size

def Tree.countFrom {α : Type} : Tree α → Nat → Nat
  | .leaf, n => n
  | .node l _ r, n => r.countFrom (l.countFrom n + 1)

def Tree.insert (x : Nat) : Tree Nat → Tree Nat
  | .leaf => .node .leaf x .leaf
  | .node l y r => if x < y then .node (l.insert x) y r else .node l y (r.insert x)

def Tree.ofList : List Nat → Tree Nat
  | [] => .leaf
  | x :: xs => (Tree.ofList xs).insert x

def revOnto {α : Type} : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => revOnto xs (x :: acc)

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

def totalFrom : List Nat → Nat → Nat
  | [], acc => acc
  | x :: xs, acc => totalFrom xs (acc + x)

def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def factFrom : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => factFrom n ((n + 1) * acc)

def powFrom (b : Nat) : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => powFrom b n (b * acc)

def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def fibFrom : Nat → Nat → Nat → Nat
  | 0, a, _ => a
  | n + 1, a, b => fibFrom n b (a + b)

def ins (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: ins x ys

def isort : List Nat → List Nat
  | [] => []
  | x :: xs => ins x (isort xs)

def sorted : List Nat → Bool
  | x :: y :: rest => x ≤ y && sorted (y :: rest)
  | _ => true

def occurrences (a : Nat) : List Nat → Nat
  | [] => 0
  | x :: xs => (if x = a then 1 else 0) + occurrences a xs

def rotate {α : Type} : Nat → List α → List α
  | n + 1, x :: xs => rotate n (xs ++ [x])
  | _, xs => xs

inductive Term where
  | number (n : Nat)
  | plus (a b : Term)

inductive Instruction where
  | push (n : Nat)
  | add

def Term.value : Term → Nat
  | .number n => n
  | .plus a b => a.value + b.value

def Term.compile : Term → List Instruction
  | .number n => [.push n]
  | .plus a b => a.compile ++ b.compile ++ [.add]

def execute : List Instruction → List Nat → List Nat
  | [], stack => stack
  | .push n :: rest, stack => execute rest (n :: stack)
  | .add :: rest, b :: a :: stack => execute rest ((a + b) :: stack)
  | .add :: rest, stack => execute rest stack

theorem reverse_reverse {α : Type} (xs : Chain α) : xs.reverse.reverse = xs := by sorry

theorem length_reverse {α : Type} (xs : Chain α) : xs.reverse.length = xs.length := by sorry

theorem map_reverse {α β : Type} (f : α → β) (xs : Chain α) :
    xs.reverse.map f = (xs.map f).reverse := by sorry

theorem append_self_assoc {α : Type} (xs : Chain α) :
    (xs.append xs).append xs = xs.append (xs.append xs) := by sorry

theorem add_comm' (m n : N) : m.add n = n.add m := by sorry

theorem double_eq (n : N) : n.double = n.add n := by sorry

theorem mul_comm' (m n : N) : m.mul n = n.mul m := by sorry

theorem flattenOnto_nil {α : Type} (t : Tree α) : t.flattenOnto [] = t.flatten := by sorry

theorem countFrom_zero {α : Type} (t : Tree α) : t.countFrom 0 = t.size := by sorry

theorem size_ofList (xs : List Nat) : (Tree.ofList xs).size = xs.length := by sorry

theorem revOnto_nil {α : Type} (xs : List α) : revOnto xs [] = xs.reverse := by sorry

theorem totalFrom_zero (xs : List Nat) : totalFrom xs 0 = total xs := by sorry

theorem total_reverse (xs : List Nat) : total xs.reverse = total xs := by sorry

theorem factFrom_one (n : Nat) : factFrom n 1 = fact n := by sorry

theorem powFrom_one (b n : Nat) : powFrom b n 1 = b ^ n := by sorry

theorem fibFrom_start (n : Nat) : fibFrom n 0 1 = fib n := by sorry

theorem sorted_isort (xs : List Nat) : sorted (isort xs) = true := by sorry

theorem occurrences_isort (a : Nat) (xs : List Nat) :
    occurrences a (isort xs) = occurrences a xs := by sorry

theorem rotate_length {α : Type} (xs : List α) : rotate xs.length xs = xs := by sorry

theorem execute_compile (t : Term) : execute t.compile [] = [t.value] := by sorry
