-- Fifty small programs, each with one bug that makes its `spec` false.
import Std.Data.HashMap
import Std.Data.HashSet

namespace MaxReading

def maxReading (xs : List Int) : Int := Id.run do
  let mut best := 0
  for x in xs do
    if best < x then best := x
  return best

theorem spec (xs : List Int) (h : xs ≠ []) : maxReading xs ∈ xs ∧ ∀ x ∈ xs, x ≤ maxReading xs := by
  sorry

end MaxReading

namespace Factorial

def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def factLoop (n : Nat) : Nat := Id.run do
  let mut acc := 1
  for i in [1:n] do
    acc := acc * i
  return acc

theorem spec (n : Nat) : factLoop n = fact n := by
  sorry

end Factorial

namespace AllWithin

def allWithin (xs : Array Nat) (limit : Nat) : Bool := Id.run do
  for x in xs do
    if limit < x then return false else return true
  return true

theorem spec (xs : Array Nat) (limit : Nat) : allWithin xs limit = true ↔ ∀ x ∈ xs, x ≤ limit := by
  sorry

end AllWithin

namespace BinarySearch

def Sorted (xs : Array Nat) : Prop := ∀ j < xs.size, ∀ i < j, xs[i]! ≤ xs[j]!

def search (xs : Array Nat) (key : Nat) : Bool := Id.run do
  let mut lo := 0
  let mut hi := xs.size
  while lo < hi do
    let mid := (lo + hi) / 2
    if xs[mid]! == key then return true
    if xs[mid]! < key then lo := mid + 1 else hi := mid - 1
  return false

theorem spec (xs : Array Nat) (key : Nat) (h : Sorted xs) : search xs key = true ↔ key ∈ xs := by
  sorry

end BinarySearch

namespace Primality

def IsPrime (n : Nat) : Prop := 2 ≤ n ∧ ∀ d, d ∣ n → d = 1 ∨ d = n

def isPrime (n : Nat) : Bool := Id.run do
  if n < 2 then return false
  let mut d := 2
  while d * d < n do
    if n % d == 0 then return false
    d := d + 1
  return true

theorem spec (n : Nat) : isPrime n = true ↔ IsPrime n := by
  sorry

end Primality

namespace DigitCount

def digitCount (n : Nat) : Nat := Id.run do
  let mut rest := n
  let mut count := 1
  while rest > 10 do
    rest := rest / 10
    count := count + 1
  return count

theorem spec (n : Nat) : digitCount n = (toString n).length := by
  sorry

end DigitCount

namespace ReverseInPlace

def reverseInPlace {α : Type} (xs : Array α) : Array α := Id.run do
  let mut a := xs
  for i in [0:(xs.size - 1) / 2] do
    a := a.swapIfInBounds i (xs.size - 1 - i)
  return a

theorem spec {α : Type} (xs : Array α) : reverseInPlace xs = xs.reverse := by
  sorry

end ReverseInPlace

namespace LongestStreak

def longestStreak (days : List Bool) : Nat := Id.run do
  let mut best := 0
  let mut run := 0
  for ok in days do
    if ok then
      run := run + 1
    else
      best := max best run
      run := 0
  return best

theorem spec (days : List Bool) (k : Nat) (h : List.replicate k true <:+: days) :
    k ≤ longestStreak days := by
  sorry

end LongestStreak

namespace PairSum

def hasPair (xs : Array Int) (target : Int) : Bool := Id.run do
  for i in [0:xs.size] do
    for j in [i:xs.size] do
      if xs[i]! + xs[j]! == target then return true
  return false

theorem spec (xs : Array Int) (target : Int) :
    hasPair xs target = true ↔ ∃ i j, i < j ∧ j < xs.size ∧ xs[i]! + xs[j]! = target := by
  sorry

end PairSum

namespace BubbleSort

