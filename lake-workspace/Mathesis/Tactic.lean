module
public import Lean
public import Mathesis.Compat
import Mathesis.Proof.Branch
import Mathesis.Serve

/-!
What the `mathesis` tactic does. It starts `mathesis-server tactic` and is that process's worker, so search
sees the very goal. The process is kept for the next call. `lean_bridge/host.py` is the other side.
-/

open Lean Elab Tactic
namespace Mathesis

/-- What the server says last. Its lines before that are requests. -/
structure Conclusion where
  proof : Option String
  message : Option String
  lemmas : Array (String × Float)
  deriving FromJson

def sessionHere : TermElabM (IO.Ref Session) := do
  let (env, options) := (← getEnv, ← getOptions)
  let cursor := { parser := {}, state := Command.mkState env }
  let document : Document :=
    { input := Parser.mkInputContext "" "", before := cursor, after := cursor, verdicts := ← IO.mkRef {} }
  IO.mkRef { imported := some { env, options, imports := #[], oleans := {} }, document }

/-- The goal as the worker would offer it at a `sorry`. -/
def offer (session : IO.Ref Session) (goal : MVarId) : TermElabM Branch := do
  let snapshot ← withOptions (Elab.async.set · false) Snapshot.take
  let some root ← withoutSelf none { snapshot, goal } | throwError "the goal has an error in it"
  store session (← root.runIO (mkBranch root.goal))

abbrev Server := IO.Process.Child { stdin := .piped, stdout := .piped, stderr := .piped }

/-- A server that waits for another goal. It ends when Lean does, since its input then closes. -/
initialize idleServer : IO.Ref (Option Server) ← IO.mkRef none

def Server.stop (server : Server) : BaseIO Unit := discard (server.kill *> server.wait).toBaseIO

/-- None if the server has gone. -/
def Server.converse (server : Server) (session : IO.Ref Session) (opening : Json) : CoreM (Option Conclusion) := do
  let send (line : String) : IO Unit := do
    discard <| (server.stdin.putStrLn line *> server.stdin.flush).toBaseIO -- A dead server shows below.
  let talk : CoreM (Option Conclusion) := do
    send opening.compress
    repeat
      let .ok said := Json.parse (← server.stdout.getLine) | break
      Core.checkInterrupted
      if let .ok found := said.getObjVal? "conclusion" >>= fromJson? then return some found
      respond handle session said send
    return none
  Prod.fst <$> tryFinally' talk fun result => do
    let spare ← if result.join.isSome then idleServer.modifyGet (·, some server) else pure (some server)
    if let some spare := spare then spare.stop

def converse (session : IO.Ref Session) (opening : Json) : CoreM Conclusion := do
  if let some server ← idleServer.modifyGet (·, none) then
    if let some conclusion ← server.converse session opening then return conclusion
  let program := (← IO.getEnv "MATHESIS_SERVER").getD "mathesis-server"
  let absent := m!"cannot run `{program}`. Install Mathesis, or set MATHESIS_SERVER to its `mathesis-server`."
  let server : Server ← try
      IO.Process.spawn { cmd := program, args := #["tactic"], stdin := .piped, stdout := .piped, stderr := .piped }
    catch _ => throwError absent
  let some conclusion ← Server.converse server session opening | throwError "{absent}\n{← server.stderr.readToEnd}"
  return conclusion

/-- With no `seconds`, it asks for lemmas in place of a proof. -/
def consult (session : IO.Ref Session) (goal : MVarId) (seconds : Option Nat) (before after := "") :
    TermElabM Conclusion := do
  converse session <| json% {
    branch: $(← offer session goal),
    seconds: $(seconds),
    before: $(before),
    after: $(after),
    githash: $(Lean.githash),
    isModule: $((← getEnv).header.isModule) }

public def selectLemmas : Compat.Selector := Compat.selectorOf fun goal => withoutModifyingState do
  discard <| IO.wait (← getEnv).checked
  let conclusion ← goal.withContext <| Term.TermElabM.run' do consult (← sessionHere) goal none
  if let some message := conclusion.message then throwError message
  return conclusion.lemmas.map fun (name, chance) => (name.toName, chance)

/-- The kernel checks the exact text that will be offered. Gives what the proof rests on. -/
def runProof (auditor : Auditor) (goal : MVarId) (proof : String) : TacticM (Array String) := do
  let (stx, _) ← ofExcept (← Compat.parseTactics proof)
  let here := SourceInfo.fromRef (← getRef)
  focusAndDone <| withoutRecover <| evalTactic (stx.rewriteBottomUp (·.setInfo here))
  auditor.certify (← goal.getType) (.mvar goal)

public def runSearch : Tactic := fun stx => withMainContext do
  let goal ← getMainGoal
  unless ← Meta.isProp (← goal.getType) do throwError "the goal is data, not a proposition"
  -- Search needs the theorems above, and its clock must not run while they are still being proved.
  discard <| IO.wait (← getEnv).checked
  let session ← sessionHere
  let some document := (← session.get).document | return
  let fileMap ← getFileMap
  let (start, stop) := (Compat.span? stx).getD (0, 0)
  let { line, column } := fileMap.toPosition ⟨start⟩
  let before := Compat.slice fileMap.source (Compat.offset (fileMap.lineStart line)) start
  let after := Compat.slice fileMap.source stop (Compat.offset (fileMap.lineStart (line + 1)))
  let conclusion ← consult session goal (some ((stx[1].getOptional?.map (·.toNat)).getD 10)) before after
  let some proof := conclusion.proof | throwError (conclusion.message.getD "")
  let assumptions ← runProof document.auditor goal ("".pushn ' ' column ++ proof)
  unless assumptions.isEmpty do logWarning m!"the proof rests on {", ".intercalate assumptions.toList}"
  -- A proof that starts on the next line leaves no space at the end of this one.
  let start := if proof.startsWith "\n" then start - (before.toList.reverse.takeWhile (· == ' ')).length else start
  Meta.Tactic.TryThis.addSuggestion stx proof (origSpan? := Compat.syntaxAt start stop)

end Mathesis
