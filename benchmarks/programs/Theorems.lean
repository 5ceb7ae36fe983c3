-- Thirty true statements about small programs, each independent of the others.
import Std.Tactic.Do
import Std.Data.HashMap
import Std.Data.HashSet
set_option mvcgen.warning false
open Std.Do

/-! ## 1. Loops -/

namespace Settle

def settle (entries : List Int) : Int × Int := Id.run do
  let mut credit := 0
  let mut debit := 0
  for e in entries do
    if e < 0 then debit := debit - e else credit := credit + e
  return (credit, debit)

theorem settle_spec (entries : List Int) :
    (settle entries).1 - (settle entries).2 = entries.sum ∧ 0 ≤ (settle entries).2 := by
  sorry

end Settle

namespace ColumnWidth

def columnWidth (cells : Array String) (least : Nat) : Nat := Id.run do
  let mut width := least
  for cell in cells do
    if width < cell.length then width := cell.length
  return width

theorem columnWidth_fits (cells : Array String) (least : Nat) :
    ∀ cell ∈ cells, cell.length ≤ columnWidth cells least := by
  sorry

end ColumnWidth

namespace FirstDrop

def neverDrops (xs : Array Nat) : Bool := Id.run do
  for i in [0:xs.size - 1] do
    if xs[i + 1]! < xs[i]! then return false
  return true

theorem neverDrops_iff (xs : Array Nat) :
    neverDrops xs = true ↔ ∀ i < xs.size - 1, xs[i]! ≤ xs[i + 1]! := by
  sorry

end FirstDrop

namespace Offsets

def offsets (base stride n : Nat) : Array Nat := Id.run do
  let mut out := #[]
  let mut pos := base
  for _ in [0:n] do
    out := out.push pos
    pos := pos + stride
  return out

theorem offsets_spec (base stride n : Nat) :
    (offsets base stride n).size = n ∧ ∀ i < n, (offsets base stride n)[i]! = base + i * stride := by
  sorry

end Offsets

namespace Boxes

def fillBoxes (items cap : Nat) : Nat × Nat := Id.run do
  let mut boxes := 0
  let mut left := items
  while cap ≤ left do
    left := left - cap
    boxes := boxes + 1
  return (boxes, left)

theorem fillBoxes_spec (items cap : Nat) (h : 0 < cap) :
    (fillBoxes items cap).1 * cap + (fillBoxes items cap).2 = items ∧
      (fillBoxes items cap).2 < cap := by
  sorry

end Boxes

/-! ## 2. Accumulators and folds -/

namespace Tilings

def tilings : Nat → Nat
  | 0 => 1
  | 1 => 1
  | n + 2 => tilings (n + 1) + 2 * tilings n

def tilingsFast (n : Nat) : Nat := go n 1 1
where
  go : Nat → Nat → Nat → Nat
    | 0, a, _ => a
    | k + 1, a, b => go k b (b + 2 * a)

theorem tilingsFast_eq (n : Nat) : tilingsFast n = tilings n := by
  sorry

end Tilings

namespace Rope

inductive Rope (α : Type) | chunk (xs : List α) | join (l r : Rope α)

def Rope.size {α : Type} : Rope α → Nat
  | .chunk xs => xs.length
  | .join l r => l.size + r.size

def render {α : Type} (t : Rope α) : List α := go t []
where
  go : Rope α → List α → List α
    | .chunk xs, acc => xs ++ acc
    | .join l r, acc => go l (go r acc)

theorem length_render {α : Type} (t : Rope α) : (render t).length = t.size := by
  sorry

end Rope

namespace OpenPorts

def openPorts (rules : List (Nat × Bool)) : Std.HashSet Nat :=
  rules.foldl (fun s r => if r.2 then s.insert r.1 else s) ∅

theorem mem_openPorts (rules : List (Nat × Bool)) (port : Nat) :
    port ∈ openPorts rules ↔ (port, true) ∈ rules := by
  sorry

end OpenPorts

namespace HighScores

def highScores (games : List (String × Nat)) : Std.HashMap String Nat :=
  games.foldl (fun m g => if m.getD g.1 0 < g.2 then m.insert g.1 g.2 else m) ∅

theorem le_highScores (games : List (String × Nat)) :
    ∀ g ∈ games, g.2 ≤ (highScores games).getD g.1 0 := by
  sorry

end HighScores

/-! ## 3. Functional induction -/

namespace Unindent

def unindent : List Char → List Char
  | ' ' :: ' ' :: rest => unindent rest
  | line => line

theorem unindent_spec (line : List Char) :
    ∃ depth, line = List.replicate (2 * depth) ' ' ++ unindent line := by
  sorry

end Unindent

namespace NextRun

