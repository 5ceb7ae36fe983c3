inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (value : α) (right : Tree α)

namespace Tree

def mirror {α : Type} : Tree α → Tree α
  | leaf => leaf
  | node l x r => node (mirror r) x (mirror l)

def size {α : Type} : Tree α → Nat
  | leaf => 0
  | node l _ r => size l + 1 + size r

def leaves {α : Type} : Tree α → Nat
  | leaf => 1
  | node l _ r => leaves l + leaves r

def height {α : Type} : Tree α → Nat
  | leaf => 0
  | node l _ r => max (height l) (height r) + 1

def flatten {α : Type} : Tree α → List α
  | leaf => []
  | node l x r => flatten l ++ x :: flatten r

def map {α β : Type} (f : α → β) : Tree α → Tree β
  | leaf => leaf
  | node l x r => node (map f l) (f x) (map f r)

end Tree
