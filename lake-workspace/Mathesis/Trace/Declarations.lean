module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Graph.Encode
import Mathesis.Source.Document
import Mathesis.Source.Syntax
import Mathesis.Trace.Goals
import Mathesis.Trace.TermProof

/-! The row of each declaration that a command adds. -/

open Lean Meta Elab
namespace Mathesis

def kindOf (info : ConstantInfo) : MetaM String := do
  if ← isInstance info.name then return "instance"
  if Compat.isTheorem (← getEnv) info.name then return "theorem"
  return match info with
    | .axiomInfo _ => "axiom"
    | .inductInfo _ => "inductive"
    | .ctorInfo _ => "constructor"
    | .opaqueInfo _ => "opaque"
    | _ => "definition"

def isDetail (name : Name) : Bool := (privateToUserName name).isInternalDetail

/-- Looks through what Lean has split off from a declaration, such as matchers and `_proof_1`. -/
partial def collectDependencies (env : Environment) (info : ConstantInfo) : StateM NameSet Unit := do
  for used in info.getUsedConstantsAsSet do
    if (← get).contains used then continue
    modify (·.insert used)
    if isDetail used then
      let owner := used.getPrefix
      if owner != info.name && Compat.isTheorem env owner && (used.getString!.startsWith "_simp") then
        modify (·.insert owner)
      else if (env.getModuleIdxFor? used).isNone then (env.find? used).forM (collectDependencies env)

/-- None for what has no place in the source. `written` has the command's declarations by name. -/
public def traceDeclaration (fileMap : FileMap) (written : Array (Name × Syntax))
    (info : ConstantInfo) : MetaM (Option TracedDeclaration) := withCurrHeartbeats do
  if isDetail info.name then return none
  let some { range, .. } ← findDeclarationRangesCore? info.name | return none
  let env ← getEnv
  let used := ((collectDependencies env info).run {}).2.toArray.filter fun name => !isDetail name && name != info.name
  let span := (Compat.offset (fileMap.ofPosition range.pos), Compat.offset (fileMap.ofPosition range.endPos))
  let source := written.find? fun (name, node) => name == privateToUserName info.name
    || (name.isAnonymous && declares ``Parser.Command.instance node && Compat.span? node == some span)
  return some {
    name := displayName info.name, kind := ← kindOf info, isPrivate := isPrivateName info.name
    span, statement := toString (← PrettyPrinter.ppSignature info.name).fmt
    docstring := ← findDocString? env info.name
    graph := (← graphOf? (statementGoal info.name)).map (·.1)
    dependencies := (used.map displayName).qsort
    isWritten := source.isSome, script := (source.map (scriptOf ·.2)).getD #[] }

end Mathesis
