module
public import Mathesis.Source.Document
import Mathesis.Premise.Citations
import Mathesis.Premise.Extract
import Mathesis.Proof.Branch
import Mathesis.Source.Syntax
import Mathesis.Trace.Declarations
import Mathesis.Trace.Goals
import Mathesis.Trace.Pieces
import Mathesis.Trace.TermProof

/-! Traces a file's next command, and saves a state before each step so that labels can be replayed. -/

open Lean Meta Elab
namespace Mathesis

/--
The environment at the start of each tactic sequence. The one in the info trees already has the
theorem being proved, which a replayed `simp` could use.
-/
initialize environments : IO.Ref (Std.HashMap Nat Environment) ← IO.mkRef {}

def noteEnvironment : Tactic.Tactic := fun stx => do
  if let some (start, _) := writtenSpan? stx then
    let env ← getEnv
    environments.modify (·.insert start env)
  throwUnsupportedSyntax

def observed (state : Command.State) : Command.State :=
  let kind := ``Parser.Tactic.tacticSeq
  if (Tactic.tacticElabAttribute.getEntries state.env kind).any (·.declName == kind) then state
  else { state with env := Compat.withElaborator Tactic.tacticElabAttribute kind noteEnvironment state.env }

structure Tracer where
  save : ProofState → IO StateId
  reader : Reader
  table : IO.Ref GoalTable
  steps : IO.Ref (Array TracedStep)

partial def recordStep (tracer : Tracer) (parent : Option Nat) : Step → IO Unit
  | .mk stx context sequence before after subgoals nested => do
    let (some declaration, some span, goal :: _) := (context.parentDecl?, Compat.span? stx, before.ids) | return
    let indices ← indicesOf tracer.table context before
    let terms := (← tracer.table.get).terms[indices[0]!]!
    let env := (sequence.bind (← environments.get).get?).getD context.env
    let named ← (Snapshot.ofContext context before.mctx).runIO do
      discard <| nameInaccessibles goal (afterInduction := false)
      getMCtx
    let fresh := Snapshot.ofContext context named
    let snapshot := { fresh with
      coreState.env := env, metaState := Compat.withInstancesOf (← tracer.table.get).cache fresh.metaState }
    let entityOf term := terms.idxOf? (instantiateMVarsCore after.mctx term).1.consumeMData
    let isTactic := (kindsOf context.env `tactic).contains stx.getKind && sequence.isSome
    let step : TracedStep := {
      span, parent, kind := if isTactic then stx.getKind.toString else "term"
      declaration := displayName declaration
      state := ← tracer.save { snapshot, goal, terms }
      before := indices, after := ← indicesOf tracer.table context after
      subgoals := ← subgoals.flatMapM (indicesOf tracer.table context)
      pieces := { tracer.reader with entityOf }.pieces stx }
    let index ← tracer.steps.modifyGet fun steps => (steps.size, steps.push step)
    nested.forM (recordStep tracer index)

def mentionsIn (env : Environment) (meanings : Meanings) : Array Mention :=
  let found := meanings.names.valuesArray.filterMap fun (span, meaning) => meaning.constName?.map fun name =>
    { span, name := displayName name, origin := ((Compat.moduleOf? env name).getD env.mainModule).toString : Mention }
  found.qsort (·.span.1 < ·.span.1)

def traceDeclarations (input : Parser.InputContext) (stx : Syntax) (before after : Command.State)
    (added : Array ConstantInfo) : IO (Array TracedDeclaration) := do
  if added.isEmpty then return #[]
  let context : ContextInfo := { env := after.env, fileMap := input.fileMap, options := after.scopes.head!.opts, ngen := after.ngen }
  let written := (declarationsIn stx).map fun node => (declaredName node before, node)
  let rows ← (Snapshot.ofContext context {}).runIO <| added.filterMapM (traceDeclaration input.fileMap written ·)
  return rows.qsort fun a b => a.span.1 < b.span.1 || (a.span.1 == b.span.1 && a.name < b.name)

public def Document.trace (document : Document) (save : ProofState → IO StateId) (millis : Nat) :
    IO (Document × CommandTrace) := do
  Compat.dropLinters
  environments.set {}
  let input := document.input
  let before := observed document.after.state
  let (stx, parser, parseLog) := Compat.parseCommand input before document.after.parser
  let (state, stopped) ← elabWithin input before stx millis
  let diagnostics := stopped ++ (← diagnosticsOf input (parseLog ++ state.messages) .error)
  let document := { document with before := document.after, after := { parser, state := withoutLogs state } }
  unless diagnostics.isEmpty do return (document, { last := endsFile stx, diagnostics })

  let trees := state.infoState.substituteLazy.get.trees.toArray
  let steps ← stepsIn { written := writtenTactics state.env stx } trees stx
  let meanings := if steps.isEmpty then {} else meaningsIn trees
  let reader : Reader :=
    { source := input.fileMap.source, termKinds := kindsOf state.env `term, meanings, entityOf := fun _ => none }
  let tracer : Tracer := { save, reader, table := ← IO.mkRef {}, steps := ← IO.mkRef #[] }
  steps.forM (recordStep tracer none)

  let known := before.env.setExporting false
  let added := (Compat.localConstants state.env).filter (!known.contains ·.name)
  let after := Snapshot.ofContext { env := state.env, fileMap := input.fileMap, ngen := state.ngen } {}
  return (document, {
    last := endsFile stx, diagnostics, goals := (← tracer.table.get).goals, steps := ← tracer.steps.get
    mentions := mentionsIn state.env meanings
    declarations := ← traceDeclarations input stx before state added
    premises := ← after.runIO (premisesAmong added)
    citing := ← after.runIO (citing { input, before, stx }) })

end Mathesis
