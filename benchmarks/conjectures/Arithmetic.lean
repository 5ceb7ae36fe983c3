inductive N where
  | zero
  | succ (n : N)

namespace N

def add : N → N → N
  | m, zero => m
  | m, succ n => succ (add m n)

def mul : N → N → N
  | _, zero => zero
  | m, succ n => add (mul m n) m

def pow : N → N → N
  | _, zero => succ zero
  | m, succ n => mul (pow m n) m

def double : N → N
  | zero => zero
  | succ n => succ (succ (double n))

def le : N → N → Bool
  | zero, _ => true
  | succ _, zero => false
  | succ m, succ n => le m n

end N
