module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Proof.Audit

/-!
Judges a file that plain Lean has compiled against the problem that it claims to solve. None of the
file's code runs here. Its declarations go through the kernel again, on top of the problem's own
imports, and are compared with the problem's as terms, so no notation or option can mislead.
-/

open Lean
namespace Mathesis

def byName (constants : Array ConstantInfo) : Std.HashMap Name ConstantInfo :=
  constants.foldl (init := {}) fun found info => found.insert info.name info

/-- Leaves out what Lean makes for a declaration, such as its `_proof_1`. -/
def isOpen (stated : Std.HashMap Name ConstantInfo) (info : ConstantInfo) : Bool :=
  let name := privateToUserName info.name
  (info.value? (allowOpaque := true)).any (·.hasSorry) &&
    !(name.isInternalDetail && (stated.contains name.getPrefix || stated.contains info.name.getPrefix))

/-- A `def` of a proposition is judged as a theorem is. -/
def asTheorem (problem : Environment) (info : ConstantInfo) : IO ConstantInfo := do
  let (isProof, _) ← (Meta.isProp info.type).run'.toIO { fileName := "<judge>", fileMap := default } { env := problem }
  unless isProof do throw <| .userError s!"the problem's {privateToUserName info.name} is data with a hole in it"
  return .thmInfo { info.toConstantVal with value := default }

/-- Proofs may differ. Everything else is part of what the statement means. -/
def sameMeaning (stated given : ConstantInfo) : Bool :=
  stated.levelParams == given.levelParams && stated.type == given.type &&
  match stated, given with
  | .thmInfo _, _ => true
  | .defnInfo a, .defnInfo b => a.value == b.value
  | .opaqueInfo a, .opaqueInfo b => a.value == b.value
  | .inductInfo a, .inductInfo b => a.ctors == b.ctors && a.numParams == b.numParams
  | .axiomInfo _, .axiomInfo _ | .ctorInfo _, .ctorInfo _ | .recInfo _, .recInfo _ => true
  | _, _ => false

/-- Throws unless `name`, and each of the problem's declarations that it speaks of, is unchanged. -/
partial def requireUnchanged (stated : Std.HashMap Name ConstantInfo) (given : Kernel.Environment)
    (name : Name) : StateRefT NameSet IO Unit := do
  let some info := stated[name]? | return
  if (← get).contains name then return
  modify (·.insert name)
  let shown := privateToUserName name
  let some other := given.find? name | throw <| .userError s!"it does not declare {shown}"
  unless sameMeaning info other do throw <| .userError s!"its {shown} is not the problem's {shown}"
  let mentioned := if info matches .thmInfo _ then info.type.getUsedConstantsAsSet else info.getUsedConstantsAsSet
  for used in mentioned do requireUnchanged stated given used

partial def gatherAxioms (given : Kernel.Environment) (name : Name) :
    StateRefT (NameSet × NameSet) CoreM Unit := do
  if (← get).1.contains name then return
  modify fun (seen, axioms) => (seen.insert name, axioms)
  let add (found : Array Name) := modify fun (seen, axioms) => (seen, found.foldl (·.insert ·) axioms)
  if (← getEnv).contains name then return ← add (← collectAxioms name)
  match given.find? name with
  | none | some (.axiomInfo _) => add #[name]
  | some info => for used in info.getUsedConstantsAsSet do gatherAxioms given used

/-- `problem` is the environment at the end of the problem's text, and `imported` at its start. -/
public def judge (imported problem : Environment) (olean : System.FilePath) : IO Verdict := do
  try
    let stated := byName (Compat.localConstants problem)
    let opened ← (stated.valuesArray.filter (isOpen stated)).mapM (asTheorem problem)
    let goals := opened.map (·.name)
    if goals.isEmpty then throw <| .userError "the problem has no theorem with a hole in it"
    let given ← Compat.replay imported (byName (← Compat.compiledConstants olean))
    (goals.forM (requireUnchanged (stated.insertMany (byName opened)) given)).run' {}
    let (_, _, axioms) ← ((goals.forM (gatherAxioms given)).run ({}, {})).toIO'
      { fileName := "<judge>", fileMap := default, maxHeartbeats := 0 } { env := imported }
    return { assumptions := (axioms.toArray.filter (!allowedAxioms.contains ·)).map axiomName }
  catch error => return { objection := toString error }

end Mathesis
