module
public import Mathesis.Source.Document
import Mathesis.Source.Capture
import Mathesis.Source.Skim
import Mathesis.Source.Syntax

/-! Goes to a theorem of the open file and gives its goal, with its own proof taken away. -/

open Lean Meta Elab
namespace Mathesis

/-- The value that follows the declaration of `name`, which may be one of a `mutual` block. -/
def valueNamed? (name : String) (state : Command.State) (stx : Syntax) : Option Syntax := Id.run do
  let mut isNamed := false
  for node in stx.topDown do
    if node.isOfKind ``Parser.Command.declId then isNamed := displayName (declaredName node state) == name
    else if isNamed && isValue node then return node
  return none

def holeFor (value : Syntax) : Syntax :=
  let noHints := mkNode ``Parser.Termination.suffix #[mkNullNode, mkNullNode]
  mkNode ``Parser.Command.declValSimple #[mkAtomFrom value ":=", ((markHoles (sorryAt value)).run' #[]).run, noHints, mkNullNode]

/-- The cursor before each command that has been passed, by the names that it declares. -/
public abbrev Landmarks := Std.HashMap String Cursor

def namesIn (state : Command.State) (stx : Syntax) : Array String := Id.run do
  let mut names := #[]
  for node in stx.topDown do
    if node.isOfKind ``Parser.Command.declId then names := names.push (displayName (declaredName node state))
  return names

/-- Elaborates on until the command that declares `name` has a landmark, or the file ends. -/
public def Document.advanceTo (document : Document) (landmarks : Landmarks) (name : String) (millis : Nat) :
    IO (Document × Landmarks) := do
  Compat.dropLinters
  let input := document.input
  let mut (cursor, landmarks) := (document.after, landmarks)
  while !landmarks.contains name do
    let (stx, parser, _) := Compat.parseCommand input cursor.state cursor.parser
    if endsFile stx then break
    for declared in namesIn cursor.state stx do
      if (valueNamed? declared cursor.state stx).isSome then landmarks := landmarks.insertIfNew declared cursor
    unless landmarks.contains name do
      let (state, _) ← elabWithin input cursor.state (withoutProofs stx) millis
      cursor := { parser, state := withoutLogs state }
  return ({ document with after := cursor }, landmarks)

public def Document.seek (document : Document) (landmarks : Landmarks) (name : String) (millis : Nat) :
    IO ProofState := do
  let input := document.input
  let missing := IO.userError s!"the file declares no theorem {name}"
  let some cursor := landmarks[name]? | throw missing
  let (stx, _, _) := Compat.parseCommand input cursor.state cursor.parser
  let some value := valueNamed? name cursor.state stx | throw missing
  let (state, stopped) ← elabWithin input cursor.state (replacing #[value] holeFor stx) millis
  let start := ((Compat.span? value).map (·.1)).getD 0
  let captures := (capturesIn state.infoState.trees).filter (·.start == start)
  let errors := stopped ++ (← diagnosticsOf input state.messages .error)
  if let some found := captures.findSome? (·.state) then
    if let some root ← withoutSelf none found then return root
  throw <| .userError <| (errors[0]?.map (·.message)).getD s!"{name} is not a proposition"

end Mathesis
