module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Proof.Own
import Mathesis.Graph.Level

/-!
A goal as a table of entities, operands first. Equal subterms get one row. A binder is opened
with a variable of its own, so that the terms beneath it have types too.
-/

open Lean Meta
namespace Mathesis

def maxEntities := 20000
def maxDepth := 250
def maxLiteralBits := 10000

structure Table where
  entities : Array Entity := #[]
  terms : Array Expr := #[]
  ids : Std.HashMap Expr EntityId := {}
  -- The rest is kept from goal to goal within a branch.
  mvars : Array MVarId := #[]
  levelMVars : Array LMVarId := #[]
  commutative : Std.HashMap Expr Bool := {}

abbrev EncodeM := StateRefT Table MetaM

def roleOf : BinderInfo → String
  | .default => "e" | .implicit => "i" | .strictImplicit => "s" | .instImplicit => "c"

def push (term : Expr) (entity : Entity) : EncodeM EntityId := do
  let id := (← get).entities.size
  if id ≥ maxEntities then throwError "too-large: more than {maxEntities} entities"
  modify fun t => { t with
    entities := t.entities.push entity, terms := t.terms.push term, ids := t.ids.insert term id }
  return id

def levelsText (levels : List Level) : EncodeM String := do
  if levels.isEmpty then return ""
  let (encoded, levelMVars) := (levels.toArray.mapM encodeLevel).run (← get).levelMVars
  modify ({ · with levelMVars })
  return (Json.arr encoded).compress

partial def eraseAnnotations (e : Expr) : Expr :=
  e.replace fun | .mdata _ inner => some (eraseAnnotations inner) | _ => none

def normalize (e : Expr) : MetaM Expr := eraseAnnotations <$> instantiateMVars e

def symmetric : List Name := [``Eq, ``Ne, ``And, ``Or, ``Iff]

def mayCommute : List Name :=
  [``HAdd.hAdd, ``HMul.hMul, ``Max.max, ``Min.min, ``Union.union, ``Inter.inter, ``Nat.gcd,
    ``Nat.lcm, ``Bool.and, ``Bool.or]

