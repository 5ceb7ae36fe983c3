module
public import Lean
import Mathesis.Compat
import Mathesis.Proof.Own
import Mathesis.Proof.Spelling

/-!
Builds a derivation of an inductive predicate as Prolog would: depth first, with the rules in their
order, and with unification to find the states in the middle. Other premises go to tactics.
-/

open Lean Meta Elab
namespace Mathesis

structure Deriving where
  /-- For a premise that is no derivation: each tactic's text and syntax. -/
  closers : Array (String × Syntax)
  isLate : BaseIO Bool
  steps : IO.Ref Nat
  verdicts : IO.Ref (Std.HashMap Expr (Option String))

abbrev DeriveM := ReaderT Deriving TermElabM

/-- How each goal was proved: a function's text, and the goals of its explicit arguments. -/
abbrev Derivation := List (MVarId × String × Array (Option MVarId))

def stepsPerDepth := 400

/-- A closure grows from its start, so that each step knows the state before it. -/
def rulesFor (name : Name) : MetaM (Option (List Name)) := do
  let env ← getEnv
  let some (.inductInfo info) := env.find? name | return none
  if env.contains (name ++ `head) && !info.ctors.contains (name ++ `head) && name.getRoot == `Relation then
    return some (info.ctors.take 1 ++ [name ++ `head])
  return if isOwn env name || [``And, ``Or, ``Exists].contains name then some info.ctors else none

def reducesToFalse (statement : Expr) : MetaM Bool :=
  return (← observing? do whnfD (← mkDecide statement)).any (·.isConstOf ``false)

def closerFor (goal : MVarId) : DeriveM (Option String) := do
  let (statement, verdicts) := (← instantiateMVars (← goal.getType), (← read).verdicts)
  if let some known := (← verdicts.get)[statement]? then return known
  let works (tactic : Syntax) : TermElabM Bool := withoutModifyingState do
    let fresh ← mkFreshExprSyntheticOpaqueMVar statement
    tryCatchRuntimeEx (return (← Tactic.run fresh.mvarId! (Tactic.withoutRecover (Tactic.evalTactic tactic))).isEmpty) fun _ => return false
  let found ← if ← reducesToFalse statement then pure none else (← read).closers.findM? (works ·.2)
  verdicts.modify (·.insert statement (found.map (·.1)))
  return found.map (·.1)

/-- The premises, and the explicit arguments. None stands for one that unification finds. -/
def resolve (goal : MVarId) (rule : Expr) : MetaM (Option (List MVarId × Array (Option MVarId))) := do
  let (holes, binders, conclusion) ← forallMetaTelescope (← inferType rule)
  unless ← isDefEq conclusion (← goal.getType) do return none
  let premises ← holes.filterM fun hole => isProof hole <&&> not <$> hole.mvarId!.isAssigned
  let explicit := (holes.zip binders).filter (·.2.isExplicit)
  return some ((premises.map (·.mvarId!)).toList, explicit.map fun (hole, _) => if premises.contains hole then some hole.mvarId! else none)

/-- Each goal has the depth that is left to it. One with unknowns waits until only such are left. -/
partial def deriveAll (goals : List (MVarId × Nat)) (waiting : List MVarId) (found : Derivation) : DeriveM (Option Derivation) := do
  let (goal, depth) :: rest := goals |
    waiting.foldlM (init := some found) fun found goal => do
      let some found := found | return none
      return (← closerFor goal).map fun closer => (goal, s!"by {closer}", #[]) :: found
  if (← (← read).steps.modifyGet fun left => (left == 0, left - 1)) || (← (← read).isLate) then return none
  let statement ← instantiateMVars (← goal.getType)
  let head := (← whnfR statement).getAppFn.constName?
  let rules ← (← withDefault (whnf statement)).getAppFn.constName?.bindM (rulesFor ·)
  let rules := if statement.isAppOf ``Eq then none else rules
  let hypotheses ← (← getLocalHyps).filterM fun h => return (← whnfR (← inferType h)).getForallBody.getAppFn.constName? == head
  let mut options ← hypotheses.reverse.mapM fun h => return (h, (← h.fvarId!.getUserName).toString)
  if statement.isAppOf ``Eq then options := options.push (← mkConstWithFreshMVarLevels ``rfl, "rfl")
  for rule in rules.getD [] do
    options := options.push (← mkConstWithFreshMVarLevels rule, s!".{rule.componentsRev.headD rule}")
  for (rule, text) in options do
    let saved ← Term.saveState
    if let some (premises, arguments) ← resolve goal rule then
      if premises.isEmpty || depth > 0 then
        let next := deriveAll (premises.map (·, depth - 1) ++ rest) waiting ((goal, text, arguments) :: found)
        if let some whole ← next then return whole
    saved.restore
  if rules.isSome then return none
  if statement.hasExprMVar then return ← deriveAll rest (goal :: waiting) found
  (← closerFor goal).bindM fun closer => deriveAll rest waiting ((goal, s!"by {closer}", #[]) :: found)

partial def Derivation.text (derivation : Derivation) (goal : MVarId) : String :=
  let (function, arguments) := (derivation.lookup goal).getD ("_", #[])
  let parts := arguments.toList.map fun argument => (argument.map derivation.text).getD "_"
  if function == ".intro" then s!"⟨{", ".intercalate parts}⟩"
  else " ".intercalate (function :: parts.map fun part => if part.any (· == ' ') && !part.startsWith "⟨" then s!"({part})" else part)

def deriveWithin (statement : Expr) : DeriveM (Option String) := [3, 6, 12, 100].findSomeM? fun depth => do
  (← read).steps.set stepsPerDepth
  let goal := (← mkFreshExprMVar statement).mvarId!
  let saved ← Term.saveState
  let found ← deriveAll [(goal, depth)] [] []
  saved.restore
  return found.map (·.text goal)

/-- A tactic block. If the last argument is not the one derived, it leaves their equality. -/
public def derive (goal : MVarId) (closers : Array String) (isLate : BaseIO Bool) : TermElabM (Option String) := do
  let closers ← closers.filterMapM fun text => return (← Compat.parseTactics text).toOption.map (text, ·.1)
  let statement ← instantiateMVars (← goal.getType)
  let search : DeriveM (Option String) := do
    if let some term ← deriveWithin statement then return s!"exact {term}"
    let .app relation last := statement | return none
    unless (← whnf (← inferType last)).isForall && !statement.isAppOf ``Exists do return none
    let some term ← deriveWithin (.app relation (← mkFreshExprMVar (← inferType last))) | return none
    return (← spellTerm relation).map fun relation => s!"have run : ({relation}) _ := {term}\nrefine cast (congrArg _ ?_) run"
  search.run { closers, isLate, steps := ← IO.mkRef 0, verdicts := ← IO.mkRef {} }

end Mathesis
