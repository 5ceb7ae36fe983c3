module
public import Mathesis.Protocol
public import Mathesis.Proof.State
import Mathesis.Graph.Encode

/-! Turns the goals that a tactic leaves into states that search can work on separately. -/

open Lean Meta Elab
namespace Mathesis

/-- Induction on `Nat` does not mark its hypothesis by name, so the caller says if `decl` is it. -/
def baseName (decl : LocalDecl) (endsInduction : Bool) : MetaM String := do
  let written := decl.userName.eraseMacroScopes.toString
  if ← isProp decl.type then
    return if endsInduction || (written.splitOn "ih").length > 1 then "ih" else "h"
  return if written.toList.all Char.isAlphanum && written.front.isAlpha then written else "x"

/-- Does what `rename_i` would do with the returned arguments. -/
public def nameInaccessibles (goal : MVarId) (afterInduction : Bool) : MetaM (Array String) := goal.withContext do
  let mut context ← getLCtx
  let hidden := context.foldl (init := #[]) fun found decl =>
    let shadowed := (context.findFromUserName? decl.userName).any (·.fvarId != decl.fvarId)
    if !decl.isImplementationDetail && (decl.userName.hasMacroScopes || shadowed)
    then found.push decl else found
  let tokens := Parser.getTokenTable (← getEnv)
  let mut names := #[]
  for decl in hidden do
    if (← isClass? decl.type).isSome then
      unless names.isEmpty do names := names.push "_"
      continue
    let base ← baseName decl (afterInduction && hidden.back?.any (·.fvarId == decl.fvarId))
    let mut name := base
    let mut suffix := 0
    while context.usesUserName (.mkSimple name) || (tokens.find? name).isSome do
      suffix := suffix + 1
      name := s!"{base}{suffix}"
    context := context.setUserName decl.fvarId (.mkSimple name)
    names := names.push name
  modifyMCtx (·.modifyExprMVarLCtx goal fun _ => context)
  return names

def areIndependent (goals : List MVarId) : MetaM Bool := do
  if goals.length < 2 then return true
  let mut seen : Std.HashSet MVarId := .ofList goals
  for goal in goals do
    for mvar in ← goal.getMVarDependencies do
      if seen.contains mvar then return false
      seen := seen.insert mvar
  return true

/-- The branch's `state` is filled in when it is stored. -/
public def mkBranch (goal : MVarId) (linked : List MVarId := []) (afterInduction := false) :
    TermElabM (Branch × ProofState) := do
  let renamed ← nameInaccessibles goal afterInduction
  let tag := match (← goal.getTag).eraseMacroScopes with | .str _ last => last | _ => ""
  let (graphs, terms, graphError) ← tryCatchRuntimeEx
    (do let (graphs, terms) ← withCurrHeartbeats (encodeGoals (goal :: linked)); return (graphs, terms, none))
    fun exception => return (#[], #[], some (← exception.toMessageData.toString))
  return ({ state := 0, tag, renamed, graphs, graphError }, { snapshot := ← Snapshot.take, goal, linked, terms })

public def mkBranches (goals : List MVarId) (afterInduction : Bool) :
    TermElabM (Array (Branch × ProofState)) := do
  let first :: rest := goals | return #[]
  if ← areIndependent goals then goals.toArray.mapM (mkBranch · [] afterInduction)
  else return #[← mkBranch first rest afterInduction]

end Mathesis