/-- Asks the type, not the notation: `*` commutes on numbers and not on matrices. -/
def commutes (head : Name) (e : Expr) (roles : String) : EncodeM Bool := do
  unless roles.toList.count 'e' == 2 && roles.endsWith "ee" do return false
  if symmetric.contains head then return true
  unless mayCommute.contains head do return false
  let operation := e.appFn!.appFn!
  if let some known := (← get).commutative[operation]? then return known
  let found ← tryCatchRuntimeEx (m := MetaM)
    (withNewMCtxDepth do return (← synthInstance? (← mkAppM ``Std.Commutative #[operation])).isSome)
    fun _ => pure false
  modify fun t => { t with commutative := t.commutative.insert operation found }
  return found

def argumentRoles (head : Expr) (arity : Nat) : MetaM String := do
  let params := (← getFunInfoNArgs head arity).paramInfo
  return String.join <| (List.range arity).map fun i =>
    (params[i]?.map (roleOf ·.binderInfo)).getD "e"

mutual

partial def encode (depth : Nat) (e : Expr) : EncodeM EntityId := do
  if let some id := (← get).ids[e]? then return id
  if depth > maxDepth then throwError "too-deep: nested more than {maxDepth} levels"
  let entity ← describe (depth + 1) e
  if e.isSort then return ← push e entity
  let type ← encode (depth + 1) (← normalize (← inferType e)).headBeta
  push e { entity with type }

partial def declare (depth : Nat) (form : String) (x : Expr) : EncodeM EntityId := do
  let decl ← x.fvarId!.getDecl
  let type ← encode depth (← normalize decl.type)
  push x { form, label := decl.userName.eraseMacroScopes.toString, type, roles := roleOf decl.binderInfo }

partial def describe (depth : Nat) (e : Expr) : EncodeM Entity := do
  let binder (form : String) (x body : Expr) (value : Option Expr := none) := do
    let value ← value.toArray.mapM (encode depth)
    let x' ← declare depth "bound" x
    return { form, operands := #[x'] ++ value ++ #[← encode depth (body.instantiate1 x)] : Entity }
  match e with
  | .sort level =>
    return { form := "sort", label := if level.normalize.isZero then "Prop" else "Sort",
             levels := ← levelsText [level.normalize] }
  | .const name levels => return { form := "constant", label := name.toString, levels := ← levelsText levels }
  | .lit (.strVal text) => return { form := "string", label := text }
  | .lit (.natVal n) =>
    if n.log2 > maxLiteralBits then throwError "too-large: a numeral of more than {maxLiteralBits} bits"
    return { form := "number", label := toString n }
  | .mvar id =>
    modify fun t => if t.mvars.contains id then t else { t with mvars := t.mvars.push id }
    return { form := "metavariable", label := toString ((← get).mvars.idxOf id) }
  | .app .. =>
    let head := e.getAppFn
    let roles ← argumentRoles head e.getAppNumArgs
    let operands ← e.getAppArgs.mapM (encode depth)
    let .const name levels := head
      | return { form := "call", operands := #[← encode depth head] ++ operands, roles := "e" ++ roles }
    return { form := "apply", label := name.toString, operands, roles, levels := ← levelsText levels,
             commutes := ← commutes name e roles }
  | .proj name field inner =>
    return { form := "projection", label := s!"{name}.{field}", operands := #[← encode depth inner] }
  | .forallE name type body info =>
    if body.hasLooseBVars then withLocalDecl name info type (binder "forall" · body)
    else return { form := "arrow", operands := #[← encode depth type, ← encode depth body], roles := roleOf info }
  | .lam name type body info => withLocalDecl name info type (binder "lambda" · body)
  | .letE name type value body _ => withLetDecl name type value (binder "let" · body value)
  | .fvar .. | .bvar .. | .mdata .. => throwError "ill-scoped: a variable outside the goal's context"

end

/-- The logical form that `intro` or `obtain` would find behind the head of `statement`. -/
def unfolded? (statement : Expr) : EncodeM (Option EntityId) := do
  let head := statement.getAppFn.constName?
  if statement.isForall || head.any ((``Not :: ``Exists :: symmetric).contains ·) then return none
  unless ← isProp statement do return none
  let form ← tryCatchRuntimeEx (m := MetaM)
    (withTheReader Core.Context (Compat.withHeartbeatLimit 200000) <| withCurrHeartbeats <| whnfD statement)
    fun _ => pure statement
  let logical := form.isForall || [``And, ``Or, ``Iff, ``Exists, ``Eq].any form.isAppOf
  -- A library's orders unfold to their implementation, which no proof should mention.
  let order := head.any ([``LT.lt, ``GT.gt].contains ·) || (head.any ([``LE.le, ``GE.ge].contains ·) && !form.isForall)
  if !logical || (order && !isOwnInstance (← getEnv) (statement.getArgD 1 statement)) then return none
  encode 0 (← normalize (← Core.betaReduce form))

def encodeGoal (goal : MVarId) : EncodeM Graph := goal.withContext do
  modify ({ · with entities := #[], terms := #[], ids := {} })
  let mut context := #[]
  for decl in ← getLCtx do
    if decl.isAuxDecl then continue
    let value ← decl.value?.mapM fun value => do encode 0 (← normalize value)
    let entity ← declare 0 "variable" decl.toExpr
    context := context.push { entity, value, unfolded := ← unfolded? (← normalize decl.type) }
  let statement ← normalize (← goal.getType)
  let target ← encode 0 statement
  let unfolded ← unfolded? statement
  return { entities := (← get).entities, context, target, unfolded }

/-- A graph for each goal, and the term behind each entity of the first. -/
public def encodeGoals (goals : List MVarId) : MetaM (Array Graph × Array Expr) := do
  let encoded ← (goals.toArray.mapM fun goal => return (← encodeGoal goal, (← get).terms) : EncodeM _).run' {}
  return (encoded.map (·.1), (encoded[0]?.map (·.2)).getD #[])

/-- A goal that states a constant's type, with the leading binders as its context. -/
public def statementGoal (name : Name) : MetaM MVarId := withLCtx {} {} do
  let goal ← mkFreshExprSyntheticOpaqueMVar (← getConstVal name).type
  return (← goal.mvarId!.introNP (getIntrosSize (← goal.mvarId!.getType))).2

end Mathesis
