module
public import Mathesis.Protocol
import Mathesis.Compat

/-!
Finds the steps of a command in its info trees. A step is one run of a tactic that the author wrote.

* What a macro expands to is not written, and neither is anything in `conv` mode.
* A tactic that passes its own goal on to another (`<;>`, `·`, `case`, `try`, `all_goals`) only
  arranges steps. One that opens new goals for the blocks within it (`have`, `calc`,
  `induction … with`) is a step, and those goals are its subgoals.
* The trees keep runs that failed or were abandoned. Those leave the goals as they were, or leave
  goals that the finished proof does not know, or take a goal that a later run takes again.
-/

public section
open Lean Elab
namespace Mathesis

/-- Goals, as they stood at one moment. -/
structure Goals where
  mctx : MetavarContext
  ids : List MVarId

inductive Step where
  | mk (stx : Syntax) (context : ContextInfo) (sequence : Option Nat) (before after : Goals)
      (subgoals : Array Goals) (nested : Array Step)

/-- The span of text that the author wrote, and no macro made up. -/
def writtenSpan? (stx : Syntax) : Option Span :=
  if stx.getHeadInfo matches .original .. then Compat.span? stx else none

structure Walk where
  written : Std.HashSet (Span × SyntaxNodeKind)
  context : Option ContextInfo := none
  /-- The metavariables at the end of the outermost tactic block. -/
  final : Option MetavarContext := none
  /-- Where the enclosing tactic sequence starts. -/
  sequence : Option Nat := none
  enclosing : Option (Span × SyntaxNodeKind) := none

/-- A written tactic that ran: the goals that it took and left, and the steps in it. -/
structure Run where
  before : Goals
  after : List MVarId
  steps : Array Step

def kindsOf (env : Environment) (category : Name) : Parser.SyntaxNodeKindSet :=
  (((Parser.parserExtension.getState env).categories.find? category).map (·.kinds)).getD {}

def writtenTactics (env : Environment) (stx : Syntax) : Std.HashSet (Span × SyntaxNodeKind) := Id.run do
  let kinds := kindsOf env `tactic
  let mut found := {}
  for node in stx.topDown do
    if kinds.contains node.getKind then
      if let some span := writtenSpan? node then found := found.insert (span, node.getKind)
  return found

/-- These may rename variables, and so pass on a copy of their goal. -/
private def renamers : List SyntaxNodeKind :=
  [``Parser.Tactic.case, ``Parser.Tactic.case', ``Parser.Tactic.«tacticNext_=>_»]

/-- The goals that `runs` take and that none of them has left for the next. -/
def openedBy (runs : Array Run) : Array Goals := Id.run do
  let mut known : Std.HashSet MVarId := {}
  let mut opened := #[]
  for run in runs do
    opened := opened.push { run.before with ids := run.before.ids.filter (!known.contains ·) }
    known := (known.insertMany run.before.ids).insertMany run.after
  return opened

private def survives (final : MetavarContext) (info : TacticInfo) : Bool :=
  info.goalsBefore != info.goalsAfter
    && (info.goalsBefore ++ info.goalsAfter).all (final.findDecl? · |>.isSome)
    && info.goalsBefore.head?.any fun goal => final.eAssignment.contains goal || final.dAssignment.contains goal

partial def runsIn (walk : Walk) : InfoTree → Array Run
  | .hole _ => #[]
  | .context inner tree => runsIn { walk with context := inner.mergeIntoOuter? walk.context } tree
  | .node (.ofTacticInfo info) children => Id.run do
    let final := walk.final.getD info.mctxAfter
    let span := writtenSpan? info.stx
    let key := span.map (·, info.stx.getKind)
    let isNew := key.any walk.written.contains && key != walk.enclosing
    let sequence := if info.stx.isOfKind ``Parser.Tactic.tacticSeq then span.map (·.1) else none
    let inner := children.toArray.flatMap <| runsIn
      { walk with final, sequence := sequence <|> walk.sequence, enclosing := if isNew then key else walk.enclosing }
    let some context := walk.context | return inner
    unless isNew do return inner
    unless survives final info do return #[]
    let before : Goals := ⟨info.mctxBefore, info.goalsBefore⟩
    let nested := inner.flatMap (·.steps)
    let arranges := renamers.contains info.stx.getKind || inner.any (·.before.ids.any info.goalsBefore.contains)
    let step := .mk info.stx context walk.sequence before ⟨info.mctxAfter, info.goalsAfter⟩ (openedBy inner) nested
    return #[{ before, after := info.goalsAfter, steps := if arranges then nested else #[step] }]
  | .node _ children => children.toArray.flatMap (runsIn walk)

/-- Of the steps that use up the same goal, keeps the last. -/
partial def lastTakers (steps : Array Step) : StateM (Std.HashSet MVarId) (Array Step) := do
  let kept ← steps.reverse.filterMapM fun (.mk stx context sequence before after subgoals nested) => do
    if let some goal := before.ids.head?.filter (!after.ids.contains ·) then
      if (← get).contains goal then return none
      modify (·.insert goal)
    return some (.mk stx context sequence before after subgoals (← lastTakers nested))
  return kept.reverse

end Mathesis
