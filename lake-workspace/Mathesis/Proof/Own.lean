module
public import Lean
import Mathesis.Compat
import Mathesis.Proof.Spelling

/-! Sees through what the user has defined, and leaves the libraries beneath it alone. -/

open Lean Meta Elab
namespace Mathesis

public def isOwn (env : Environment) (name : Name) : Bool :=
  (Compat.moduleOf? env name).all (![`Init, `Std, `Lean, `Batteries, `Mathlib].contains ·.getRoot)

public def isPlainDefinition (name : Name) : MetaM Bool := do
  return ((← getEnv).find? name).any (·.isDefinition)
    && !((← isProjectionFn name) || (← isInstance name) || (← isMatcher name))

/-- A definition's value, and those of the parts that Lean has split off to compile its recursion. -/
public partial def bodiesOf (env : Environment) (name : Name) : Array Expr :=
  ((env.find? name).bind (·.value?)).toArray.flatMap fun value =>
    let isPart (used : Name) := used.getPrefix == name && [`_f, `_unary, `_mutual].contains (used.replacePrefix name .anonymous)
    #[value] ++ (value.getUsedConstants.filter isPart).flatMap (bodiesOf env)

public def ownDefinitionsIn (term : Expr) : MetaM (Array Name) := do
  let env ← getEnv
  term.getUsedConstants.filterM fun name =>
    pure (isOwn env name && !(privateToUserName name).isInternalDetail && !isAuxRecursor env name)
      <&&> isPlainDefinition name

/-- One that the user has declared or is now writing, or one that a library derives from such. -/
public partial def isOwnInstance (env : Environment) (e : Expr) : Bool :=
  e.getAppFn.constName?.any fun head =>
    let isInstance := isInstanceCore env head
    (isInstance && isOwn env head) || (env.isConstructor head && isClass env head.getPrefix)
      || ((isInstance || env.isProjectionFn head) && e.getAppArgs.any (isOwnInstance env))

/-- With each notation that an instance of the user's defines replaced by its definition. -/
public def exposed (statement : Expr) : MetaM Expr := do
  transform (← instantiateMVars statement) (skipConstInApp := true) (pre := fun e => do
    if e.isAppOfArity ``GE.ge 4 || e.isAppOfArity ``GT.gt 4 then
      if isOwnInstance (← getEnv) (e.getArg! 1) then return .visit (← unfoldDefinition e)
    let some head := e.getAppFn.constName? | return .continue
    let some projection ← getProjectionFnInfo? head | return .continue
    let some source := e.getAppArgs[projection.numParams]? | return .continue
    unless projection.fromClass && isOwnInstance (← getEnv) source do return .continue
    if (← isClass? (← inferType e)).isSome then return .done e
    return ((← unfoldProjInst? e).map (.visit ·.headBeta)).getD .continue)

/-- The statements that `exposed` changes, each with its hypothesis's name, or none for the target. -/
public def exposures (goal : MVarId) : TermElabM (Array (Option String × String)) := do
  let mut statements := #[(none, ← goal.getType)]
  for decl in ← getLCtx do
    if !decl.isImplementationDetail && (← isProp decl.type) then
      statements := statements.push (some decl.userName.toString, decl.type)
  statements.filterMapM fun (place, statement) => do
    let plain ← exposed statement
    if plain == (← instantiateMVars statement) then return none
    if (← ppExpr plain).pretty == (← ppExpr statement).pretty then return none
    return (← spellTerm plain).map (place, ·)

end Mathesis
