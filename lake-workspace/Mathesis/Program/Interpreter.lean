module
public import Mathesis.Program.Native
import Mathesis.Proof.Own

/-!
Runs terms without compiling them. A term is translated to a closure once, and then run on many
inputs. The libraries run as native code. The user's definitions run from their equations, on fuel,
so one that loops for ever is cut off. What it computes is only ever a hint.
-/

open Lean Meta
namespace Mathesis

/-- It is given the values of the variables in scope. -/
public abbrev Code := Array Value → Value

public structure Machine where
  fuel : IO.Ref Nat
  closed : IO.Ref (Std.HashMap Expr Code)
  procedures : IO.Ref (NameMap (IO.Ref Code))
  /-- Set when a part of a statement cannot be evaluated. -/
  isPuzzled : IO.Ref Bool
  random : IO.Ref StdGen
  /-- The statement's literals, near which its truth is likely to change. -/
  literals : Array Expr
  /-- The variables for which `Nat` stands in. -/
  types : Array Expr

public abbrev RunM := ReaderT Machine MetaM

public instance : MonadBacktrack Meta.SavedState RunM where
  saveState := Meta.saveState
  restoreState state := state.restore

def fullTank := 2000
def maxBits := 2048

public def Machine.new (literals types : Array Expr) : BaseIO Machine :=
  return { fuel := ← IO.mkRef fullTank, closed := ← IO.mkRef {}, procedures := ← IO.mkRef {}
           isPuzzled := ← IO.mkRef false, random := ← IO.mkRef (mkStdGen 1), literals, types }

/-- Native code cannot be left early, so a run without fuel goes on with made-up values. -/
@[noinline] public unsafe def Machine.burning (machine : Machine) (go stop : Unit → Value) : Value :=
  unsafeBaseIO do
    if ← machine.fuel.modifyGet fun left => (left != 0, left - 1) then return go () else return stop ()

@[noinline] unsafe def Machine.stall (machine : Machine) (value : Value) : Value :=
  unsafeBaseIO do machine.fuel.set 0; return value

/-- None if it ran out of fuel. -/
@[noinline] public unsafe def Machine.run (machine : Machine) (code : Code) (values : Array Value) : BaseIO (Option Value) := do
  machine.fuel.set fullTank
  let result ← IO.mkRef (code values)
  if (← machine.fuel.get) == 0 then return none else some <$> result.get