def nextRun (start period now : Nat) : Nat := go start
where
  go (t : Nat) : Nat := if _h : 0 < period ∧ t < now then go (t + period) else t
  termination_by now - t

theorem nextRun_spec (start period now : Nat) (h : 0 < period) :
    now ≤ nextRun start period now ∧ ∃ k, nextRun start period now = start + k * period := by
  sorry

end NextRun

namespace SortedUnion

def union : List Nat → List Nat → List Nat
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys =>
    if x < y then x :: union xs (y :: ys)
    else if y < x then y :: union (x :: xs) ys
    else x :: union xs ys

theorem mem_union (xs ys : List Nat) (a : Nat) : a ∈ union xs ys ↔ a ∈ xs ∨ a ∈ ys := by
  sorry

end SortedUnion

namespace Varint

def encode (n : Nat) : List Nat := if n < 128 then [n] else (n % 128 + 128) :: encode (n / 128)

def decode : List Nat → Option (Nat × List Nat)
  | [] => none
  | b :: rest =>
    if b < 128 then some (b, rest)
    else (decode rest).map fun (n, tail) => (b - 128 + 128 * n, tail)

theorem decode_encode (n : Nat) (rest : List Nat) : decode (encode n ++ rest) = some (n, rest) := by
  sorry

end Varint

/-! ## 4. Inductive predicates -/

namespace Counter

inductive Cmd | inc | double | seq (a b : Cmd) | whileBelow (bound : Nat) (body : Cmd)

inductive Exec : Cmd → Nat → Nat → Prop
  | inc : Exec .inc n (n + 1)
  | double : Exec .double n (2 * n)
  | seq : Exec a n m → Exec b m k → Exec (.seq a b) n k
  | stop : bound ≤ n → Exec (.whileBelow bound c) n n
  | loop : n < bound → Exec c n m → Exec (.whileBelow bound c) m k → Exec (.whileBelow bound c) n k

def backoff : Cmd := .seq .inc (.whileBelow 6 (.seq .double .inc))

theorem backoff_exec : Exec backoff 0 7 := by
  sorry

end Counter

namespace Lambda

inductive Ty | base | arrow (a b : Ty)

inductive Term | var (i : Nat) | lam (body : Term) | app (f x : Term)

inductive HasType : List Ty → Term → Ty → Prop
  | var : ctx[i]? = some t → HasType ctx (.var i) t
  | lam : HasType (a :: ctx) body b → HasType ctx (.lam body) (.arrow a b)
  | app : HasType ctx f (.arrow a b) → HasType ctx x a → HasType ctx (.app f x) b

def compose : Term := .lam (.lam (.lam (.app (.var 2) (.app (.var 1) (.var 0)))))

theorem compose_typed (a b c : Ty) :
    HasType [] compose (.arrow (.arrow b c) (.arrow (.arrow a b) (.arrow a c))) := by
  sorry

end Lambda

namespace BigStep

abbrev Store := String → Int

inductive Stmt
  | assign (x : String) (e : Store → Int)
  | seq (a b : Stmt)
  | doWhile (body : Stmt) (x : String)

inductive Eval : Stmt → Store → Store → Prop
  | assign : Eval (.assign x e) s (fun y => if y = x then e s else s y)
  | seq : Eval a s t → Eval b t u → Eval (.seq a b) s u
  | exit : Eval body s t → t x = 0 → Eval (.doWhile body x) s t
  | again : Eval body s t → t x ≠ 0 → Eval (.doWhile body x) t u → Eval (.doWhile body x) s u

theorem eval_deterministic {c : Stmt} {s t u : Store} (h₁ : Eval c s t) (h₂ : Eval c s u) :
    t = u := by
  sorry

end BigStep

namespace SmallStep

inductive Expr | num (n : Nat) | add (a b : Expr) | ifZero (c t e : Expr)

inductive Step : Expr → Expr → Prop
  | addLeft : Step a a' → Step (.add a b) (.add a' b)
  | addRight : Step b b' → Step (.add (.num n) b) (.add (.num n) b')
  | add : Step (.add (.num n) (.num m)) (.num (n + m))
  | test : Step c c' → Step (.ifZero c t e) (.ifZero c' t e)
  | zero : Step (.ifZero (.num 0) t e) t
  | nonzero : n ≠ 0 → Step (.ifZero (.num n) t e) e

theorem step_deterministic {e a b : Expr} (h₁ : Step e a) (h₂ : Step e b) : a = b := by
  sorry

end SmallStep

namespace Preservation

inductive Ty | int | option (t : Ty)

inductive Expr | lit (n : Int) | neg (e : Expr) | null | wrap (e : Expr) | orElse (e d : Expr)