def bubbleSort (xs : Array Nat) : Array Nat := Id.run do
  let mut a := xs
  for pass in [0:xs.size] do
    for i in [pass:xs.size - 1] do
      if a[i + 1]! < a[i]! then a := a.swapIfInBounds i (i + 1)
  return a

theorem spec (xs : Array Nat) : (bubbleSort xs).toList.Pairwise (· ≤ ·) := by
  sorry

end BubbleSort

namespace SecondLargest

def topTwo (xs : List Nat) : Nat × Nat := Id.run do
  let mut first := 0
  let mut second := 0
  for x in xs do
    if first < x then
      first := x
      second := first
    else if second < x then
      second := x
  return (first, second)

theorem spec (xs : List Nat) (h : 2 ≤ xs.length) : (topTwo xs).2 = (xs.mergeSort (· ≥ ·))[1]! := by
  sorry

end SecondLargest

namespace Brackets

def balanced (s : String) : Bool := Id.run do
  let mut depth : Nat := 0
  for c in s.toList do
    if c == '(' then depth := depth + 1
    else if c == ')' then depth := depth - 1
  return depth == 0

theorem spec (s : String) (h : balanced s = true) : s.toList.count '(' = s.toList.count ')' := by
  sorry

end Brackets

namespace InsertionSort

