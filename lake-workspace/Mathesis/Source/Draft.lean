module
public import Mathesis.Source.Document
import Mathesis.Deadline

/-!
A file that is being edited. The state before each elaborated command is kept, so an edit costs only
the commands from there on. A goal is reached by a visit, which changes nothing that is kept.
-/

open Lean Elab
namespace Mathesis

public structure Draft where
  /-- At the start of the file. -/
  opened : Document
  /-- The state after each command, for as many as are elaborated. -/
  history : Array Cursor := #[]

def Draft.latest (draft : Draft) : Cursor := draft.history.back?.getD draft.opened.after

def position (cursor : Cursor) : Nat := Compat.offset cursor.parser.pos

def sharedPrefix (one other : ByteArray) : Nat := Id.run do
  let length := min one.size other.size
  let mut shared := 0
  while shared < length && one[shared]! == other[shared]! do shared := shared + 1
  return shared

/-- The text after a command decides where it ends, so the last one that is kept is parsed again. -/
partial def Draft.trimmed (draft : Draft) : Draft := Id.run do
  let some last := draft.history.back? | return draft
  let shorter := { draft with history := draft.history.pop }
  let (_, parser, log) := Compat.parseCommand draft.opened.input shorter.latest.state shorter.latest.parser
  let isSame := Compat.offset parser.pos == position last && !(log.hasErrors || parser.recovering || last.parser.recovering)
  return if isSame then draft else shorter.trimmed

/-- `opened` has the new text. -/
public def Draft.edit (old : Option Draft) (opened : Document) : IO Draft := do
  let some old := old | return { opened }
  let (before, text) := (old.opened, opened.input.fileMap.source)
  unless before.after.state.env.mainModule == opened.after.state.env.mainModule
    && before.input.fileName == opened.input.fileName
    && position before.after == position opened.after do return { opened }
  if before.input.fileMap.source == text then return old
  let shared := sharedPrefix before.input.fileMap.source.toUTF8 text.toUTF8
  let draft := Draft.trimmed { opened, history := old.history.takeWhile (position · ≤ shared) }
  let settled := draft.latest.state.env
  opened.verdicts.set <| (← before.verdicts.get).filter fun name _ => settled.contains name
  return draft

/-- The first command that is not elaborated, unless it is the last. -/
public def Draft.frontier (draft : Draft) : Option Span :=
  let (stx, parser, _) := Compat.parseCommand draft.opened.input draft.latest.state draft.latest.parser
  if endsFile stx then none else some (position draft.latest, Compat.offset parser.pos)

/-- Elaborates one more command. `skip` passes over one that has brought a worker down before. -/
public def Draft.extend (draft : Draft) (millis : Nat) (skip : Bool) : IO Draft := do
  let (input, before) := (draft.opened.input, draft.latest)
  let (stx, parser, _) := Compat.parseCommand input before.state before.parser
  let state ← if skip then pure before.state else Prod.fst <$> elabWithin input before.state stx millis
  if ← (← interruption) then return draft
  return { draft with history := draft.history.push (before.past input stx parser state skip) }

/--
The document just before the command that holds `offset`. `text` differs only after `offset`. A visit
goes no further than that command, so the verdicts that it shares are on the draft's own constants.
-/
public def Draft.visit (draft : Draft) (text : String) (offset : Nat) : IO Document := do
  let cursor := (draft.history.findRev? (position · ≤ offset)).getD draft.opened.after
  return { draft.opened with
    input := Parser.mkInputContext text draft.opened.input.fileName, before := cursor, after := cursor }

end Mathesis
