module
public import Lean
import Mathesis.Compat

/-! Saved elaborator states. -/

public section
open Lean Elab
namespace Mathesis

/--
Everything that the elaborator knows at one point. Unlike Lean's own saved states it includes the
name generator, so each branch continues with a fork of it.
-/
structure Snapshot where
  coreContext : Core.Context
  coreState : Core.State
  metaContext : Meta.Context
  metaState : Meta.State
  termContext : Term.Context
  termState : Term.State

def Snapshot.take : TermElabM Snapshot :=
  return {
    coreContext := ← readThe Core.Context
    coreState := { ← getThe Core.State with
      messages := {}, infoState := { enabled := false }, traceState := {}, snapshotTasks := #[] }
    metaContext := ← readThe Meta.Context
    metaState := ← getThe Meta.State
    termContext := { ← readThe Term.Context with errToSorry := false, tacSnap? := none }
    termState := ← getThe Term.State }

/-- What can be rebuilt from an info tree. -/
def Snapshot.ofContext (context : ContextInfo) (mctx : MetavarContext) : Snapshot :=
  let { options, currNamespace, openDecls, fileMap, ngen, parentDecl?, .. } := context
  let env := context.env.setExporting false
  let declared := parentDecl?.bind env.findConstVal?
  { coreContext := Compat.coreContext fileMap options currNamespace openDecls
    coreState := { env, ngen, auxDeclNGen := .ofPrefix (parentDecl?.getD `_trace), infoState.enabled := false }
    metaContext := {}
    metaState := { mctx }
    termContext := { declName? := parentDecl?, errToSorry := false }
    termState := { levelNames := (declared.map (·.levelParams)).getD [] } }

def Snapshot.withHeartbeatLimit (s : Snapshot) (limit : Nat) : Snapshot :=
  { s with coreContext := Compat.withHeartbeatLimit limit s.coreContext }

/-- For running `stx`, which was parsed from a text of its own. -/
def Snapshot.withText (s : Snapshot) (fileMap : FileMap) (stx : Syntax) : Snapshot :=
  { s with coreContext := Compat.withText fileMap stx s.coreContext }

/-- Runs `action` with the file's own heartbeat limit, counted from now. -/
def Snapshot.run {α : Type} (s : Snapshot) (action : TermElabM α)
    (cancel : Option IO.CancelToken := none) : BaseIO (Except Exception α) := do
  let context ← Compat.startedNow cancel s.coreContext
  action.run' s.termContext s.termState |>.run' s.metaContext s.metaState
    |>.run' context s.coreState |>.toBaseIO

def Snapshot.runIO {α : Type} (s : Snapshot) (action : TermElabM α) : IO α := do
  match ← s.run action with
  | .ok result => return result
  | .error exception => throw <| .userError (← exception.toMessageData.toString)

structure SharedCaches where
  core : Core.Cache
  terms : Meta.Cache
  names : NameGenerator

/-- See `Mathesis.Proof.Caches`. -/
structure Caches where
  /-- For a hole's goal and all that lie beneath it. -/
  shared : IO.Ref SharedCaches
  env : IO.Ref Environment

/-- A command that has been passed, with all that it takes to elaborate it again. -/
structure Passed where
  input : Parser.InputContext
  before : Command.State
  stx : Syntax
  /-- Where the hole starts, if it is in this command. Nothing from there on may be read. -/
  hole : Option Nat := none

/-- Tactics act on `goal`. The `linked` goals share metavariables with it. -/
structure ProofState where
  snapshot : Snapshot
  goal : MVarId
  linked : List MVarId := []
  /-- The term behind each entity of the graph of `goal`. -/
  terms : Array Expr := #[]
  caches : Option Caches := none
  /-- For a hole's own goal, the commands above it, the nearest first. -/
  above : List Passed := []

def ProofState.runIO {α : Type} (s : ProofState) (action : TermElabM α) : IO α :=
  s.snapshot.runIO (s.goal.withContext action)

end Mathesis
