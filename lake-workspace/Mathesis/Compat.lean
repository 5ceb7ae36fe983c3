module
public import Lean
import Lean.Replay

/-!
Every use of Lean that differs between releases, and the internals that are most likely to.

`by first | exact new | exact old` keeps the first alternative that elaborates, so nothing here asks
for a version number. The newest comes first, since Lean keeps old names for a while as deprecated.
An alternative that is right only for old releases must not elaborate on later ones, or must come
after one that does. See `docs/lean-versions.md`.
-/

public section
open Lean Elab
namespace Mathesis.Compat

/-! ## Text. Everywhere else, a position is a `Nat` that counts UTF-8 bytes. -/

abbrev Offset : Type := by
  first
  | exact String.Pos.Raw
  | exact String.Pos -- 4.24

def offset (pos : Offset) : Nat := pos.byteIdx

def span? (stx : Syntax) : Option (Nat × Nat) :=
  stx.getRange?.map fun range => (range.start.byteIdx, range.stop.byteIdx)

def syntaxAt (start stop : Nat) : Syntax := Syntax.ofRange ⟨⟨start⟩, ⟨stop⟩⟩

def slice (text : String) (start stop : Nat) : String := by
  first
  | exact String.Pos.Raw.extract text ⟨start⟩ ⟨stop⟩
  | exact String.extract text ⟨start⟩ ⟨stop⟩ -- 4.24

/-- Where the character after the one at `start` begins. -/
def nextChar (text : String) (start : Nat) : Nat := by
  first
  | exact offset (String.Pos.Raw.next text ⟨start⟩)
  | exact offset (String.next text ⟨start⟩) -- 4.24

/-! ## `Core.Context`, which inherits most of its fields from 4.35 -/

def coreContext (fileMap : FileMap := default) (options : Options := {})
    (currNamespace : Name := .anonymous) (openDecls : List OpenDecl := []) : Core.Context :=
  { fileName := "<mathesis>", fileMap, options, currNamespace, openDecls }

def heartbeatLimit (context : Core.Context) : Nat := context.maxHeartbeats

/-- Zero is no limit. -/
def withHeartbeatLimit (limit : Nat) (context : Core.Context) : Core.Context :=
  { context with maxHeartbeats := limit }

/-- For elaborating `stx`, which was parsed from a text of its own. -/
def withText (fileMap : FileMap) (stx : Syntax) (context : Core.Context) : Core.Context :=
  { context with fileMap, ref := stx }

def withScope (currNamespace : Name) (openDecls : List OpenDecl) (context : Core.Context) : Core.Context :=
  { context with currNamespace, openDecls }

/-- Counts heartbeats from now, and stops when `cancel` is set. -/
def startedNow (cancel : Option IO.CancelToken) (context : Core.Context) : BaseIO Core.Context :=
  return { context with cancelTk? := cancel, initHeartbeats := ← IO.getNumHeartbeats }

/-! ## The process and its imports -/

def exitNow : IO Unit := by
  first
  | exact IO.Process.forceExit 0
  | exact IO.Process.exit 0 -- 4.24

structure Imported where
  env : Environment
  options : Options
  imports : Array Import
  /-- Where Lake said the modules are. Others are on the search path. -/
  oleans : NameMap System.FilePath

/-- The names of a package's native code start with the package's own. -/
def inPackage (setup : ModuleSetup) (env : Environment) : Environment := by
  first
  | exact env.setModulePackage setup.package?
  | exact env -- 4.26 and older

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
    (arts := setup.importArts)
  let env := inPackage setup env
  if let some error := messages.toList.find? (·.severity == .error) then
    throw <| .userError (← error.data.toString)
  let oleans := setup.importArts.foldl (init := {}) fun found name files =>
    (files.olean?.map (found.insert name)).getD found
  return { env, options := ← Language.Lean.reparseOptions options, imports := stx.imports, oleans }

def headerImports (stx : HeaderSyntax) : Array Import := stx.imports

/-- A `module` file loads some of its imports' imports only for their compiled code. -/
def showsConstants (entry : EffectiveImport) (_data : ModuleData) : Bool := by
  first
  | exact entry.hasData
  | exact !_data.constants.isEmpty -- 4.30 and older

/-! ## Parsing and elaborating -/

/-- Gives `kind` an elaborator that is compiled into this program and declared in no module. -/
def withElaborator {γ : Type} (table : KeyedDeclsAttribute γ) (kind : Name) (value : γ)
    (env : Environment) : Environment := by
  first
  | exact table.ext.addEntry env { key := kind, declName := kind, isBuiltin := true, value }
  | exact table.ext.addEntry env { key := kind, declName := kind, value } -- 4.24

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
  -- The ascription fills in the optional argument that 4.32 added.
  let elaborate : Command.CommandElabM Unit := Command.elabCommandTopLevel stx
  let (_, result) ← IO.FS.withIsolatedStreams (elaborate context ref).toBaseIO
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
  if state.hasError then (none, nextChar input.fileMap.source start)
  else (state.stxStack.back, state.pos.byteIdx)

