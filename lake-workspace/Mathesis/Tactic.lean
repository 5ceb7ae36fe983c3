module
public import Lean
import Mathesis.Proof.Branch
import Mathesis.Serve

/-!
What the `mathesis` tactic does. It starts `mathesis-server tactic` and is that process's worker, so search
sees the very goal. `lean_bridge/host.py` is the other side.
-/

open Lean Elab Tactic
namespace Mathesis

/-- What the server says last. Its lines before that are requests. -/
structure Conclusion where
  proof : Option String
  message : Option String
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

def converse (session : IO.Ref Session) (opening : Json) : CoreM Conclusion := do
  let program := (← IO.getEnv "MATHESIS_SERVER").getD "mathesis-server"
  let absent := m!"cannot run `{program}`. Install Mathesis, or set MATHESIS_SERVER to its `mathesis-server`."
  let server ← try
      IO.Process.spawn { cmd := program, args := #["tactic"], stdin := .piped, stdout := .piped, stderr := .piped }
    catch _ => throwError absent
  let errors ← IO.asTask (prio := .dedicated) server.stderr.readToEnd
  let send (line : String) : IO Unit := do
    discard <| (server.stdin.putStrLn line *> server.stdin.flush).toBaseIO -- A dead server shows below.
  try
    send opening.compress
    let mut line ← server.stdout.getLine
    while !line.isEmpty do
      Core.checkInterrupted
      if let .ok found := Json.parse line >>= (·.getObjVal? "conclusion") >>= fromJson? then return found
      respond handle session line send
      line ← server.stdout.getLine
    throwError "{absent}\n{errors.get.toOption.getD ""}"
  finally
    discard <| (server.kill *> server.wait).toBaseIO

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
  let conclusion ← converse session <| json% {
    branch: $(← offer session goal),
    seconds: $((stx[1].getOptional?.map (·.toNat)).getD 10),
    before: $(before),
    after: $(Compat.slice fileMap.source stop (Compat.offset (fileMap.lineStart (line + 1)))),
    githash: $(Lean.githash),
    isModule: $((← getEnv).header.isModule) }
  let some proof := conclusion.proof | throwError (conclusion.message.getD "")
  let assumptions ← runProof document.auditor goal ("".pushn ' ' column ++ proof)
  unless assumptions.isEmpty do logWarning m!"the proof rests on {", ".intercalate assumptions.toList}"
  -- A proof that starts on the next line leaves no space at the end of this one.
  let start := if proof.startsWith "\n" then start - (before.toList.reverse.takeWhile (· == ' ')).length else start
  Meta.Tactic.TryThis.addSuggestion stx proof (origSpan? := Compat.syntaxAt start stop)

end Mathesis
