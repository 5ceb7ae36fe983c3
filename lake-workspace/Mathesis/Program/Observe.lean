module
public import Mathesis.Protocol
public import Mathesis.Program.Inputs
import Mathesis.Program.Features

/-!
Runs a goal's recursion on small inputs, and gives the value of each feature at each state that it
passes. It is also started from states that it never reaches, to show what an invariant must rule out.
-/

open Lean Meta
namespace Mathesis

def observedInputs := 32
def strayStarts := 6
def longestTrace := 24
def maxFailures := 12

/-- One call of the recursion. -/
structure Visit where
  state : Array Value
  caller : Option Nat
  result : Option Value := none

/-- The first is the call at `start`. There is none if it takes too long. -/
unsafe def visitsFrom (body : Code) (values start : Array Value) : RunM (Array Visit) := do
  let visits ← IO.mkRef (#[] : Array Visit)
  let rec enter (caller : Option Nat) (state : Array Value) : Value := unsafeBaseIO do
    let index ← visits.modifyGet fun others => (others.size, others.push { state, caller })
    let result ← (← IO.mkRef (body ((values ++ state).push (curried start.size (enter index) #[])))).get
    visits.modify (·.modify index ({ · with result }))
    return result
  if (← (← read).run (enter none) start).isSome then visits.get else return #[]

/-- Equal values have one address, once they are shared. -/
unsafe def valueJson (kind : Name) (value : Value) : Json :=
  let address (value : Value) := toJson (ptrAddrUnsafe value).toNat
  match kind with
  | ``Nat => toJson (ofValue value : Nat)
  | ``Int => toJson (ofValue value : Int)
  | ``Bool => toJson (ofValue value : Bool)
  | `Prop => let truth : Truth := ofValue value; if truth == undecided then .null else toJson (decide (truth > undecided))
  | ``List => .arr ((ofValue value : List Value).toArray.map address)
  | ``Array => .arr ((ofValue value : Array Value).map address)
  | _ => address value

def textOf (e : Expr) : MetaM String := withOptions (·.setBool `pp.deepTerms true) do
  return (← ppExpr e).pretty 100000

/-- A state of the same run, with some `free` variables from elsewhere, or further along its list. -/
unsafe def strayState (free : Array (Nat × Expr)) (consumed : Option Nat) (own others : Array Visit) (size : Nat) :
    RunM (Array Value) := do
  let (state, donor, way) := ((← pick own).state, (← pick others).state, ← roll 3)
  if let (some index, true) := (consumed, way == 3 || free.isEmpty) then
    let skipped ← roll 1
    return state.modify index fun rest => toValue ((ofValue rest : List Value).drop (skipped + 1))
  if way == 0 then return free.foldl (init := state) fun state (index, _) => state.set! index (donor.getD index erasedValue)
  let (index, type) ← pick free
  if way == 1 then return state.set! index (donor.getD index erasedValue)
  return state.set! index (← (← evaluate Value (← sample type size)).getDM failure)

/-- Each state with the values of the context before it and of the result after it, and its row without values. -/
unsafe def explore (xs : Array Expr) (recursion : Recursion) (consumed : Option Nat) (isLate : BaseIO Bool) :
    RunM (Array (Array Value × Row)) := do
  let { state, self, .. } := recursion
  let binders ← bindersOf xs
  let scope := (xs ++ state).push self
  let type ← inferType recursion.application
  let stop ← (← state.findM? fun x => return (← inferType x) == type).getDM <|
    if recursion.kind == "call" then mkDefault type else pure recursion.application
  let body ← fuelled scope 0 (← translate scope recursion.body) stop
  let initial ← recursion.initial.mapM (translate xs)
  let guards ← state.filterMapM fun x => do if ← isProof x then some <$> testOf (xs ++ state) (← inferType x) else pure none
  let post ← withLocalDeclD `result (← mkArrow (mkConst ``Unit) type) fun result =>
    testOf (xs.push result) (recursion.around.beta #[.app result (mkConst ``Unit.unit)])
  let types := (← read).types
  let free ← state.zipIdx.filterMapM fun (x, index) => do
    let type := (← inferType x).replaceFVars types (types.map fun _ => mkConst ``Nat)
    let isFixed := consumed == some index || (recursion.returns && index == 0) || type.isConstOf ``PUnit || type.isConstOf ``Unit
    return if type.hasFVar || isFixed || (← isProof x) then none else some (index, type)
  let isNeeded ← IO.mkRef false
  let rowsOf (values : Array Value) (visits : Array Visit) (offset : Nat) (isReached : Bool) := visits.mapM fun visit => do
    let result := visit.result.getD erasedValue
    let truth ← post.run (values.push (toValue fun (_ : Unit) => unsafeBaseIO do isNeeded.set true; return result))
    let row : Row := { caller := visit.caller.map (· + offset), isReached, isGood := truth ≥ undecided }
    return ((values ++ visit.state).push result, row)
  let mut (rows, runs) := (#[], #[])
  for index in List.range (8 * observedInputs) do
    if runs.size == observedInputs || (← isLate) then break
    let some { values, .. } ← draw binders (2 + index % 6) | continue
    let some start ← (← read).run (fun values => toValue (initial.map (· values))) values | continue
    let visits ← visitsFrom body values (ofValue start)
    isNeeded.set false
    let found ← rowsOf values (visits.take longestTrace) rows.size true
    if ← isNeeded.get then (rows, runs) := (rows ++ found, runs.push (values, visits))
  let all := runs.flatMap (·.2.take longestTrace)
  for ((values, own), index) in (runs.flatMap (Array.replicate strayStarts)).zipIdx do
    if ← isLate then break
    let some start ← observing? (strayState free consumed own all (1 + index % 7)) | continue
    if ← guards.allM fun guard => return (← guard.run (values ++ start)) == certain then
      rows := rows ++ (← rowsOf values ((← visitsFrom body values start).take 2) rows.size false)
  return rows

/-- Throws if it runs out of fuel at one of the first `reached` points, or often after them. -/
unsafe def valuesAt (code : Code) (points : Array (Array Value)) (reached : Nat) : RunM (Array (Option Value)) := do
  let mut (values, failures) := (#[], 0)
  for point in points do
    let value ← (← read).run code point
    (values, failures) := (values.push value, failures + value.isNone.toNat)
    guard (failures ≤ if values.size ≤ reached then 0 else maxFailures)
  return values

/-- The list that the recursion takes apart, if there is one. -/
def consumedBy (recursion : Recursion) : MetaM (Option Nat) := do
  if recursion.kind != "call" then return if recursion.kind == "while" then none else some (recursion.state.size - 1)
  recursion.state.findIdxM? fun x => do
    let env ← getEnv
    let isMatched := (recursion.body.find? fun e => isMatcherAppCore env e && e.getAppArgs.contains x).isSome
    return isMatched && (← whnfR (← inferType x)).isAppOf ``List

unsafe def observeIn (xs reverted : Array Expr) (recursion : Recursion) (isLate : BaseIO Bool) : MetaM Observation := do
  let { state, application, .. } := recursion
  for x in state do guard ((← isProof x) || !state.any ((← inferType x).containsFVar ·.fvarId!))
  let consumed ← consumedBy recursion
  let (whole, rest) := ((consumed.map (recursion.initial[·]!)).getD (toExpr ([] : List Nat)), consumed.map (state[·]!))
  let count ← mkAppM ``HSub.hSub #[← mkAppM ``List.length #[whole], ← mkAppM ``List.length #[rest.getD whole]]
  let facts ← (← xs.filterM (isProof ·)).mapM (inferType ·)
  withLocalDeclD (← unusedName `r) (← inferType application) fun result => do
  withLocalDeclD (← unusedName `seen) (← inferType whole) fun seen => withMachine xs (recursion.post.beta #[recursion.subject]) do
    let rows ← explore xs recursion consumed isLate
    guard (rows.any (·.2.isReached))
    let scope := (xs ++ state).push result
    let prefixOf ← translate scope (← mkAppM ``List.take #[count, whole])
    let points ← rows.mapM fun (values, _) => return values.push ((← (← read).run prefixOf values).getD erasedValue)
    let mut columns := #[]
    for term in ← invariantFeatures recursion facts (consumed.map (seen, ·)) result do
      if ← isLate then break
      let type ← whnfR (← inferType term)
      let some code ← observing? <| if type.isProp then (toValue ∘ ·) <$> testOf (scope.push seen) term
        else translate (scope.push seen) term | continue
      let some values ← observing? (valuesAt code points (rows.filter (·.2.isReached)).size) | continue
      let feature : Feature := {
        text := ← textOf (term.replaceFVar result application), type := ← textOf type
        kind := if type.isProp then "Prop" else toString type.getAppFn.constName
        isResult := term.containsFVar result.fvarId!, isState := (state.push seen).any (term.containsFVar ·.fvarId!) }
      columns := columns.push (feature, values)
    let shared := ShareCommon.shareCommon' (columns.map (·.2))
    let nameOf (x : Expr) : MetaM String := toString <$> x.fvarId!.getUserName
    return {
      kind := recursion.kind, returns := recursion.returns, breaks := recursion.breaks
      subject := ← (if recursion.subject.isAppOf ``Id.run then pure "Id.run _" else textOf recursion.subject)
      function := toString recursion.subject.getAppFn.constName
      application := ← textOf application, reverted := ← reverted.mapM (nameOf ·)
      state := ← state.mapM fun x => return { name := ← nameOf x, type := ← textOf (← inferType x), isFact := ← isProof x }
      consumed := ← rest.mapM fun rest => return (← textOf whole, ← nameOf seen, ← nameOf rest)
      claim := ← textOf (← simplified (recursion.post.beta #[if recursion.kind == "for" || recursion.kind == "while" then recursion.exits.back! else application]))
      post := ← withLocalDeclD (← result.fvarId!.getUserName) recursion.post.bindingDomain! fun r =>
        return (← nameOf r, ← textOf (recursion.post.beta #[r]))
      rows := rows.map (·.2)
      features := (columns.zip shared).map fun ((feature, _), values) =>
        { feature with values := values.map fun value => (value.map (valueJson feature.kind.toName)).getD .null } }

/-- The hypotheses about the recursion count as part of the statement, and so do their other variables. -/
public unsafe def observe (goal : MVarId) (isLate : BaseIO Bool) : MetaM (Option Observation) := do
  let locals ← (← getLCtx).getFVars.filterM fun x => return !(← x.fvarId!.getDecl).isImplementationDetail
  let xs ← locals.filterM fun x => return (← x.fvarId!.getValue?).isNone
  let target ← withoutLets (← instantiateMVars (← mkForallFVars (locals.filter (!xs.contains ·)) (← goal.getType)))
  let facts ← (← xs.filterM (isProof ·)).mapM fun h => return (h, ← instantiateMVars (← inferType h))
  withRecursion? (facts.foldl (init := target) fun all (_, fact) => mkAnd all fact) fun subject opening => do
    let about := facts.filter (subject.occurs ·.2)
    let others ← xs.filterM fun x => do
      let isData := !(← isProof x) && !(← isTypeFormer x) && (← isClass? (← inferType x)).isNone
      return isData && !x.occurs subject && about.any (x.occurs ·.2)
    let reverted ← collectForwardDeps (xs.filter fun x => others.contains x || about.any (·.1 == x)) false
    let statement ← instantiateMVars (← mkForallFVars reverted target)
    opening statement (observeIn (xs.filter (!reverted.contains ·)) reverted · isLate)

end Mathesis
