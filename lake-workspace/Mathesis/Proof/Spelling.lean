module
public import Mathesis.Protocol
import Mathesis.Compat

/-! Source text for constants and terms that means the same when read back. -/

open Lean Meta Elab
namespace Mathesis

/-- The full name, which more imports cannot make ambiguous, with `_root_` if it needs it. -/
def spellName (name : Name) : MetaM String :=
  return (← unresolveNameGlobalAvoidingLocals name (fullNames := true)).toString

partial def identifiers (stx : Syntax) : Array Syntax :=
  if stx.isIdent then #[stx] else stx.getArgs.flatMap identifiers

/-- Rewrites the constants in a suggested tactic to their full names. -/
public def qualifyNames (tactic : String) : MetaM String := do
  let .ok (stx, _) ← Compat.parseTactics tactic | return tactic
  let mut result := ""
  let mut copied := 0
  for ident in identifiers stx do
    let some (start, stop) := Compat.span? ident | continue
    if start == stop || (← getLCtx).usesUserName ident.getId.getRoot then continue
    let [(name, [])] ← resolveGlobalName ident.getId | continue
    -- A name after a dot is a field, and the exported names are canonical as they are.
    if (Compat.slice tactic 0 start).endsWith "." || (getAliases (← getEnv) ident.getId false).contains name then continue
    result := result ++ Compat.slice tactic copied start ++ (← spellName name)
    copied := stop
  return result ++ Compat.slice tactic copied tactic.utf8ByteSize

/-- The name and the statement of each theorem that the tactics name. -/
public def lemmasIn (tactics : String) : MetaM (Array (String × String)) := do
  let .ok (stx, _) ← Compat.parseTactics tactics | return #[]
  let mut names := #[]
  for ident in identifiers stx do
    if (← getLCtx).usesUserName ident.getId.getRoot then continue
    for (name, _) in (← resolveGlobalName ident.getId).take 1 do
      if (← isProp (← getConstVal name).type) && !names.contains name then names := names.push name
  names.mapM fun name => do
    let statement ← withLCtx {} {} do ppExpr (← getConstVal name).type
    return ((privateToUserName name).toString, statement.pretty)

def readsBackAs (text : String) (term : Expr) : TermElabM Bool := withoutModifyingState do
  let .ok stx := Parser.runParserCategory (← getEnv) `term text | return false
  try withReducibleAndInstances <| isDefEq (← Term.elabTermAndSynthesize stx none) term
  catch _ => return false

public def spellTerm (term : Expr) : TermElabM (Option String) := do
  let print (flags : List Name) (e : Expr) : MetaM String :=
    withOptions (fun options => (`pp.fullNames :: flags).foldl (·.setBool · true) options) do
      return (← ppExpr e).pretty (width := 100000)
  let plain ← print [] term
  if ← readsBackAs plain term then return plain
  let ascribed := s!"({plain} : {← print [] (← inferType term)})"
  let annotated ← print [`pp.coercions.types, `pp.funBinderTypes, `pp.numericTypes] term
  [ascribed, annotated].findM? (readsBackAs · term)

def explicitFields (constructor : Name) : MetaM Nat := do
  let info ← getConstInfoCtor constructor
  forallTelescope info.type fun xs _ =>
    Array.size <$> (xs.extract info.numParams).filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit

public def describeConstant (name : Name) : MetaM (Option Constant) := do
  let env ← getEnv
  let some info := env.find? name | return none
  let origin := (((env.getModuleIdxFor? name).bind (env.header.modules[·.toNat]?)).map (·.module.toString)).getD ""
  let constant : Constant := { spelling := ← spellName name, kind := "other", origin }
  match info with
  | .inductInfo val =>
    let constructors ← val.ctors.toArray.mapM fun c => return (c.toString, ← explicitFields c)
    return some { constant with kind := "inductive", recursive := val.isRec, constructors }
  | .ctorInfo _ => return some { constant with kind := "constructor" }
  | .defnInfo _ =>
    if (← isProjectionFn name) || (← isInstance name) || (← isMatcher name) then return constant
    return some { constant with kind := "definition", recursive := ← isRecursiveDefinition name }
  | _ => return constant

end Mathesis
