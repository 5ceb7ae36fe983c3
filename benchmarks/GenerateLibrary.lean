import Lean

/-! Writes the modules `Generated0`, `Generated1`, …, which restate core Lean's theorems in turn. -/

open Lean

def main (arguments : List String) : IO Unit := do
  let [directory, modules, perModule] := arguments | throw <| .userError "DIR MODULES THEOREMS"
  initSearchPath (← findSysroot)
  let env ← importModules #[{ module := `Init }] {}
  let originals := env.header.moduleData.flatMap (·.constants) |>.filter fun info =>
    info.isTheorem && !info.name.isInternalDetail && info.name.getRoot != `Lean
  for m in [0:modules.toNat!] do
    let module := Name.mkSimple s!"Generated{m}"
    let constants := (Array.range perModule.toNat!).map fun i =>
      let info := originals[(m * perModule.toNat! + i) % originals.size]!
      let value := mkConst info.name (info.levelParams.map .param)
      ConstantInfo.thmInfo { info.toConstantVal with name := module.str s!"lemma{i}", value }
    saveModuleData s!"{directory}/{module}.olean" module
      { (default : ModuleData) with
        imports := #[{ module := `Init }], constants, constNames := constants.map (·.name) }
