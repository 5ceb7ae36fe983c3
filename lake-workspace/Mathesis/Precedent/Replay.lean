module
public import Mathesis.Source.Document
import Mathesis.Precedent.Sketch
import Mathesis.Premise.Citations
import Mathesis.Proof.Outline
import Mathesis.Proof.Own
import Mathesis.Proof.Spelling
import Mathesis.Source.Syntax

/-!
Elaborates an earlier proof again, to learn the goal before each of its steps. The last step of a
block leaves no goal and is usually the slow one, so it is noted and not run.
-/

open Lean Meta Elab Parser
namespace Mathesis

def notedStep : SyntaxNodeKind := `Mathesis.notedStep
def notedTerm : SyntaxNodeKind := `Mathesis.notedTerm

/-- A `term` is a whole proof that is no `by` block. A `field` has the text before its `:=` as its name. -/
partial def piecesOf (source : String) (stx : Syntax) : Array Piece :=
  let proof (term : Syntax) :=
    if term.isOfKind ``Term.byTactic || term.isOfKind ``Term.structInst then piecesOf source term
    else #[piece "term" term (holesIn term false)]
  if stx.isOfKind ``Term.byTactic then holesIn stx false
  else if stx.isOfKind ``Command.declValSimple then proof stx[1]
  else if stx.isOfKind ``Term.matchAlt then proof stx[3]
  else if stx.isOfKind ``Term.structInstField then Id.run do
    let some definition := stx.find? (·.isOfKind ``Term.structInstFieldDef) | return #[]
    let (some value, some (start, _), some (stop, _)) := (definition.getArgs.back?, Compat.span? stx, Compat.span? definition)
      | return #[]
    return #[.mk "field" ((Compat.span? value).getD (0, 0)) (Compat.slice source start stop) none (proof value)]
  else stx.getArgs.flatMap (piecesOf source)

partial def hasSteps : Piece → Bool
  | .mk _ _ _ _ parts => parts.any fun part => part matches .mk "step" .. || hasSteps part

