module
public import Mathesis.Protocol
public import Mathesis.Proof.State
import Mathesis.Compat
import Mathesis.Deadline
import Mathesis.Proof.Audit

/-! Runs a tactic on all of a proof's goals, as a line of a `by` block does. -/

open Lean Meta Elab
namespace Mathesis

public def showGoals (save : ProofState → IO StateId) (state : ProofState) (message : String) : IO Turn := do
  let texts ← state.runIO <| (state.goal :: state.linked).toArray.mapM fun goal => toString <$> Meta.ppGoal goal
  return .goals (← save state) texts message

/-- The goals that are left, what the tactic printed, and whether a finished proof has a `sorry`. -/
def advance (root : MVarId) (state : ProofState) (stx : Syntax) :
    TermElabM (List MVarId × String × Bool × Snapshot) := do
  let goals ← Tactic.run state.goal <| Tactic.withoutRecover do
    Tactic.appendGoals state.linked
    Tactic.evalTactic stx
  let messages := (← Core.getMessageLog).toList.filter (!·.isSilent)
  if let some error := messages.find? (·.severity == .error) then throw <| .error .missing error.data
  let printed := "\n".intercalate (← messages.mapM (·.data.toString))
  let givenUp ← pure goals.isEmpty <&&> return (← instantiateMVars (.mvar root)).hasNonSyntheticSorry
  if goals.isEmpty && !givenUp then
    root.withContext do discard <| checkProof (← root.getType) (.mvar root)
  return (goals, printed, givenUp, ← Snapshot.take)

public def play (save : ProofState → IO StateId) (root : MVarId) (state : ProofState) (tactic : String)
    (millis : Nat) : IO Turn := do
  let (stx, fileMap) ← match ← state.runIO (Compat.parseTactics tactic) with
    | .ok parsed => pure parsed
    | .error message => return .failure message
  let snapshot := (state.snapshot.withText fileMap stx).withHeartbeatLimit 0
  let (result, expired) ← withDeadline millis fun cancel => snapshot.run (advance root state stx) cancel
  match result with
  | .error exception => if expired then return .timeout millis else return .failure (← exception.toMessageData.toString)
  | .ok (goal :: linked, printed, _, snapshot) => showGoals save { snapshot, goal, linked } printed
  | .ok ([], printed, givenUp, snapshot) =>
    let id ← save { snapshot, goal := root }
    return if givenUp then .givenUp id else .finished id printed

end Mathesis
