module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Source.Syntax

/-! Source text for constants and terms that means the same when read back. -/

open Lean Meta Elab
namespace Mathesis

/-- The full name, which more imports cannot make ambiguous, with `_root_` if it needs it. -/
public def spellName (name : Name) : MetaM String :=
  return (← unresolveNameGlobalAvoidingLocals name (fullNames := true)).toString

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

end Mathesis
