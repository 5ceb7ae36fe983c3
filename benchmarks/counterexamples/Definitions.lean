inductive Bush where
  | leaf
  | node (left : Bush) (item : Nat) (right : Bush)

def Bush.mirror : Bush → Bush
  | leaf => leaf
  | node l a r => node r.mirror a l.mirror

def Bush.size : Bush → Nat
  | leaf => 0
  | node l _ r => l.size + 1 + r.size

def Bush.height : Bush → Nat
  | leaf => 0
  | node l _ r => max l.height r.height + 1

def Bush.items : Bush → List Nat
  | leaf => []
  | node l a r => l.items ++ a :: r.items

inductive Light where
  | red | green | amber
  deriving DecidableEq

def Light.next : Light → Light
  | red => green
  | green => amber
  | amber => red

inductive Formula where
  | number (n : Nat)
  | plus (a b : Formula)
  | minus (a b : Formula)

def Formula.value : Formula → Nat
  | number n => n
  | plus a b => a.value + b.value
  | minus a b => a.value - b.value

def Formula.leaves : Formula → Nat
  | number _ => 1
  | plus a b | minus a b => a.leaves + b.leaves

structure Spot where
  x : Int
  y : Int

def triangle : Nat → Nat
  | 0 => 0
  | n + 1 => triangle n + n + 1

def place (a : Nat) : List Nat → List Nat
  | [] => [a]
  | b :: rest => if a ≤ b then a :: b :: rest else b :: place a rest

noncomputable def bump (x : ℝ) : ℝ := x / (1 + x * x)
