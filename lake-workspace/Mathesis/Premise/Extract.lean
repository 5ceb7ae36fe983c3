module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Premise.Pattern

/-! The patterns and symbols of lemmas and of goals, which retrieval compares. -/

open Lean Meta
namespace Mathesis

def internalComponents : List String :=
  ["Lean", "Internal", "Tactic", "Meta", "injEq", "inj", "sizeOf_spec", "eq_def", "congr_simp"]

def isOffered (env : Environment) (name : Name) : Bool :=
  let isImported := (env.getModuleIdxFor? name).isSome
  let shown := privateToUserName name
  Compat.isTheorem env name && env.contains name && !(isImported && isPrivateName name)
    && !shown.isInternalDetail && !shown.hasMacroScopes && !Linter.isDeprecated env name
    && !shown.anyS internalComponents.contains

def premiseOf (info : ConstantInfo) : PatternM Premise := do
  let conclusion := info.type.getForallBody.consumeMData
  let mut patterns := #[← patternOf .conclusion conclusion]
  if let some (left, right) := conclusion.iff? <|> conclusion.eq?.map (·.2) then
    patterns := patterns ++ #[← patternOf .leftSide left, ← patternOf .rightSide right]
  let arity := info.type.getNumHeadForalls
  let mut rest := info.type
  let mut hypotheses := 0
  let mut loose := false
  let mut seenExplicit := false
  for i in List.range arity do
    let .forallE _ type body binder := rest.consumeMData | break
    if body.hasLooseBVar 0 then
      loose := loose || (!binder.isInstImplicit && !conclusion.hasLooseBVar (arity - 1 - i))
    else if binder.isExplicit then
      hypotheses := hypotheses + 1
      -- Only then is `lemma h` well formed.
      unless seenExplicit do patterns := patterns.push (← patternOf .hypothesis type)
    seenExplicit := seenExplicit || binder.isExplicit
    rest := body
  return { name := info.name.toString, patterns := patterns.filterMap id, hypotheses, loose,
           symbols := symbolsOf (← visibleSubterms info.type) }

public def premisesAmong (env : Environment) (constants : Array ConstantInfo) : Array Premise :=
  ((constants.filter (isOffered env ·.name)).mapM premiseOf).run env |>.run' {}

/-- The lemmas of an imported module, or with none, those of the open file so far. -/
public def premisesOf (env : Environment) (moduleIndex : Option Nat) : Array Premise :=
  premisesAmong env <| match moduleIndex with
    | some i => (env.header.moduleData[i]?.map ModuleData.constants).getD #[]
    | none => Compat.localConstants env

def maxSubterms := 60

public def goalPatterns (goal : MVarId) : MetaM GoalPatterns := goal.withContext do
  let mut statements : Array (Option Nat × Expr) := #[(none, ← instantiateMVars (← goal.getType))]
  let mut types := #[]
  for (x, i) in (← (← getLCtx).getFVars.filterM fun x => return !(← x.fvarId!.getDecl).isAuxDecl).zipIdx do
    let type ← instantiateMVars (← inferType x)
    if ← isProp type then statements := statements.push (some i, type) else types := types.push type
  let collect : PatternM GoalPatterns := do
    let mut patterns := #[]
    let mut terms ← types.flatMapM visibleSubterms
    for (place, statement) in statements do
      let subterms ← visibleSubterms statement
      terms := terms ++ subterms
      let closed := (subterms.filter fun e => e.isApp && !e.hasLooseBVars && e.nat?.isNone).take maxSubterms
      let whole ← patternOf (if place.isNone then .conclusion else .hypothesis) statement
      for pattern in whole.toArray ++ (← closed.filterMapM (patternOf .subterm)) do
        patterns := patterns.push (place, pattern)
    return { patterns, symbols := symbolsOf terms }
  return collect.run (← getEnv) |>.run' {}

end Mathesis