def insert (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x < y then x :: y :: ys else if y < x then y :: insert x ys else y :: ys

def sort (xs : List Nat) : List Nat := xs.foldr insert []

theorem spec (xs : List Nat) : (sort xs).Perm xs := by
  sorry

end InsertionSort

namespace Merge

inductive Sorted : List Nat → Prop
  | nil : Sorted []
  | single (x : Nat) : Sorted [x]
  | cons {x y : Nat} {rest : List Nat} : x ≤ y → Sorted (y :: rest) → Sorted (x :: y :: rest)

def merge : List Nat → List Nat → List Nat
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys => if x ≤ y then x :: y :: merge xs ys else y :: merge (x :: xs) ys

theorem spec (xs ys : List Nat) (hx : Sorted xs) (hy : Sorted ys) : Sorted (merge xs ys) := by
  sorry

end Merge

namespace FastPower

def power (base exp : Nat) : Nat := go base exp 1
where
  go (b e acc : Nat) : Nat :=
    if e = 0 then acc else go (b * b) (e / 2) (if e % 2 = 1 then acc * base else acc)
  termination_by e

theorem spec (base exp : Nat) : power base exp = base ^ exp := by
  sorry

end FastPower

namespace Chunks

def chunks {α : Type} (n : Nat) (xs : List α) : List (List α) :=
  if _h : 0 < n ∧ n ≤ xs.length then xs.take n :: chunks n (xs.drop n) else []
termination_by xs.length
decreasing_by simp only [List.length_drop]; omega

theorem spec {α : Type} (n : Nat) (xs : List α) (h : 0 < n) : (chunks n xs).flatten = xs := by
  sorry

end Chunks

namespace RunLength

def encode : List Char → List (Char × Nat)
  | [] => []
  | c :: cs => go c 1 cs
where
  go (cur : Char) (n : Nat) : List Char → List (Char × Nat)
    | [] => [(cur, n)]
    | c :: cs => if c = cur then go cur (n + 1) cs else (cur, n) :: go c 0 cs

def decode (runs : List (Char × Nat)) : List Char := runs.flatMap fun (c, n) => List.replicate n c

theorem spec (cs : List Char) : decode (encode cs) = cs := by
  sorry

end RunLength

namespace Partition

def split {α : Type} (p : α → Bool) (xs : List α) : List α × List α := go xs [] []
where
  go : List α → List α → List α → List α × List α
    | [], yes, no => (yes.reverse, no)
    | x :: rest, yes, no => if p x then go rest (x :: yes) no else go rest yes (x :: no)

theorem spec {α : Type} (p : α → Bool) (xs : List α) :
    split p xs = (xs.filter p, xs.filter (!p ·)) := by
  sorry

end Partition

namespace Bezout

def egcd (a b : Nat) : Int × Int :=
  if _h : b = 0 then (1, 0)
  else
    let (x, y) := egcd b (a % b)
    (y, x + (a / b : Nat) * y)
termination_by b
decreasing_by exact Nat.mod_lt _ (by omega)

theorem spec (a b : Nat) : a * (egcd a b).1 + b * (egcd a b).2 = (Nat.gcd a b : Int) := by
  sorry

end Bezout

namespace Horner

def evalPoly : List Int → Int → Int
  | [], _ => 0
  | c :: cs, x => c + x * evalPoly cs x

def horner (coeffs : List Int) (x : Int) : Int := coeffs.foldl (fun acc c => acc * x + c) 0

theorem spec (coeffs : List Int) (x : Int) : horner coeffs x = evalPoly coeffs x := by
  sorry

end Horner

namespace Intervals

def coalesce (spans : List (Nat × Nat)) : List (Nat × Nat) :=
  (spans.foldl step []).reverse
where
  step : List (Nat × Nat) → Nat × Nat → List (Nat × Nat)
    | [], s => [s]
    | last :: done, s => if s.1 ≤ last.2 then (last.1, s.2) :: done else s :: last :: done

def Covers (spans : List (Nat × Nat)) (x : Nat) : Prop := ∃ s ∈ spans, s.1 ≤ x ∧ x ≤ s.2

theorem spec (spans : List (Nat × Nat)) (x : Nat) (hs : spans.Pairwise (·.1 ≤ ·.1))
    (hv : ∀ s ∈ spans, s.1 ≤ s.2) : Covers (coalesce spans) x ↔ Covers spans x := by
  sorry

end Intervals

namespace Pages

def pageCount (items perPage : Nat) : Nat := items / perPage + 1

theorem spec (items perPage : Nat) (hi : 0 < items) (hp : 0 < perPage) :
    ∃ last, 0 < last ∧ last ≤ perPage ∧ items = (pageCount items perPage - 1) * perPage + last := by
  sorry

end Pages

namespace Calendar

def isLeap (year : Nat) : Bool := year % 4 == 0 && year % 100 != 0

def daysIn (year : Nat) : Nat := if isLeap year then 366 else 365

def daysThrough (year : Nat) : Nat := 365 * year + year / 4 - year / 100 + year / 400

theorem spec (year : Nat) : daysThrough (year + 1) = daysThrough year + daysIn (year + 1) := by
  sorry

end Calendar

namespace Caesar

def shift (k : Nat) (c : Char) : Char :=
  if c.isLower then Char.ofNat ('a'.toNat + (c.toNat - 'a'.toNat) + k % 26) else c

def caesar (k : Nat) (s : String) : String := String.ofList (s.toList.map (shift k))

theorem spec (k : Nat) (s : String) (h : k ≤ 26) : caesar (26 - k) (caesar k s) = s := by
  sorry

end Caesar

namespace Escape

def escape (s : String) : String :=
  String.ofList (s.toList.flatMap fun c => if c = '"' then ['\\', c] else [c])

def unescape (s : String) : String := String.ofList (go s.toList)
where
  go : List Char → List Char
    | '\\' :: c :: rest => c :: go rest
    | c :: rest => c :: go rest
    | [] => []

theorem spec (s : String) : unescape (escape s) = s := by
  sorry

end Escape

namespace Ellipsis

def abbreviate (s : String) (width : Nat) : String :=
  if s.length ≤ width then s else String.ofList (s.toList.take (width - 1)) ++ "..."

theorem spec (s : String) (width : Nat) (h : 3 ≤ width) : (abbreviate s width).length ≤ width := by
  sorry

end Ellipsis

namespace Upcase

def upcase (c : Char) : Char := if 'a' ≤ c ∧ c < 'z' then Char.ofNat (c.toNat - 32) else c

theorem spec (c : Char) : upcase c = c.toUpper := by
  sorry

end Upcase

namespace ParseNat

def parseNat (s : String) : Option Nat :=
  s.toList.foldlM (fun n c => if c.isDigit then some (10 * n + (c.toNat - 48)) else none) 0

theorem spec (s : String) : (parseNat s).isSome ↔ s ≠ "" ∧ ∀ c ∈ s.toList, c.isDigit := by
  sorry

end ParseNat

namespace WordCount

def wordCount (words : List String) : Std.HashMap String Nat := Id.run do
  let mut counts := ∅
  for w in words do
    match counts[w]? with
    | some n => counts := counts.insert w (n + 1)
    | none => counts := counts.insert w 0
  return counts

theorem spec (words : List String) (w : String) : (wordCount words).getD w 0 = words.count w := by
  sorry

end WordCount

namespace Settings

def load (entries : List (String × Int)) : Std.HashMap String Int :=
  entries.foldl (fun m (k, v) => m.insert k v) ∅

theorem spec (entries : List (String × Int)) (key : String) :
    (load entries)[key]? = entries.lookup key := by
  sorry

end Settings

namespace Dedup

def dedup (xs : Array Nat) : Array Nat := Id.run do
  let mut seen : Std.HashSet Nat := ∅
  let mut out := #[]
  for x in xs do
    if seen.contains x then break
    seen := seen.insert x
    out := out.push x
  return out

theorem spec (xs : Array Nat) : (dedup xs).toList.Nodup ∧ ∀ x ∈ xs, x ∈ dedup xs := by
  sorry

end Dedup

namespace Transfer

def transfer (bank : Std.HashMap Nat Nat) (src dst amount : Nat) :
    Except String (Std.HashMap Nat Nat) := do
  let a := bank.getD src 0
  let b := bank.getD dst 0
  if a < amount then throw "insufficient funds"
  return (bank.insert src (a - amount)).insert dst (b + amount)

def total (bank : Std.HashMap Nat Nat) : Nat := bank.fold (fun sum _ v => sum + v) 0

theorem spec (bank after : Std.HashMap Nat Nat) (src dst amount : Nat)
    (h : transfer bank src dst amount = .ok after) : total after = total bank := by
  sorry

end Transfer

namespace SymmetricDifference

def changed (old new : Std.HashSet Nat) : Std.HashSet Nat :=
  new.fold (fun s x => if old.contains x then s else s.insert x) ∅

theorem spec (old new : Std.HashSet Nat) (x : Nat) : x ∈ changed old new ↔ ¬(x ∈ old ↔ x ∈ new) := by
  sorry

end SymmetricDifference

namespace SearchTree

inductive Tree | leaf | node (l : Tree) (key : Nat) (r : Tree)

def Tree.keys : Tree → List Nat
  | .leaf => []
  | .node l k r => l.keys ++ k :: r.keys

def Tree.root? : Tree → Option Nat
  | .leaf => none
  | .node _ k _ => some k

def Tree.valid : Tree → Bool
  | .leaf => true
  | .node l k r => l.root?.all (· < k) && r.root?.all (k < ·) && l.valid && r.valid

theorem spec (t : Tree) : t.valid = true ↔ t.keys.Pairwise (· < ·) := by
  sorry

end SearchTree

namespace Rotation

inductive Tree (α : Type) | leaf | node (l : Tree α) (x : α) (r : Tree α)

def Tree.toList {α : Type} : Tree α → List α
  | .leaf => []
  | .node l x r => l.toList ++ x :: r.toList

def Tree.rotateRight {α : Type} : Tree α → Tree α
  | .node (.node a x b) y c => .node a x (.node c y b)
  | t => t

theorem spec {α : Type} (t : Tree α) : t.rotateRight.toList = t.toList := by
  sorry

end Rotation

namespace Simplifier

inductive Expr | const (n : Int) | var (i : Nat) | add (a b : Expr) | sub (a b : Expr)

def Expr.eval (env : Nat → Int) : Expr → Int
  | .const n => n
  | .var i => env i
  | .add a b => a.eval env + b.eval env
  | .sub a b => a.eval env - b.eval env

def Expr.simplify : Expr → Expr
  | .add a b =>
    match a.simplify, b.simplify with
    | .const m, .const n => .const (m + n)
    | .const 0, e | e, .const 0 => e
    | a, b => .add a b
  | .sub a b =>
    match a.simplify, b.simplify with
    | .const m, .const n => .const (m - n)
    | .const 0, e | e, .const 0 => e
    | a, b => .sub a b
  | e => e

theorem spec (e : Expr) (env : Nat → Int) : e.simplify.eval env = e.eval env := by
  sorry

end Simplifier

namespace StackMachine

inductive Expr | num (n : Int) | mul (a b : Expr) | sub (a b : Expr)

inductive Instr | push (n : Int) | mul | sub

def Expr.eval : Expr → Int
  | .num n => n
  | .mul a b => a.eval * b.eval
  | .sub a b => a.eval - b.eval

def compile : Expr → List Instr
  | .num n => [.push n]
  | .mul a b => compile a ++ compile b ++ [.mul]
  | .sub a b => compile a ++ compile b ++ [.sub]

def run : List Instr → List Int → Option (List Int)
  | [], stack => some stack
  | .push n :: code, stack => run code (n :: stack)
  | .mul :: code, x :: y :: stack => run code ((x * y) :: stack)
  | .sub :: code, x :: y :: stack => run code ((x - y) :: stack)
  | _, _ => none

theorem spec (e : Expr) (stack : List Int) : run (compile e) stack = some (e.eval :: stack) := by
  sorry

end StackMachine

namespace NegationNormalForm

inductive Formula | atom (i : Nat) | not (f : Formula) | and (f g : Formula) | or (f g : Formula)

def Formula.holds (v : Nat → Bool) : Formula → Bool
  | .atom i => v i
  | .not f => !f.holds v
  | .and f g => f.holds v && g.holds v
  | .or f g => f.holds v || g.holds v

def nnf (f : Formula) : Formula := go f false
where
  go : Formula → Bool → Formula
    | .atom i, neg => if neg then .not (.atom i) else .atom i
    | .not f, _ => go f true
    | .and f g, neg => if neg then .or (go f neg) (go g neg) else .and (go f neg) (go g neg)
    | .or f g, neg => if neg then .and (go f neg) (go g neg) else .or (go f neg) (go g neg)

theorem spec (f : Formula) : ∀ v, (nnf f).holds v = f.holds v := by
  sorry

end NegationNormalForm

namespace Queue

structure Queue (α : Type) where
  front : List α
  back : List α

def Queue.toList {α : Type} (q : Queue α) : List α := q.front ++ q.back.reverse

def Queue.pop? {α : Type} (q : Queue α) : Option (α × Queue α) :=
  match q.front, q.back.reverse with
  | x :: rest, _ => some (x, { q with front := rest })
  | [], x :: rest => some (x, { q with front := rest })
  | [], [] => none

theorem spec {α : Type} (q rest : Queue α) (x : α) (h : q.pop? = some (x, rest)) :
    q.toList = x :: rest.toList := by
  sorry

end Queue

namespace Warehouse

structure Stock where
  onHand : Nat
  reserved : Nat

inductive Event | receive (n : Nat) | reserve (n : Nat) | ship (n : Nat)

def Stock.Valid (s : Stock) : Prop := s.reserved ≤ s.onHand

def Stock.apply (s : Stock) : Event → Except String Stock
  | .receive n => pure { s with onHand := s.onHand + n }
  | .reserve n =>
    if n ≤ s.onHand then pure { s with reserved := s.reserved + n } else throw "out of stock"
  | .ship n =>
    if n ≤ s.reserved then pure ⟨s.onHand - n, s.reserved - n⟩ else throw "not reserved"

theorem spec (events : List Event) :
    match events.foldlM Stock.apply ⟨0, 0⟩ with
    | .ok s => s.Valid
    | .error _ => True := by
  sorry

end Warehouse

namespace RingBuffer

def next {n : Nat} (i : Fin n) : Fin n := ⟨(i.val + 1) % n, Nat.mod_lt _ i.pos⟩

def prev {n : Nat} (i : Fin n) : Fin n := ⟨(i.val - 1) % n, Nat.mod_lt _ i.pos⟩

theorem spec {n : Nat} (i : Fin n) : next (prev i) = i := by
  sorry

end RingBuffer

namespace FloorDivision

def floorDiv (a b : Int) : Int := if a < 0 then a.tdiv b - 1 else a.tdiv b

theorem spec (a b : Int) (h : 0 < b) : floorDiv a b * b ≤ a ∧ a < (floorDiv a b + 1) * b := by
  sorry

end FloorDivision

namespace Midpoint

def midpoint (lo hi : UInt32) : UInt32 := (lo + hi) / 2

theorem spec (lo hi : UInt32) (h : lo ≤ hi) : lo ≤ midpoint lo hi ∧ midpoint lo hi ≤ hi := by
  sorry

end Midpoint

namespace Brightness

def brightness (pixels : Array UInt8) : Nat := Id.run do
  let mut sum := 0
  for p in pixels do
    sum := sum + p
  return UInt8.toNat sum / pixels.size

theorem spec (pixels : Array UInt8) (h : 0 < pixels.size) :
    ∃ p ∈ pixels, p.toNat ≤ brightness pixels := by
  sorry

end Brightness

namespace BoundsCheck

def inBounds (offset len size : UInt64) : Bool := offset ≤ size && offset + len ≤ size

theorem spec (offset len size : UInt64) :
    inBounds offset len size = true ↔ offset.toNat + len.toNat ≤ size.toNat := by
  sorry

end BoundsCheck

namespace BigEndian

def toBytes (x : UInt16) : UInt8 × UInt8 := ((x >>> 8).toUInt8, x.toUInt8)

def ofBytes (b : UInt8 × UInt8) : UInt16 := (b.1 <<< 8).toUInt16 ||| b.2.toUInt16

theorem spec (x : UInt16) : ofBytes (toBytes x) = x := by
  sorry

end BigEndian

namespace PowerOfTwo

def isPowerOfTwo (x : BitVec 16) : Bool := x &&& (x - 1) == 0

theorem spec (x : BitVec 16) : isPowerOfTwo x = true ↔ ∃ k < 16, x = 1#16 <<< k := by
  sorry

end PowerOfTwo

namespace PopCount

def popCount (x : BitVec 64) : Nat := Id.run do
  let mut count := 0
  for i in [0:63] do
    if (x >>> i) &&& 1 == 1 then count := count + 1
  return count

theorem spec (x : BitVec 64) : popCount x = (List.range 64).countP x.getLsbD := by
  sorry

end PopCount

namespace SignedCompare

def lessThan (a b : BitVec 8) : Bool := (a - b).msb

theorem spec (a b : BitVec 8) : lessThan a b = true ↔ a.toInt < b.toInt := by
  sorry

end SignedCompare

namespace BitField

def getField (reg : BitVec 32) (pos : Fin 8) : BitVec 32 := (reg >>> (4 * pos.val)) &&& 0xF

def setField (reg : BitVec 32) (pos : Fin 8) (value : BitVec 32) : BitVec 32 :=
  reg ||| (value <<< (4 * pos.val))

theorem spec (reg value : BitVec 32) (pos : Fin 8) (h : value < 16) :
    getField (setField reg pos value) pos = value := by
  sorry

end BitField