/-- The operations whose results can fill the memory in a few steps, and the commonest cause of a slow panic. -/
unsafe def bounded (machine : Machine) : Name → Option Value
  | ``Nat.mul => guarded fun (a b : Nat) => (a.log2 + b.log2, fun _ => toValue (a * b))
  | ``Int.mul => guarded fun (a b : Int) => (a.natAbs.log2 + b.natAbs.log2, fun _ => toValue (a * b))
  | ``Nat.pow => guarded fun (a b : Nat) => ((a.log2 + 1) * b, fun _ => toValue (a ^ b))
  | ``Int.pow => guarded fun (a : Int) (b : Nat) => ((a.natAbs.log2 + 1) * b, fun _ => toValue (a ^ b))
  | ``Nat.shiftLeft => guarded fun (a b : Nat) => (b, fun _ => toValue (a <<< b))
  | `Array.get!Internal => toValue fun (_ default : Value) (xs : Array Value) (i : Nat) => xs.getD i default
  | _ => none
where guarded {α β : Type} (operation : α → β → Nat × (Unit → Value)) : Option Value :=
  toValue fun a b =>
    let (bits, result) := operation a b
    if bits > maxBits then machine.stall (toValue a) else result ()

/-- A function of `count` more variables. -/
public unsafe def curried : Nat → Code → Code
  | 0, body => body
  | count + 1, body => fun values => toValue fun x => curried count body (values.push x)

public unsafe def appliedCode (function : Code) (arguments : Array Code) : Code := fun values =>
  arguments.foldl (init := function values) fun f argument => applyValue f (argument values)

/-- `fun xs => body`, with the recursive calls as they were written. -/
public def definingTerm (name : Name) : MetaM Expr := withLCtx {} {} do
  unless ← isRecursiveDefinition name do return (← getConstInfoDefn name).value
  let some equation ← getUnfoldEqnFor? name | throwError "{name} has no equation"
  forallTelescope (← getConstVal equation).type fun xs equality => mkLambdaFVars xs equality.appArg!

public def isOwnDefinition (name : Name) : MetaM Bool :=
  return isOwn (← getEnv) name && !isAuxRecursor (← getEnv) name && (← isPlainDefinition name)

/-- `define` is called once for each name, and may come back to it. -/
public unsafe def procedure (name : Name) (define : RunM Code) : RunM Code := do
  let procedures := (← read).procedures
  let slot ← ((← procedures.get).find? name).getDM do
    let slot ← IO.mkRef fun _ => erasedValue
    let known ← procedures.modifyGet fun known => (known, known.insert name slot)
    try slot.set (← withLCtx {} {} define)
    catch exception => procedures.set known; (← read).closed.set {}; throw exception
    return slot
  return fun values => unsafeBaseIO (return (← slot.get) (values.shrink 0))

/-- With its body written out, as `do` writes it. -/
public def isLoop (e : Expr) : Bool :=
  e.isApp && ((e.isAppOf ``ForIn.forIn && e.appArg!.getNumHeadLambdas == 2) || (e.isAppOf ``ForIn'.forIn' && e.appArg!.getNumHeadLambdas == 3))

/-- The test and the two branches of a term that evaluates only one of them. -/
def branchesOf? (e : Expr) : Option (Expr × Expr × Expr) :=
  let proof := mkConst ``True.intro
  match e.getAppFn.constName?, e.getAppArgs with
  | ``ite, #[_, _, test, yes, no] | ``cond, #[_, test, yes, no] => some (test, yes, no)
  | ``dite, #[_, _, test, yes, no] => some (test, .app yes proof, .app no proof)
  | ``and, #[a, b] | ``instDecidableAnd, #[_, _, a, b] => some (a, b, toExpr false)
  | ``or, #[a, b] | ``instDecidableOr, #[_, _, a, b] => some (a, toExpr true, b)
  | _, _ => none

mutual

/-- Throws if the term has a part that cannot be run. -/
public unsafe def translate (scope : Array Expr) (e : Expr) : RunM Code := do
  if e.hasFVar then return ← translateOpen scope e
  let closed := (← read).closed
  if let some known := (← closed.get)[e]? then return known
  let code ← translateOpen #[] e
  let value := Thunk.mk fun _ => code #[]
  closed.modify (·.insert e fun _ => value.get)
  return fun _ => value.get

unsafe def translateOpen (scope : Array Expr) (e : Expr) : RunM Code := withIncRecDepth do
  if let some index := scope.idxOf? e then return fun values => values.getD index erasedValue
  if ← isProof e <||> isTypeFormer e then return fun _ => erasedValue
  match e with
  | .lit (.natVal n) => return fun _ => toValue n
  | .lit (.strVal text) => return fun _ => toValue text
  | .mdata _ inner => translate scope inner
  | .fvar id => translate scope (← (← id.getValue?).getDM (throwError "a variable has no value"))
  | .lam name type body info => withLocalDecl name info type fun x => do
    return curried 1 (← translate (scope.push x) (body.instantiate1 x))
  | .letE name type value body _ => withLetDecl name type value fun x => do
    let (value, body) := (← translate scope value, ← translate (scope.push x) (body.instantiate1 x))
    return fun values => body (values.push (value values))
  | .proj type index whole =>
    let some field := (getStructureFields (← getEnv) type)[index]? | throwError "{type} has no such field"
    translate scope (← mkProjection whole field)
  | .app .. | .const .. => translateCall scope e
  | _ => throwError "a term cannot be run"

unsafe def translateCall (scope : Array Expr) (e : Expr) : RunM Code := do
  if let some (test, yes, no) := branchesOf? e then
    let (test, yes, no) := (← translate scope test, ← translate scope yes, ← translate scope no)
    return fun values => if (ofValue (test values) : Bool) then yes values else no values
  let arguments := e.getAppArgs
  let codes ← arguments.mapIdxM fun index argument =>
    if isLoop e && index + 1 == arguments.size then loopBody scope arguments[0]! argument else translate scope argument
  let .const name _ := e.getAppFn | return appliedCode (← translate scope e.getAppFn) codes
  if let some { fromClass := true, numParams, .. } ← getProjectionFnInfo? name then
    if let some method ← unfoldProjInst? (mkAppN e.getAppFn (arguments.take (numParams + 1))) then
      return appliedCode (← translate scope method) (codes.extract (numParams + 1))
  return appliedCode (← translateConstant name) codes

/-- It ends its loop when the fuel runs out. -/
unsafe def loopBody (scope : Array Expr) (monad body : Expr) : RunM Code := lambdaTelescope body fun xs step => do
  let stop ← mkAppOptM ``Pure.pure #[monad, none, none, ← mkAppM ``ForInStep.done #[xs.back!]]
  fuelled (scope ++ xs) xs.size (← translate (scope ++ xs) step) stop

public unsafe def fuelled (scope : Array Expr) (count : Nat) (go : Code) (stop : Expr) : RunM Code := do
  let (machine, stop) := (← read, ← translate scope stop)
  return curried count fun values => machine.burning (fun _ => go values) (fun _ => stop values)

public unsafe def translateConstant (name : Name) : RunM Code := do
  let env ← getEnv
  if name == ``sorryAx || (isOwn env name && (← getConstInfo name) matches .opaqueInfo _) then throwError "{name} cannot be run"
  unless ← isOwnDefinition name do
    let value ← (bounded (← read) name).getDM (nativeValue name)
    return fun _ => value
  procedure name do lambdaTelescope (← definingTerm name) fun xs body => do
    -- A case without fields would be run whether it is taken or not, and it may be unreachable.
    if body.getUsedConstants.any (isCasesOnRecursor env) then throwError "{name} was written with tactics"
    let code ← translate xs body
    unless ← isRecursiveDefinition name do return curried xs.size code
    let some stop ← observing? (mkDefault (← inferType body)) | return curried xs.size code
    fuelled xs xs.size code stop

end

/-- The value of a closed term, unless it runs out of fuel. -/
public unsafe def evaluate (α : Type) (e : Expr) : RunM (Option α) := do
  return (← (← read).run (← translate #[] e) #[]).map ofValue

end Mathesis
