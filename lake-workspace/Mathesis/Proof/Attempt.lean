module
public import Mathesis.Protocol
public import Mathesis.Proof.State
public import Mathesis.Proof.Audit
import Mathesis.Compat
import Mathesis.Deadline
import Mathesis.Proof.Branch
import Mathesis.Proof.Caches
import Mathesis.Proof.Spelling

/-! Runs one tactic on a saved state and decides what it really achieved. -/

open Lean Meta Elab
namespace Mathesis

def maxGoals := 24

/-- The terms built so far for `goal`, and the metavariables still open in them. -/
partial def partialProof (goal : MVarId) : StateRefT (Array Expr × Std.HashSet MVarId) MetaM Unit := do
  let term ← instantiateMVars (.mvar goal)
  modify fun (terms, unsolved) => (terms.push term, unsolved)
  for mvar in (term.collectMVars {}).result do
    match ← getDelayedMVarAssignment? mvar with
    | some delayed => partialProof delayed.mvarIdPending
    | none => modify fun (terms, unsolved) => (terms, unsolved.insert mvar)

/-- Tactics report many errors only in the log, and a message would be noise in the user's file. -/
def throwIfLogged (attempt : Attempt) : CoreM Unit := do
  for message in (← Core.getMessageLog).toList do
    let isExpected := if attempt.cite then message.severity != .error else attempt.suggest && message.severity == .information
    unless message.isSilent || isExpected do
      throw <| .error .missing message.data

def collectSuggestions : MetaM (Array String) := do
  let found := (← getInfoTrees).foldl (init := #[]) fun found tree =>
    tree.foldInfo (init := found) fun _ info found => found ++ Compat.suggestionsIn info
  found.mapM qualifyNames

/-- Tactics such as `grind` put their work into new theorems, so those are looked into. -/
partial def constantsIn (before after : Environment) (term : Expr) : Array Name :=
  term.getUsedConstants.flatMap fun name =>
    if before.contains name then #[name]
    else (((after.find? name).bind (·.value? (allowOpaque := true))).map (constantsIn before after)).getD #[]

structure Progress where
  goals : List MVarId
  assumptions : Array String
  suggestions : Array String
  snapshot : Snapshot

def execute (auditor : Auditor) (state : ProofState) (attempt : Attempt) (stx : Syntax) :
    TermElabM Progress := state.goal.withContext do
  let before ← getMCtx
  enableInfoTree attempt.suggest
  let goals ← withSaveInfoContext <| Tactic.run state.goal <| Tactic.withoutRecover do
    Tactic.appendGoals state.linked
    Tactic.evalTactic stx
    Term.synthesizeSyntheticMVarsNoPostponing
  throwIfLogged attempt
  if goals.length > maxGoals then throwError "the tactic leaves more than {maxGoals} goals"
  let (_, terms, unsolved) ← ((state.goal :: state.linked).forM partialProof).run (#[], {})
  if terms.any (·.hasSyntheticSorry) then throwError "the tactic has an error hidden in it"
  let isOurs mvar := (state.goal :: state.linked).contains mvar || (before.findDecl? mvar).isNone
  if unsolved.any fun mvar => isOurs mvar && !goals.contains mvar then
    throwError "the tactic leaves metavariables that are not goals"
  if attempt.certify && !goals.isEmpty then throwError "the proof leaves goals"
  let statement ← instantiateMVars (← state.goal.getType)
  -- A goal may mention an earlier hole. No proof of it avoids that, so search need not look for one.
  let avoidable (found : Array String) := if statement.hasSorry then found.erase (axiomName ``sorryAx) else found
  let assumptions ← if attempt.certify then auditor.certify statement (.mvar state.goal)
    else if attempt.audit then avoidable <$> auditor.assumptions terms else pure #[]
  let suggestions ← if !attempt.cite then collectSuggestions
    else pure ((terms.flatMap (constantsIn state.snapshot.coreState.env (← getEnv))).map toString)
  return { goals, assumptions, suggestions, snapshot := ← Snapshot.take }

/-- Also gives the microseconds that the tactic itself took. `store` saves a state. -/
public def runAttempt (auditor : Auditor) (store : Branch × ProofState → IO Branch)
    (state : ProofState) (attempt : Attempt) : IO (Outcome × Nat) := do
  let (stx, fileMap) ← match ← state.runIO (Compat.parseTactics attempt.tactic) with
    | .ok parsed => pure parsed
    | .error message => return (.parseError message, 0)
  let ownLimit := Compat.heartbeatLimit state.snapshot.coreContext
  let limit := if attempt.heartbeats == 0 then ownLimit else attempt.heartbeats
  let snapshot := (state.snapshot.withText fileMap stx).withHeartbeatLimit limit
  let action := execute auditor state attempt stx
  let started ← IO.monoNanosNow
  let (result, expired) ← withDeadline attempt.millis fun cancel =>
    snapshot.run ((state.caches.map (·.using action)).getD action) cancel
  let micros := ((← IO.monoNanosNow) - started) / 1000
  match result with
  | .ok progress =>
    let branches := mkBranches progress.goals (afterInduction := attempt.tactic.startsWith "induction")
    let after := progress.snapshot.withHeartbeatLimit ownLimit
    let branches ← (← after.runIO branches).mapM fun (branch, child) => store (branch, { child with caches := state.caches })
    return (.success branches progress.assumptions progress.suggestions, micros)
  | .error exception =>
    if expired || (attempt.heartbeats != 0 && exception.isMaxHeartbeat) then
      return (.timeout attempt.millis, micros)
    let message ← if attempt.explain then exception.toMessageData.toString else pure ""
    return (.failure message, micros)

end Mathesis
