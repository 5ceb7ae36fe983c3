module
public import Lean
import Lean.Replay

/-! The calls that change most between Lean versions. A port starts here. -/

public section
open Lean Elab
namespace Mathesis.Compat

def offset (pos : String.Pos.Raw) : Nat := pos.byteIdx

def span? (stx : Syntax) : Option (Nat × Nat) :=
  stx.getRange?.map fun range => (range.start.byteIdx, range.stop.byteIdx)

def slice (text : String) (start stop : Nat) : String :=
  String.Pos.Raw.extract text ⟨start⟩ ⟨stop⟩

def exitNow {α : Type} : IO α := IO.Process.forceExit 0

structure Imported where
  env : Environment
  options : Options
  imports : Array Import
  /-- Where Lake said the modules are. Others are on the search path. -/
  oleans : NameMap System.FilePath

/-- Imports as `lean --setup` would. A failed import only logs a message, so we throw it. -/
def importHeader (header : String) (setup : Json) : IO Imported := do
  let setup : ModuleSetup ← IO.ofExcept (fromJson? setup)
  let input := Parser.mkInputContext header "<header>"
  let (stx, _, messages) ← Parser.parseHeader input
  let stx : HeaderSyntax := stx
  setup.dynlibs.forM Lean.loadDynlib
  let options := setup.options.toOptions
  let (env, messages) ← processHeaderCore stx.startPos stx.imports (stx.isModule || setup.isModule)
    options messages input (trustLevel := 1024) (plugins := setup.plugins) (leakEnv := true)
    (package? := setup.package?) (arts := setup.importArts)
  if let some error := messages.toList.find? (·.severity == .error) then
    throw <| .userError (← error.data.toString)
  let oleans := setup.importArts.foldl (init := {}) fun found name files =>
    (files.olean?.map (found.insert name)).getD found
  return { env, options := ← Language.Lean.reparseOptions options, imports := stx.imports, oleans }

def headerImports (stx : HeaderSyntax) : Array Import := stx.imports

/-- Gives `kind` an elaborator that is compiled into this program and declared in no module. -/
def withElaborator {γ : Type} (table : KeyedDeclsAttribute γ) (kind : Name) (value : γ)
    (env : Environment) : Environment :=
  table.ext.addEntry env { key := kind, declName := kind, isBuiltin := true, value }

def parseCommand (input : Parser.InputContext) (state : Command.State)
    (parser : Parser.ModuleParserState) : Syntax × Parser.ModuleParserState × MessageLog :=
  let scope := state.scopes.head!
  Parser.parseCommand input
    { env := state.env, options := scope.opts, currNamespace := scope.currNamespace,
      openDecls := scope.openDecls } parser {}

def elabCommandWith (isAsync : Bool) (input : Parser.InputContext) (state : Command.State) (stx : Syntax)
    (cancel : IO.CancelToken) : IO Command.State := do
  let configured (scope : Command.Scope) :=
    { scope with opts := debug.skipKernelTC.set (Elab.async.set scope.opts isAsync) false }
  let ref ← IO.mkRef { state with scopes := state.scopes.map configured, infoState.enabled := true }
  let context : Command.Context :=
    { fileName := input.fileName, fileMap := input.fileMap, cmdPos := stx.getPos?.getD 0,
      snap? := none, cancelTk? := cancel }
  let (_, result) ← IO.FS.withIsolatedStreams <|
    (Command.elabCommandTopLevel stx #[] context ref).toBaseIO
  if let .error exception := result then
    discard <| (logError exception.toMessageData |> withRef stx : Command.CommandElabM Unit)
      context ref |>.toBaseIO
  ref.get

/-- Lean honours `backward.privateInPublic` on a theorem only if its proof runs on another thread. -/
def exportsPrivateTheorem (state : Command.State) (stx : Syntax) : Bool :=
  let option := `backward.privateInPublic
  let has (kinds : List Name) := (stx.find? (kinds.contains ·.getKind)).isSome
  state.env.header.isModule && has [``Parser.Command.private] && has [``Parser.Command.theorem, `lemma]
    && (state.scopes.head!.opts.getBool option || (stx.find? (·.getId == option)).isSome)

