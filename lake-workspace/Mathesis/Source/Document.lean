module
public import Mathesis.Protocol
public import Mathesis.Compat
public import Mathesis.Proof.Audit
public import Mathesis.Proof.State
import Mathesis.Deadline
import Mathesis.Proof.Branch
import Mathesis.Source.Capture

/-!
A file, elaborated one command at a time. Only the states around the current command are kept.
The text never changes: an accepted edit replaces the state after the command.
-/

open Lean Meta Elab
namespace Mathesis

public structure Cursor where
  parser : Parser.ModuleParserState
  state : Command.State

public structure Document where
  input : Parser.InputContext
  before : Cursor
  after : Cursor
  /-- How many errors the current command has as it stands. -/
  errors : Nat := 0
  /-- The declarations that its holes are in. -/
  declarations : List Name := []
  verdicts : IO.Ref (NameMap NameSet)

public def Document.auditor (document : Document) : Auditor :=
  { settled := document.before.state.env, verdicts := document.verdicts }

public def Document.open (imported : Compat.Imported) (text fileName moduleName : String) : IO Document := do
  let input := Parser.mkInputContext text fileName
  let (header, parser, messages) ← Parser.parseHeader input
  if let some error := messages.toList.head? then throw <| .userError (← error.toString)
  unless Compat.headerImports header == imported.imports do
    throw <| .userError "the file's imports are not the ones this worker loaded"
  let env := withHoleElaborators (imported.env.setMainModule moduleName.toName)
  let cursor := { parser, state := Command.mkState env {} imported.options }
  return { input, before := cursor, after := cursor, verdicts := ← IO.mkRef {} }

public def diagnosticsOf (input : Parser.InputContext) (log : MessageLog) (least : MessageSeverity) :
    IO (Array Diagnostic) :=
  log.toArray.filterMapM fun message => do
    let isError := message.severity == .error
    unless isError || (message.severity == least && !message.isSilent) do return none
    let start := Compat.offset (input.fileMap.ofPosition message.pos)
    return some { start, isError, message := ← message.data.toString }