/-- The span of each piece of these kinds, and whether it need not be run. -/
partial def spansOf (kinds : List String) (pieces : Array Piece) : Array (Span × Bool) :=
  pieces.zipIdx.flatMap fun (whole@(.mk kind span _ _ parts), i) =>
    let own := (span, (kind != "step" || i + 1 == pieces.size) && !hasSteps whole)
    (if kinds.contains kind then #[own] else #[]) ++ spansOf kinds parts

/-- A wrapped node with a second child is not run. Modifiers go, since attributes can be slow. -/
partial def marked (steps terms : Array (Span × Bool)) (stx : Syntax) : Syntax := Id.run do
  let .node info kind children := stx | return stx
  if kind == ``Command.declModifiers then return .node info kind (children.map fun _ => mkNullNode)
  let wrap (marker : SyntaxNodeKind) (spans : Array (Span × Bool)) (part : Syntax) :=
    match spans.find? (Compat.span? part == some ·.1) with
    | some (_, isSkipped) => mkNode marker (if isSkipped then #[part, mkNullNode] else #[part])
    | none => part
  let children := children.map (marked steps terms)
  if kind == ``Tactic.tacticSeq1Indented then
    return .node info kind (children.map fun list => list.setArgs (list.getArgs.map (wrap notedStep steps)))
  if [``Command.declValSimple, ``Term.matchAlt, ``Term.structInstFieldDef].contains kind then
    return .node info kind (children.map (wrap notedTerm terms))
  return .node info kind children

/-- `type` for all values of the locals that came after the declaration's own arguments. -/
def fieldStatement? (type : Expr) : TermElabM (Option String) := do
  let self :: later := ((← getLCtx).foldl (·.push ·) #[]).toList.dropWhile (!·.isAuxDecl) | return none
  let statement ← instantiateMVars (← mkForallFVars ((later.drop self.type.getNumHeadForalls).map (·.toExpr)).toArray type)
  if let some text ← spellTerm statement then return text
  spellTerm (← exposed statement)

structure Notes where
  goals : Array (Nat × Sketch) := #[]
  fields : Array (Nat × String) := #[]

def startOf (stx : Syntax) : Nat := ((Compat.span? stx).map (·.1)).getD 0

def noteGoal (notes : IO.Ref Notes) (stx : Syntax) (target : Expr) : MetaM Unit := do
  let goal := (startOf stx, ← sketchOf target)
  notes.modify fun found => { found with goals := found.goals.push goal }

def elabNotedStep (notes : IO.Ref Notes) : Tactic.Tactic := fun stx => do
  Tactic.withMainContext do noteGoal notes stx (← Tactic.getMainTarget)
  if stx.getNumArgs == 1 then Tactic.evalTactic stx[0] else (← Tactic.getUnsolvedGoals).forM (·.admit)

def elabNotedTerm (notes : IO.Ref Notes) (statesFields : Bool) : Term.TermElab := fun stx expected => do
  Term.tryPostponeIfNoneOrMVar expected
  let some type ← expected.filterM (isProp ·) | Term.elabTerm stx[0] expected
  noteGoal notes stx type
  if statesFields then
    if let some text ← fieldStatement? type then
      notes.modify fun found => { found with fields := found.fields.push (startOf stx, text) }
  if stx.getNumArgs == 1 then Term.elabTerm stx[0] expected else mkSorry type (synthetic := true)

/-- A text for `ident` that means in the current scope what it meant in its own. -/
def respelled (passed : Passed) (ident : Syntax) : MetaM String := do
  let name := ident.getId.eraseMacroScopes
  let some meant ← passed.resolve name | return name.toString
  if (← resolveGlobalName name).head? == some meant then return name.toString
  return ".".intercalate ((← spellName meant.1) :: meant.2)

partial def shifted (by_ : Nat) : Piece → Piece
  | .mk kind (start, stop) name entity parts => .mk kind (start - by_, stop - by_) name entity (parts.map (shifted by_))

/-- For use at `hole`. If time runs out, it has the goals that were reached. -/
public def precedentOf (hole : ProofState) (passed : Passed) (millis : Nat) : IO Precedent := do
  let some value := passed.stx.find? isValue | return {}
  let (some (start, stop), fileMap) := (Compat.span? value, passed.input.fileMap) | return {}
  let (start, stop) := (Compat.offset (fileMap.lineStart (fileMap.toPosition ⟨start⟩).line), passed.hole.getD stop)
  let pieces := piecesOf fileMap.source value
  let notes ← IO.mkRef ({} : Notes)
  let env := passed.before.env
    |> Compat.withElaborator Tactic.tacticElabAttribute notedStep (elabNotedStep notes)
    |> Compat.withElaborator Term.termElabAttribute notedTerm (elabNotedTerm notes passed.hole.isSome)
  let command := marked (spansOf ["step"] pieces) (spansOf ["term", "field"] pieces) passed.stx
  discard <| elabWithin passed.input { passed.before with env } command millis
  let visible {α : Type} (found : Array (Nat × α)) : Array (Nat × α) :=
    (found.filter (·.1 < stop)).map fun (at_, item) => (at_ - start, item)
  let names ← hole.runIO <| passed.identifiers.filterMapM fun ident => do
    let some (left, right) := Compat.span? ident | return none
    if Compat.slice fileMap.source (left - 1) left == "." then return none
    return some ((left - start, right - start), ← respelled passed ident)
  return { text := Compat.slice fileMap.source start stop, pieces := pieces.map (shifted start), names
           goals := visible (← notes.get).goals, fields := visible (← notes.get).fields }

/-- The first declaration of `text`, after the commands that open its scope. -/
public partial def passedIn (imported : Compat.Imported) (text : String) (millis : Nat) : IO Passed :=
  let input := Parser.mkInputContext text "<precedent>"
  let rec after (before : Command.State) (parser : Parser.ModuleParserState) : IO Passed := do
    let (stx, parser, _) := Compat.parseCommand input before parser
    if endsFile stx || (stx.find? isValue).isSome then return { input, before, stx }
    after (withoutLogs (← elabWithin input before stx millis).1) parser
  after (Command.mkState imported.env {} imported.options) {}

end Mathesis
