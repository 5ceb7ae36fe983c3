inductive Seq (α : Type) where
  | nil
  | cons (head : α) (tail : Seq α)

namespace Seq

variable {α β : Type}

def append : Seq α → Seq α → Seq α
  | nil, ys => ys
  | cons x xs, ys => cons x (append xs ys)

def length : Seq α → Nat
  | nil => 0
  | cons _ xs => length xs + 1

def reverse : Seq α → Seq α
  | nil => nil
  | cons x xs => append (reverse xs) (cons x nil)

def reverseOnto : Seq α → Seq α → Seq α
  | nil, acc => acc
  | cons x xs, acc => reverseOnto xs (cons x acc)

def map (f : α → β) : Seq α → Seq β
  | nil => nil
  | cons x xs => cons (f x) (map f xs)

def take : Nat → Seq α → Seq α
  | n + 1, cons x xs => cons x (take n xs)
  | _, _ => nil

def drop : Nat → Seq α → Seq α
  | n + 1, cons _ xs => drop n xs
  | _, xs => xs

end Seq
