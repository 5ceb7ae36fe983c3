module
public import Mathesis.Protocol
import Mathesis.Premise.Pattern

/-! A goal as sets of hashes, by which a step's old goal and locals are matched with new ones. -/

open Lean Meta
namespace Mathesis

def featuresOf (e : Expr) : PatternM (Array Nat) := do
  let terms ← visibleSubterms e
  return symbolsOf terms ++ (← pairsOf e terms)

/-- Of `target`, in the current context. -/
public def sketchOf (target : Expr) : MetaM Sketch := do
  let target ← instantiateMVars target
  let mut locals := #[]
  for decl in ← getLCtx do
    unless decl.isImplementationDetail || decl.binderInfo.isInstImplicit do
      locals := locals.push (decl, ← isProp decl.type, ← instantiateMVars decl.type)
  let collect : PatternM Sketch := do
    let inTarget := (← visibleSubterms target).filterMap (·.getAppFn.fvarId?)
    let locals ← locals.mapM fun (decl, isProof, type) =>
      return (decl.userName.toString, isProof, inTarget.idxOf? decl.fvarId, ← featuresOf type)
    return { target := ← featuresOf target, locals }
  return collect.run (← getEnv) |>.run' {}

end Mathesis