/--
Elaborates one command to the end: no work is left to other threads. The kernel is on even for a
built module, since `to_dual` chooses a translation by whether the kernel rejects another.
-/
def elabCommand (input : Parser.InputContext) (state : Command.State) (stx : Syntax)
    (cancel : IO.CancelToken) : IO Command.State := do
  let after ← elabCommandWith false input state stx cancel
  if after.messages.hasErrors || !exportsPrivateTheorem state stx then return after
  let again ← elabCommandWith true input state stx cancel
  discard <| IO.wait again.env.checked
  return { after with env := again.env }

def parseTactics (text : String) : CoreM (Except String (Syntax × FileMap)) := do
  let env ← getEnv
  let input := Parser.mkInputContext text "<tactic>"
  let parser := Parser.andthenFn Parser.whitespace Parser.Tactic.tacticSeq.fn
  let context : Parser.ParserModuleContext :=
    { env, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
  let state := parser.run input context (Parser.getTokenTable env) (Parser.mkParserState text)
  if state.hasError then return .error (state.toErrorMsg input)
  unless input.atEnd state.pos do return .error ((state.mkError "end of input").toErrorMsg input)
  return .ok (state.stxStack.back, input.fileMap)

/-- The token at `start`, if there is one, and where the next token starts. -/
def tokenAt (env : Environment) (input : Parser.InputContext) (start : Nat) : Option Syntax × Nat :=
  let state := (Parser.andthenFn Parser.whitespace (Parser.tokenFn [])).run input
    { env, options := {} } (Parser.getTokenTable env)
    ((Parser.mkParserState input.fileMap.source).setPos ⟨start⟩)
  if state.hasError then (none, (String.Pos.Raw.next input.fileMap.source ⟨start⟩).byteIdx)
  else (state.stxStack.back, state.pos.byteIdx)

/-- The kernel's objection to `declaration`, at once and whatever the file's options say. -/
def kernelObjection? (declaration : Declaration) : CoreM (Option MessageData) := do
  let options := debug.skipKernelTC.set (← getOptions) false
  match (← getEnv).toKernelEnv.addDecl options declaration (← read).cancelTk? with
  | .ok _ => return none
  | .error .interrupted => throwInterruptException
  | .error exception => return exception.toMessageData options

def suggestionIn? (info : Info) : Option String := do
  let .ofCustomInfo { value, .. } := info | none
  return (← value.get? Meta.Tactic.TryThis.TryThisInfo).edit.newText

/-- A `module` exports its theorems as axioms, so the constant's own kind will not do. -/
def isTheorem (env : Environment) (name : Name) : Bool := wasOriginallyTheorem env name

def localConstants (env : Environment) : Array ConstantInfo :=
  env.constants.map₂.foldl (init := #[]) fun found _ info => found.push info

def compiledConstants (olean : System.FilePath) : IO (Array ConstantInfo) :=
  return (← readModuleData olean).1.constants

/-- Throws unless the kernel accepts each of `constants` on top of `env`. -/
def replay (env : Environment) (constants : Std.HashMap Name ConstantInfo) : IO Kernel.Environment :=
  return (← env.replay constants).toKernelEnv

def dropLinters : IO Unit := Command.lintersRef.set #[]

/-- A `module` file loads some of its imports' imports only for their compiled code. -/
def showsConstants (module : EffectiveImport) : Bool := module.hasData

def kindsOf (env : Environment) (category : Name) : Parser.SyntaxNodeKindSet :=
  (((Parser.parserExtension.getState env).categories.find? category).map (·.kinds)).getD {}

def buildLibrarySearchIndex : MetaM Unit :=
  discard <| Meta.LibrarySearch.libSearchFindDecls (mkConst ``True)

end Mathesis.Compat
