module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Premise.Pattern
import Mathesis.Premise.Splitter
import Mathesis.Precedent.Sketch
import Mathesis.Proof.Own

/-! The patterns and symbols of lemmas and of goals, which retrieval compares. -/

open Lean Meta Elab
namespace Mathesis

def internalComponents : List String :=
  ["Lean", "Internal", "Tactic", "Meta", "injEq", "inj", "sizeOf_spec", "eq_def", "congr_simp"]

/-- Theorems, axioms, the rules of inductive predicates, and hand-written eliminators. -/
def isOffered (info : ConstantInfo) : MetaM Bool := do
  let (env, name) := (← getEnv, info.name)
  let shown := privateToUserName name
  if shown.isInternalDetail || shown.hasMacroScopes || shown.anyS internalComponents.contains
    || !env.contains name || ((env.getModuleIdxFor? name).isSome && isPrivateName name)
    || Linter.isDeprecated env name || isAuxRecursor env name then return false
  if Compat.isTheorem env name then return true
  match info with
  | .axiomInfo _ => tryCatchRuntimeEx (withCurrHeartbeats (isProp info.type)) fun _ => return false
  | .ctorInfo rule => return ((env.find? rule.induct).any (·.type.getForallBody.isProp)) && !isStructure env rule.induct
  | .defnInfo _ => return (eliminated? info.type).isSome && (← findDeclarationRanges? name).isSome && !(← isMatcher name)
  | _ => return false

def premiseOf (info : ConstantInfo) (line : Nat) : PatternM Premise := do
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
  if let some type := eliminated? info.type then patterns := patterns.push (← patternOf .eliminator type)
  if let some (type, _) := formed? info.type then patterns := patterns.push (← patternOf .forms type)
  let terms ← visibleSubterms info.type
  return { name := info.name.toString, patterns := patterns.filterMap id, hypotheses, loose, line
           symbols := symbolsOf terms, pairs := ← pairsOf conclusion terms }

public def premisesAmong (constants : Array ConstantInfo) : MetaM (Array Premise) := do
  let offered ← constants.filterM isOffered
  let lines ← offered.mapM fun info => return ((← findDeclarationRanges? info.name).map (·.range.pos.line)).getD 0
  return ((offered.zip lines).mapM premiseOf.uncurry).run (← getEnv) |>.run' {}

/-- The lemmas of an imported module, or with none, those of the open file so far. -/
public def premisesOf (moduleIndex : Option Nat) : MetaM (Array Premise) := do
  withEnv ((← getEnv).setExporting false) do
    let env ← getEnv
    premisesAmong <| match moduleIndex with
      | some i => (env.header.moduleData[i]?.map ModuleData.constants).getD #[]
      | none => Compat.localConstants env

def maxSubterms := 60

public def goalPatterns (goal : MVarId) : TermElabM GoalPatterns := goal.withContext do
  let mut statements : Array (Option Nat × Expr) := #[(none, ← instantiateMVars (← goal.getType))]
  let mut types := #[]
  for (x, i) in (← (← getLCtx).getFVars.filterM fun x => return !(← x.fvarId!.getDecl).isAuxDecl).zipIdx do
    let type ← instantiateMVars (← inferType x)
    if ← isProp type then statements := statements.push (some i, type) else types := types.push (i, type)
  let (sketch, declaration) := (← sketchOf (← goal.getType), privateToUserName ((← Term.getDeclName?).getD .anonymous))
  let collect : PatternM GoalPatterns := do
    let mut patterns := #[]
    let mut terms ← types.flatMapM (visibleSubterms ·.2)
    for (place, statement) in statements do
      let subterms ← visibleSubterms statement
      terms := terms ++ subterms
      let closed := (subterms.filter fun e => e.isApp && !e.hasLooseBVars && e.nat?.isNone).take maxSubterms
      let whole ← patternOf (if place.isNone then .conclusion else .hypothesis) statement
      for pattern in whole.toArray ++ (← closed.filterMapM (patternOf .subterm)) do
        patterns := patterns.push (place, pattern)
    for (place, type) in types do
      if let some pattern ← patternOf .element type then patterns := patterns.push (place, pattern)
    -- A proof about a program is mostly about what that calls.
    let env ← read
    let bodies := ((headsOf terms).filter (isOwn env)).flatMap (bodiesOf env)
    let called ← bodies.flatMapM visibleSubterms
    return { patterns, sketch, symbols := symbolsOf terms, pairs := ← pairsOf statements[0]!.2.getForallBody terms
             constants := (headsOf (terms ++ called)).map (toString ∘ privateToUserName), declaration := declaration.toString }
  return collect.run (← getEnv) |>.run' {}

end Mathesis
