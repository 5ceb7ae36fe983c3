module
public import Lean
import Mathesis.Compat

/-! What a proof term rests on, and whether the kernel accepts it. -/

open Lean Meta
namespace Mathesis

public def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

public def axiomName (name : Name) : String :=
  if name == ``sorryAx then "sorry" else (privateToUserName name).toString

public structure Auditor where
  /-- The environment before the current command. Verdicts on its constants are final. -/
  settled : Environment
  verdicts : IO.Ref (NameMap NameSet)

def checkName : Name := `_mathesis_check

/-- The file may have added the constant with the kernel switched off. -/
def kernelAccepts (info : ConstantInfo) : CoreM Bool := do
  let declaration? : Option Declaration := match info with
    | .thmInfo val => some <| .thmDecl { val with name := checkName }
    | .defnInfo val => some <| .defnDecl { val with name := checkName }
    | .opaqueInfo val => some <| .opaqueDecl { val with name := checkName }
    | _ => none
  return (← declaration?.bindM Compat.kernelObjection?).isNone

/-- The axioms beyond the allow-list, and the declarations with a `sorry`, behind `name`. -/
partial def blame (auditor : Auditor) (recheck : Bool) (name : Name) :
    StateRefT (NameMap NameSet) CoreM NameSet := do
  if let some known := (← get).find? name <|> (← auditor.verdicts.get).find? name then return known
  let env := (← getEnv).setExporting false
  let isSettled := auditor.settled.contains name
  modify (·.insert name {}) -- A type and its constructors mention each other.
  let mut found : NameSet := {}
  if (env.getModuleIdxFor? name).isSome then
    for used in ← Compat.axiomsBehind name do
      unless allowedAxioms.contains used do found := found.insert (if used == ``sorryAx then name else used)
  else if let some info := env.find? name then
    if info matches .axiomInfo _ then found := found.insert name
    else if recheck || isSettled then
      unless ← kernelAccepts info do found := found.insert name
    for used in info.getUsedConstantsAsSet do
      if used == ``sorryAx then found := found.insert name
      else found := found ++ (← blame auditor recheck used)
  else found := found.insert name
  modify (·.insert name found)
  if isSettled then auditor.verdicts.modify (·.insert name found)
  return found

public def Auditor.assumptions (auditor : Auditor) (terms : Array Expr) (recheck := false) :
    CoreM (Array String) := do
  let blamed ← ((terms.flatMap (·.getUsedConstants)).mapM (blame auditor recheck)).run' {}
  return (blamed.foldl (· ++ ·) {} : NameSet).toArray.map axiomName

/-- Throws unless the kernel accepts `proof` of `statement`. Gives both, closed over the context. -/
public def checkProof (statement proof : Expr) : MetaM (Array Expr) := do
  let statement ← instantiateMVars statement
  let proof ← instantiateMVars proof
  if proof.hasSyntheticSorry then throwError "the proof has an error hidden in it"
  let mut allowed ← getMVars statement
  for decl in ← getLCtx do
    if decl.isAuxDecl && proof.containsFVar decl.fvarId then throwError "the proof uses itself"
    allowed := allowed ++ (← getMVars decl.type)
  unless (← getMVars proof).all allowed.contains do throwError "the proof has metavariables"
  let closed ← Closure.mkValueTypeClosure statement proof (zetaDelta := true)
  let declaration := Declaration.thmDecl
    { name := checkName, levelParams := closed.levelParams.toList, type := closed.type, value := closed.value }
  if let some objection ← Compat.kernelObjection? declaration then throwError objection
  return #[closed.type, closed.value]

public def Auditor.certify (auditor : Auditor) (statement proof : Expr) : MetaM (Array String) := do
  auditor.assumptions (← checkProof statement proof) (recheck := true)

end Mathesis
