inductive Chain (α : Type) where
  | nil
  | cons (head : α) (tail : Chain α)

namespace Chain

variable {α β : Type}

def append : Chain α → Chain α → Chain α
  | nil, ys => ys
  | cons x xs, ys => cons x (append xs ys)

def length : Chain α → Nat
  | nil => 0
  | cons _ xs => length xs + 1

def reverse : Chain α → Chain α
  | nil => nil
  | cons x xs => append (reverse xs) (cons x nil)

def reverseOnto : Chain α → Chain α → Chain α
  | nil, acc => acc
  | cons x xs, acc => reverseOnto xs (cons x acc)

def map (f : α → β) : Chain α → Chain β
  | nil => nil
  | cons x xs => cons (f x) (map f xs)

def take : Nat → Chain α → Chain α
  | n + 1, cons x xs => cons x (take n xs)
  | _, _ => nil

def drop : Nat → Chain α → Chain α
  | n + 1, cons _ xs => drop n xs
  | _, xs => xs

end Chain