inductive HasType : Expr → Ty → Prop
  | lit : HasType (.lit n) .int
  | neg : HasType e .int → HasType (.neg e) .int
  | null : HasType .null (.option t)
  | wrap : HasType e t → HasType (.wrap e) (.option t)
  | orElse : HasType e (.option t) → HasType d t → HasType (.orElse e d) t

inductive Step : Expr → Expr → Prop
  | negArg : Step e e' → Step (.neg e) (.neg e')
  | neg : Step (.neg (.lit n)) (.lit (-n))
  | orElseArg : Step e e' → Step (.orElse e d) (.orElse e' d)
  | orElseNull : Step (.orElse .null d) d
  | orElseWrap : Step (.orElse (.wrap e) d) e

theorem preservation {e e' : Expr} {t : Ty} (ht : HasType e t) (hs : Step e e') :
    HasType e' t := by
  sorry

end Preservation

/-! ## 5. Unfold, split, then the library -/

namespace Intern

def intern (pool : Array String) (s : String) : Array String × Nat :=
  match pool.findIdx? (· == s) with
  | some i => (pool, i)
  | none => (pool.push s, pool.size)

theorem intern_spec (pool : Array String) (s : String) :
    (intern pool s).1[(intern pool s).2]? = some s := by
  sorry

end Intern

namespace PadLeft

def padLeft (s : String) (width : Nat) (fill : Char) : String :=
  if width ≤ s.length then s else String.ofList (List.replicate (width - s.length) fill) ++ s

theorem length_padLeft (s : String) (width : Nat) (fill : Char) :
    (padLeft s width fill).length = max width s.length := by
  sorry

end PadLeft

namespace LetterIndex

def letterIndex (c : Char) : Option (Fin 26) :=
  if c.isUpper then some (Fin.ofNat 26 (c.toNat - 'A'.toNat)) else none

theorem letterIndex_spec (c : Char) (i : Fin 26) (h : letterIndex c = some i) :
    c.toNat = i.val + 65 := by
  sorry

end LetterIndex

namespace Saturate

def satAdd (a b : UInt16) : UInt16 := if a + b < a then 0xFFFF else a + b

theorem toNat_satAdd (a b : UInt16) : (satAdd a b).toNat = min (a.toNat + b.toNat) 65535 := by
  sorry

end Saturate

/-! ## 6. Machine words -/

namespace Blend

def blend (mask a b : BitVec 32) : BitVec 32 := a ^^^ ((a ^^^ b) &&& mask)

theorem blend_eq (mask a b : BitVec 32) : blend mask a b = (a &&& ~~~mask) ||| (b &&& mask) := by
  sorry

end Blend

namespace Flags

def clearFlag (flags : BitVec 64) (i : Nat) : BitVec 64 := flags &&& ~~~(1#64 <<< i)

theorem getLsbD_clearFlag (flags : BitVec 64) (i j : Nat) :
    (clearFlag flags i).getLsbD j = (flags.getLsbD j && j != i) := by
  sorry

end Flags

namespace ByteSwap

def byteSwap (x : BitVec 16) : BitVec 16 := (x <<< 8) ||| (x >>> 8)

theorem byteSwap_byteSwap (x : BitVec 16) : byteSwap (byteSwap x) = x := by
  sorry

end ByteSwap

namespace Subtractor

def subtract (a b : BitVec 32) : BitVec 32 := ~~~(~~~a + b)

theorem subtract_eq (a b : BitVec 32) : subtract a b = a - b := by
  sorry

end Subtractor

/-! ## 7. Side goals -/

namespace Grid

structure Grid where
  rows : Nat
  cols : Nat
  cells : Array Int
  size_cells : cells.size = rows * cols

def Grid.get (g : Grid) (r : Fin g.rows) (c : Fin g.cols) : Int :=
  g.cells[r.val * g.cols + c.val]'(by sorry)

end Grid

namespace Percentile

def percentile (samples : List Nat) (p : Nat) (hs : samples ≠ []) (hp : p < 100) : Nat :=
  let sorted := samples.mergeSort
  sorted[samples.length * p / 100]'(by sorry)

end Percentile

namespace Reachable

def reachable (next : Nat → Nat) (unvisited : List Nat) (node : Nat) : List Nat :=
  if _h : node ∈ unvisited then node :: reachable next (unvisited.erase node) (next node) else []
termination_by unvisited.length
decreasing_by sorry

end Reachable

namespace Grow

def grow (capacity needed : Nat) (factor : Nat) : Nat :=
  if _h : 0 < capacity ∧ 1 < factor ∧ capacity < needed then grow (capacity * factor) needed factor
  else capacity
termination_by needed - capacity
decreasing_by sorry

end Grow
