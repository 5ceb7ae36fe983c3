module
public import Mathesis.Protocol

/-!
A pattern is a discrimination-tree path cut to fixed positions, so that a whole library can be
matched as one array. It holds a role, the carrier type of the root, and the head symbols of a
binary tree of depth four over each term's last two explicit arguments. Zero matches anything.
-/

open Lean
namespace Mathesis

public inductive Role where
  | conclusion | leftSide | rightSide | hypothesis | subterm | eliminator | forms | element

/-- Caches which arguments of each constant are explicit. -/
public abbrev PatternM := ReaderT Environment <| StateM (NameMap (Array Bool))

def explicitBinders : Expr → List Bool
  | .forallE _ _ body info => info.isExplicit :: explicitBinders body
  | _ => []

public def explicitArguments (head : Name) (e : Expr) : PatternM (Array Expr) := do
  let mask ← match (← get).find? head with
    | some mask => pure mask
    | none =>
      let mask := (((← read).findConstVal? head).map (explicitBinders ·.type)).getD [] |>.toArray
      modify (·.insert head mask)
      pure mask
  return e.getAppArgs.zipIdx.filterMap fun (argument, i) => if mask.getD i true then argument else none

def hashTo (bits : Nat) (value : UInt64) : Nat := value.toNat % (2 ^ bits - 2) + 2

/-- A lemma's variables match anything. A goal's variables match only those. -/
def variableKey (e : Expr) : Nat := if e.isFVar then 1 else 0

/-- Puts the two ways to write an order or a disequality into one form. -/
public def orient (e : Expr) : Expr :=
  match e.getAppFn, e.getAppArgs with
  | .const ``GE.ge us, #[α, inst, a, b] => mkApp4 (.const ``LE.le us) α inst b a
  | .const ``GT.gt us, #[α, inst, a, b] => mkApp4 (.const ``LT.lt us) α inst b a
  | .const ``Ne us, arguments => mkNot (mkAppN (.const ``Eq us) arguments)
  | _, _ => e

partial def fill (e : Expr) (position : Nat) (keys : Array Nat) : PatternM (Array Nat) := do
  if position ≥ keys.size then return keys
  let e := orient e.consumeMData
  if let some n := e.nat? then return keys.set! position (hashTo 16 (hash (toString (n % 1000003))))
  let .const head _ := e.getAppFn
    | return keys.set! position (if e.isBinding && !e.hasFVar then 0 else if e.isBinding then 1 else variableKey e.getAppFn)
  if head == ``OfNat.ofNat then return keys
  let arguments ← explicitArguments head e
  let mut keys := keys.set! position (hashTo 16 head.hash)
  for (argument, i) in (arguments.extract (arguments.size - 2)).zipIdx do
    keys ← fill argument (2 * position + i) keys
  return keys

/-- None if the term has no constant at its head, and so would match everything. -/
public def patternOf (role : Role) (e : Expr) : PatternM (Option Pattern) := do
  let e := orient e.consumeMData
  let .const head _ := e.getAppFn | return none
  let keys ← fill e 1 (Array.replicate 16 0)
  if keys[1]! == 0 then return none
  let carrier := match e.getAppArgs[0]?.map (·.getAppFn) with
    | some (Expr.const type _) => hashTo 16 type.hash
    | other => (other.map variableKey).getD 0
  let hasCarrier := (← explicitArguments head e).size < e.getAppNumArgs
  return some (#[role.ctorIdx] ++ keys.set! 0 (if hasCarrier then carrier else 0))

/-- The terms that a reader sees in `e`, outermost first, each once. -/
public partial def visibleSubterms (e : Expr) : PatternM (Array Expr) := do
  let rec visit (e : Expr) : StateT (Std.HashSet Expr × Array Expr) PatternM Unit := do
    if (← get).1.contains e then return
    modify fun (seen, order) => (seen.insert e, order.push e)
    match e with
    | .forallE _ type body _ | .lam _ type body _ | .letE _ type _ body _ => visit type; visit body
    | .mdata _ inner | .proj _ _ inner => visit inner
    | .app .. =>
      if e.isAppOf ``OfNat.ofNat then return
      let some head := e.getAppFn.constName? | e.getAppArgs.forM visit
      (← explicitArguments head e).forM visit
    | _ => return
  return (← (visit e).run ({}, #[])).2.2

public def headsOf (terms : Array Expr) : Array Name :=
  (Std.HashSet.ofArray (terms.filterMap fun e => (orient e).getAppFn.constName?)).toArray

public def symbolsOf (terms : Array Expr) : Array Nat := (headsOf terms).map (hashTo 22 ·.hash)

def headKey (e : Expr) : UInt64 :=
  let e := orient e.consumeMData
  match e.nat?, e.getAppFn with
  | some n, _ => hash (min n 3)
  | _, .const head _ => head.hash
  | _, _ => if e.isBinding then 11 else if e.isApp then 12 else 13

/-- Each symbol with each that is just below it, and the symbol of `conclusion` by itself. -/
public def pairsOf (conclusion : Expr) (terms : Array Expr) : PatternM (Array Nat) := do
  let mut pairs := #[headKey conclusion]
  for e in terms.map orient do
    let some head := e.getAppFn.constName? | continue
    if head == ``OfNat.ofNat then continue
    for (argument, i) in (← explicitArguments head e).zipIdx do
      pairs := pairs.push (mixHash (mixHash head.hash (hash i)) (headKey argument))
  return (Std.HashSet.ofArray (pairs.map fun key => hashTo 22 (mixHash key 7))).toArray

end Mathesis