/-- Elaborates `stx` within `millis`. Running out of time is an error of the command. -/
public def elabWithin (input : Parser.InputContext) (state : Command.State) (stx : Syntax) (millis : Nat) :
    IO (Command.State × Array Diagnostic) := do
  let (after, expired) ← withDeadline millis (Compat.elabCommand input state stx)
  unless expired do return (after, #[])
  let start := ((Compat.span? stx).map (·.1)).getD 0
  return (state, #[{ start, isError := true, message := s!"Lean took more than {millis / 1000} s on this command" }])

public def endsFile (stx : Syntax) : Bool :=
  Parser.isTerminalCommand stx && !stx.isOfKind ``Parser.Command.import

public def withoutLogs (state : Command.State) : Command.State :=
  { state with messages := {}, infoState := {}, traceState := {}, snapshotTasks := #[] }

/-- The `sorry`s in the text that the parser passes over after a syntax error. -/
def unparsedSites (input : Parser.InputContext) (cursor : Cursor) : Array Site := Id.run do
  let (next, _, _) := Compat.parseCommand input cursor.state cursor.parser
  let stop := ((Compat.span? next).map (·.1)).getD input.fileMap.source.utf8ByteSize
  let mut sites := #[]
  let mut position := Compat.offset cursor.parser.pos
  while position < stop do
    let (token, following) := Compat.tokenAt cursor.state.env input position
    if let some (start, stop) := (token.filter (·.isToken "sorry")).bind Compat.span? then
      sites := sites.push { start, stop, place := "term" }
    position := following
  return sites

public def displayName (name : Name) : String :=
  match privateToUserName name with
  | .anonymous | .str _ "_example" => "example"
  | name => name.eraseMacroScopes.toString

public def declaredName (stx : Syntax) (state : Command.State) : Name :=
  match stx.find? (·.isOfKind ``Parser.Command.declId) with
  | some id =>
    let name := id[0].getId
    if name.getRoot == `_root_ then name.replacePrefix `_root_ .anonymous
    else state.scopes.head!.currNamespace ++ name
  | none => .anonymous

def signatureHasError (stx : Syntax) (errors : Array Diagnostic) : Bool :=
  let signature := stx.find? fun s => s.isOfKind ``Parser.Command.declSig || s.isOfKind ``Parser.Command.optDeclSig
  (signature.bind Compat.span?).any fun (start, stop) => errors.any fun e => start ≤ e.start && e.start < stop

/-- A definition takes each section variable that its body uses as one more argument. -/
def sectionVariablesOutside (declared : Option ConstantVal) : TermElabM (List Expr) := do
  let some declared := declared | return []
  let (arguments, locals) := (declared.type.getForallBinderNames, ← getLCtx)
  -- Only the local context has a name for an instance that was declared without one.
  return (← read).sectionFVars.values.filter fun x =>
    (locals.findFVar? x).any (!arguments.contains ·.userName)

/-- Drops the declaration's handle on itself, facts that failed to elaborate, and outside variables. -/
public def withoutSelf (declared : Option ConstantVal) (state : ProofState) :
    IO (Option ProofState) := state.runIO do
  let mut goal := state.goal
  let outside ← sectionVariablesOutside declared
  if (← instantiateMVars (← goal.getType)).hasSyntheticSorry then return none
  for id in (← getLCtx).getFVarIds.reverse do
    let isBroken := (← instantiateMVars (← id.getType)).hasSyntheticSorry
    if (← id.getDecl).isAuxDecl || isBroken || outside.contains (.fvar id) then
      goal ← goal.tryClear id
  return some { snapshot := ← Snapshot.take, goal }

def rootBranch (declared : Option ConstantVal) (state : ProofState) : IO (Option (Branch × ProofState)) := do
  (← withoutSelf declared state).mapM fun root => root.runIO (mkBranch root.goal)

def holeAt (store : Branch × ProofState → IO Branch) (after : Environment) (captures : Array Capture)
    (fallback : Name) (hasErrors badSignature : Bool) (site : Site) : IO Hole := do
  let captures := captures.filter (·.start == site.start)
  let name := (captures[0]?.map (·.declaration)).getD fallback
  let hole : Hole := { site with declaration := displayName name, kind := "broken" }
  if badSignature then return hole
  if captures.isEmpty then return if hasErrors then hole else { hole with kind := "unreached" }
  let some states := captures.mapM (·.state) | return { hole with kind := "data" }
  let some roots := (← states.mapM (rootBranch (after.findConstVal? name))).mapM id | return hole
  return { hole with kind := "goal", unfocused := captures.any (·.unfocused), branches := ← roots.mapM store }

/-- Moves to the next command. `skip` passes over one that has brought a worker down before. -/
public def Document.next (document : Document) (store : Branch × ProofState → IO Branch)
    (millis : Nat) (skip : Bool) : IO (Document × CommandReport) := do
  let input := document.input
  let before := document.after
  let (stx, parser, parseLog) := Compat.parseCommand input before.state before.parser
  let (marked, sites) := (markHoles stx).run #[]
  let start := ((Compat.span? stx).map (·.1)).getD 0
  let (state, stopped) ← if skip
    then pure (before.state, #[{ start, isError := true, message := "Lean crashed or hung on this command" }])
    else elabWithin input before.state marked millis
  let errors := stopped ++ (← diagnosticsOf input state.messages .error)
  let diagnostics := (← diagnosticsOf input parseLog .error) ++ errors
  let after := { parser, state := withoutLogs state }
  let sites := if parser.recovering then sites ++ unparsedSites input after else sites
  let captures := capturesIn state.infoState.trees
  let holes ← sites.mapM <| holeAt store state.env captures (declaredName stx before.state)
    (!diagnostics.isEmpty) (signatureHasError stx diagnostics)
  let declarations := (captures.toList.map (·.declaration)).eraseDups
  return ({ document with before, after, errors := diagnostics.size, declarations },
    { last := endsFile stx, diagnostics, holes })

end Mathesis
