import Lean
import Std.Sync.Channel

/-!
Prints what the compiled modules below the working folder take from Lean without naming it:
instances, and the constructors behind `{ … }`. Each line has a module and a constant.
-/

open Lean

def isUnwritten (env : Environment) (name : Name) : Bool :=
  match env.find? name with
  | some (.ctorInfo info) => isStructure env info.induct && !isClass env info.induct
  | some info =>
    let isInstance := info.type.getForallBody.getAppFn.constName?.any (isClass env)
    isInstance && !info.isTheorem && !env.isProjectionFn name && !name.isInternalDetail
  | none => false

#eval show CoreM Unit from do
  for file in ← System.FilePath.walkDir "." do
    unless file.extension == some "olean" do continue
    let module := ".".intercalate ((file.withExtension "").components.drop 1)
    let code := (← readModuleData file).1.constants.filter (!·.isTheorem)
    for name in Std.HashSet.ofArray (code.flatMap (·.getUsedConstantsAsSet.toArray)) do
      if isUnwritten (← getEnv) name then IO.println s!"{module} {name}"
