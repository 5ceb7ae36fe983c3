module
public import Mathesis.Program.Interpreter
import Mathesis.Proof.Own

/-! Random small values of a type, as closed terms that print as a person would write them. -/

open Lean Meta
namespace Mathesis

def maxLiteral := 3000

/-- The numerals, characters and strings in a term and in the user's definitions behind it. -/
public def literalsBehind (e : Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef (#[] : Array Expr)
  let mut (pending, seen) := ([e], ({} : NameSet))
  repeat
    let term :: rest := pending | break
    pending := rest
    term.forEach fun part => do
      let isLiteral := part.isStringLit || part.isCharLit || part.nat?.isSome
      if isLiteral then found.modify fun others => if others.contains part then others else others.push part
    for name in term.getUsedConstants do
      if !seen.contains name && (← isOwnDefinition name) then
        (pending, seen) := ((bodiesOf (← getEnv) name).toList ++ pending, seen.insert name)
  found.get

/-- From 0 to `most`. -/
public def roll (most : Nat) : RunM Nat := do (← read).random.modifyGet (randNat · 0 most)

public def pick {α : Type} (options : Array α) : RunM α := do
  options[← roll (options.size - 1)]?.getDM (throwError "there is nothing to pick")

def number (size : Nat) : RunM Nat := do
  let numerals := ((← read).literals.filterMap (·.nat?)).filter (· ≤ maxLiteral)
  if numerals.isEmpty || size < 3 || (← roll 4) != 0 then roll size
  else return (← pick numerals) + (← roll 2) - 1

/-- Overflow shows at the ends of the range, and in its middle. -/
def word (size bits : Nat) : RunM Nat := do
  let top := 2 ^ bits
  if size < 2 || (← roll 1) == 0 then return (← number size) % top
  let random ← roll (top - 1)
  let written := (← pick (((← read).literals.filterMap (·.nat?)).push 1)) + top - 1 + (← roll 2)
  return (← pick #[top - 1, top - 2, top / 2, top / 2 - 1, 2 ^ (← roll bits), random, random, written]) % top

def character (size : Nat) : RunM Char := do
  let written := (← read).literals.flatMap fun
    | .lit (.strVal text) => text.toList.toArray
    | e => if e.isCharLit then (e.appArg!.rawNatLit?.map Char.ofNat).toArray else #[]
  if !written.isEmpty && (← roll 1) == 0 then pick written
  else pick ("abA0 z9Z,f".toList.take (2 * size + 1)).toArray

def signed (type : Expr) (magnitude : Nat) : RunM Expr := do
  let numeral ← mkNumeral type magnitude
  if magnitude != 0 && (← roll 2) == 0 then mkAppM ``Neg.neg #[numeral] else return numeral

def wordSizes : List (Name × Nat) :=
  [(``UInt8, 8), (``UInt16, 16), (``UInt32, 32), (``UInt64, 64), (``Int8, 7), (``Int16, 15), (``Int32, 31), (``Int64, 63)]

public def madeUpProof (statement : Expr) : Expr := mkApp (mkConst ``lcProof) statement

mutual

/-- Throws if it finds none. -/
public unsafe def sample (type : Expr) (size : Nat) : RunM Expr := withIncRecDepth do
  let type ← whnfCore type
  if type.isForall then return ← sampleFunction type size
  let some head := type.getAppFn.constName? | throwError "{type} has no known values"
  let natural (e : Expr) : RunM Nat := do (← evaluate Nat e).getDM (throwError "a size is too large")
  if let some bits := wordSizes.lookup head then
    let magnitude ← word size bits
    return ← (if bits % 2 == 0 then mkNumeral type magnitude else signed type magnitude)
  match head, type.getAppArgs with
  | ``Nat, _ => mkNatLit <$> number size
  | ``Int, _ => signed type (← number size)
  | `Rat, _ =>
    let numerator ← signed type (← number size)
    if (← roll 2) == 0 then mkAppM ``HDiv.hDiv #[numerator, ← mkNumeral type 2] else return numerator
  | ``Char, _ => toExpr <$> character size
  | ``String, _ =>
    if (← roll 2) == 0 then return toExpr (← pick #["a", "b"]) -- Keys must often be equal.
    return toExpr ((← (List.range (← roll (min size 5))).mapM fun _ => character size).foldl String.push "")
  | ``BitVec, #[width] => mkNumeral type (← word size (← natural width))
  | ``Fin, #[bound] =>
    let bound ← natural bound
    mkNumeral (mkApp type.appFn! (mkNatLit bound)) (← pick #[(← number size) % bound, bound - 1, ← roll (bound - 1)])
  | ``List, #[element] => sampleList element (← roll (min size 6)) size
  | ``Array, #[element] => mkAppM ``List.toArray #[← sampleList element (← roll (min size 6)) size]
  | ``Vector, #[element, length] =>
    let items ← mkAppM ``List.toArray #[← sampleList element (← natural length) size]
    return mkApp4 (.const ``Vector.mk type.getAppFn.constLevels!) element length items
      (madeUpProof (← mkEq (← mkAppM ``Array.size #[items]) length))
  | _, arguments =>
    if head.getRoot == `Std && (← getEnv).contains (head ++ `ofList) then
      let maker ← mkConstWithFreshMVarLevels (head ++ `ofList)
      let (holes, _, made) ← forallMetaTelescope (← inferType maker)
      unless ← isDefEq made type do throwError "{type} is not made from a list"
      return ← instantiateMVars <| mkAppN maker <| ← holes.mapM fun hole => do
        if ← hole.mvarId!.isAssigned then return hole else sample (← instantiateMVars (← inferType hole)) size
    match ← getConstInfo head with
    | .inductInfo info => sampleData type info arguments size
    | _ => sample (← unfoldDefinition type) size

/-- Now and then in order, as many preconditions ask. -/
unsafe def sampleList (element : Expr) (length size : Nat) : RunM Expr := do
  let inner := if element.isConst then size else size / 2 + 1
  let items ← (List.range length).mapM fun _ => sample element inner
  let rank (e : Expr) : Int := e.int?.getD 0
  mkListLit element (if (← roll 3) == 0 then items.mergeSort (rank · ≤ rank ·) else items)

unsafe def sampleData (type : Expr) (info : InductiveVal) (arguments : Array Expr) (size : Nat) : RunM Expr := do
  unless info.numIndices == 0 do throwError "{type} has indices"
  let makers := info.ctors.toArray.map fun name => mkAppN (.const name type.getAppFn.constLevels!) arguments
  let recurs (e : Expr) := (e.find? fun part => info.all.any part.isConstOf).isSome
  let leaves ← makers.filterM fun maker => do
    forallTelescope (← inferType maker) fun fields _ => fields.allM fun x => return !recurs (← inferType x)
  let mut value ← pick (if size == 0 && !leaves.isEmpty then leaves else makers)
  repeat
    let .forallE _ field _ _ ← inferType value | break
    if !(← isProp field) then value := .app value (← sample field (if recurs field then size / 2 else max size 1))
    else if (← evaluate Bool (← mkDecide field)) == some true then value := .app value (madeUpProof field)
    else throwError "a field does not hold"
  return value

unsafe def sampleFunction (type : Expr) (size : Nat) : RunM Expr := forallTelescope type fun xs result => do
  if result.hasFVar then throwError "{type} is dependent"
  let constant ← sample result size
  let mut bodies := #[constant]
  for x in xs do
    let domain ← inferType x
    if let some test ← observing? do mkDecide (← mkEq x (← sample domain 1)) then
      bodies := bodies.push (← mkAppM ``cond #[test, constant, ← sample result size])
    if domain == result then
      bodies := bodies.push x ++ (← observing? (mkAppM ``HAdd.hAdd #[x, ← pick (xs.push constant)])).toArray
  if let (#[a, b], true) := (xs, result.isConstOf ``Bool) then
    bodies := bodies ++ (← observing? do mkDecide (← mkAppM ``LE.le #[a, b])).toArray
  let binders := xs.zip #[`x, `y, `z]
  withLCtx' (binders.foldl (fun context (x, name) => context.setUserName x.fvarId! name) (← getLCtx)) do
    mkLambdaFVars xs (← pick bodies)

end

/-- The value with one part left out or made smaller. A proof in it might not hold of those. -/
public partial def shrunk (value : Expr) : MetaM (Array Expr) := do
  if (value.find? (·.isConstOf ``lcProof)).isSome || (← isType value) then return #[]
  if let some n := value.nat? then
    return ← ([0, 1, n / 2, n - 1].eraseDups.filter (· < n)).toArray.mapM fun less => do mkNumeral (← inferType value) less
  if let .lit (.strVal text) := value then
    return (Array.range text.length).map fun index => toExpr ((text.toList.eraseIdx index).foldl String.push "")
  let (arguments, type) := (value.getAppArgs, ← inferType value)
  let parts ← arguments.filterM fun argument => return (← inferType argument) == type
  let changed ← arguments.zipIdx.flatMapM fun (argument, index) => do
    if (← isClass? (← inferType argument)).isSome then return #[]
    return (← shrunk argument).map fun less => mkAppN value.getAppFn (arguments.set! index less)
  return parts ++ changed

end Mathesis