/-- The texts that a "Try this" offers. -/
def suggestedTexts (info : Meta.Tactic.TryThis.TryThisInfo) : Array String := by
  first
  | exact #[info.edit.newText]
  | exact info.suggestionTexts.map (·.1) -- 4.24

def suggestionsIn : Info → Array String
  | .ofCustomInfo { value, .. } => ((value.get? Meta.Tactic.TryThis.TryThisInfo).map suggestedTexts).getD #[]
  | _ => #[]

/-! ## Savings, which a release may lack at no cost but time -/

def dropLinters : IO Unit := by
  first
  | exact Command.lintersRef.set #[]
  | exact pure ()

def buildLibrarySearchIndex : MetaM Unit := by
  first
  | exact discard (Meta.LibrarySearch.libSearchFindDecls (mkConst ``True))
  | exact pure ()

/-- Gives `state` the instances that `cache` has found, and nothing else of it. -/
def withInstancesOf (cache : Meta.Cache) (state : Meta.State) : Meta.State := by
  first
  | exact { state with cache.synthInstance := cache.synthInstance }
  | exact state

/-- `new`, with the instances of `old` too. -/
def addInstances (old new : Meta.Cache) : Meta.Cache := by
  first
  | exact old.synthInstance.foldl (init := new) fun all key found =>
      if all.synthInstance.contains key then all else { all with synthInstance := all.synthInstance.insert key found }
  | exact new

/-! ## Running code. A `module` file lets only `meta` code run, unless it is told otherwise. -/

unsafe def evalConstant (α : Type) (env : Environment) (name : Name) : Except String α :=
  env.evalConst α {} name (checkMeta := false)

unsafe def evalTerm (α : Type) (term : Expr) : MetaM α := by
  first
  | exact Meta.evalExprCore α term (fun _ => pure ()) .unsafe (checkMeta := false)
  | exact Meta.evalExprCore α term (fun _ => pure ()) .unsafe -- 4.24

/-! ## Lean's hook for choosing lemmas -/

abbrev Selector : Type := by
  first
  | exact LibrarySuggestions.Selector
  | exact PremiseSelection.Selector -- 4.25 and older

/-- `select` gives lemmas with their chances, the best first. -/
def selectorOf (select : MVarId → MetaM (Array (Name × Float))) : Selector := fun goal config => do
  let allowed ← (← select goal).filterM (config.filter ·.1)
  let most : Option Nat := config.maxSuggestions
  return (allowed.take (most.getD allowed.size)).map fun (name, score) => { name, score }

/-! ## Constants and the kernel -/

/-- None for the open file. -/
def moduleOf? (env : Environment) (name : Name) : Option Name :=
  ((env.getModuleIdxFor? name).bind (env.header.modules[·.toNat]?)).map (·.module)

/-- The kernel's objection to `declaration`, at once and whatever the file's options say. -/
def kernelObjection? (declaration : Declaration) : CoreM (Option MessageData) := do
  let options := debug.skipKernelTC.set (← getOptions) false
  match (← getEnv).toKernelEnv.addDecl options declaration (← read).cancelTk? with
  | .ok _ => return none
  | .error .interrupted => throwInterruptException
  | .error exception => return exception.toMessageData options

/-- A `module` exports its theorems as axioms, so the constant's own kind will not do. -/
def isTheorem (env : Environment) (name : Name) : Bool := wasOriginallyTheorem env name

/--
Before 4.30, a `module` file cannot see what an imported proof rests on, and Lean gives the theorem
itself as an axiom. It stays in the result, unless it is from Lean's own library.
-/
def axiomsBehind (name : Name) : CoreM (Array Name) := do
  let env ← getEnv
  let isLeansOwn (name : Name) := (moduleOf? env name).any ([`Init, `Std, `Lean].contains ·.getRoot)
  let isHidden (name : Name) := (getOriginalConstKind? env name).any fun kind => !(kind matches .axiom)
  return (← collectAxioms name).filter fun found => !(isHidden found && isLeansOwn found)

def localConstants (env : Environment) : Array ConstantInfo :=
  env.constants.map₂.foldl (init := #[]) fun found _ info => found.push info

/-- Throws unless the kernel accepts each of `constants` on top of `env`. -/
def replay (env : Environment) (constants : Std.HashMap Name ConstantInfo) : IO Kernel.Environment := by
  first
  | exact Kernel.Environment.replay constants env.toKernelEnv
  | exact Environment.toKernelEnv <$> Environment.replay constants env -- 4.33 and older

end Mathesis.Compat
