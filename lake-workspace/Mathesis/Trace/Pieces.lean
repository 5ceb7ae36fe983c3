module
public import Mathesis.Trace.Steps
import Mathesis.Compat

/-!
A tactic as a row of tokens and terms, which is what an operator's template is matched with.

A term is a tree. Its leaves are a `local`, a `constant`, a `member` (a constant after a dot), a
`binder` (a new name), a `word` (a literal, a hole or a name of nothing) or a `block` of tactics.
Above them is a `function`, whose parts are its binders and its body, a `parenthesis`, or any other
`notation`.
-/

open Lean Elab
namespace Mathesis

/-- What Lean made of each stretch of a command's text. -/
public structure Meanings where
  terms : Std.HashMap Span Expr := {}
  /-- The variable or constant that a name stands for, by where the name starts. -/
  names : Std.HashMap Nat (Span × Expr) := {}
  binders : Std.HashSet Nat := {}

public def meaningsIn (trees : Array InfoTree) : Meanings :=
  trees.foldl (init := {}) fun found tree => tree.foldInfo (init := found) fun _ info found => Id.run do
    let .ofTermInfo term := info | return found
    let head := term.expr.consumeMData
    let stx := if term.stx.isOfKind Parser.Term.identProjKind then term.stx[0]
      else if term.stx.isOfKind ``Parser.Term.dotIdent && head.isConst then term.stx[1] else term.stx
    let some span := writtenSpan? stx | return found
    unless stx.isIdent do return { found with terms := found.terms.insertIfNew span term.expr }
    if term.isBinder then return { found with binders := found.binders.insert span.1 }
    unless head.isConst || head.isFVar do return found
    -- In `h.symm`, the whole name may stand for a constant too, if nothing is left to apply it to.
    if found.names[span.1]?.any (·.1.2 < span.2) then return found
    return { found with names := found.names.insert span.1 (span, head) }

public structure Reader where
  source : String
  termKinds : Parser.SyntaxNodeKindSet
  meanings : Meanings
  entityOf : Expr → Option EntityId

def leaf (kind : String) (span : Span) (name := "") : Piece := .mk kind span name none #[]

def isBlock (stx : Syntax) : Bool :=
  [``Parser.Term.byTactic, ``Parser.Term.byTactic', ``Parser.Tactic.tacticSeq].contains stx.getKind

def namePiece (reader : Reader) (span : Span) : Piece := Id.run do
  if reader.meanings.binders.contains span.1 then return leaf "binder" span
  let mut parts := #[]
  let mut position := span.1
  while position < span.2 do
    let some (part, meaning) := reader.meanings.names[position]? | break
    let followsDot := part.1 > 0 && Compat.slice reader.source (part.1 - 1) part.1 == "."
    parts := parts.push <| match meaning with
      | .const name _ => leaf (if followsDot then "member" else "constant") part name.toString
      | _ => leaf "local" part
    position := part.2 + 1
  match parts with
  | #[] => leaf "word" span
  | #[only] => if position > span.2 then only else .mk "notation" span "" none parts
  | _ => .mk "notation" span "" none parts

mutual

partial def termPiece (reader : Reader) (stx : Syntax) (span : Span) : Piece := Id.run do
  if isBlock stx then return leaf "block" span
  if stx.isIdent then return namePiece reader span
  let entity := reader.meanings.terms[span]? >>= reader.entityOf
  if stx.isOfKind ``Parser.Term.fun && stx[1].isOfKind ``Parser.Term.basicFun then
    if let (some binders, some body) := (Compat.span? stx[1][0], Compat.span? stx[1][3]) then
      return .mk "function" span "" entity #[leaf "word" binders, termPiece reader stx[1][3] body]
  let isWord := stx.isNatLit?.isSome || [``Parser.Term.hole, ``Parser.Term.syntheticHole].contains stx.getKind
  let parts := if isWord then #[] else stx.getArgs.flatMap (piecesIn reader false)
  let kind := if stx.isOfKind ``Parser.Term.paren then "parenthesis" else if isWord then "word" else "notation"
  return .mk kind span "" (if isWord then none else entity) parts

partial def piecesIn (reader : Reader) (withTokens : Bool) (stx : Syntax) : Array Piece := Id.run do
  if stx.isOfKind choiceKind then return piecesIn reader withTokens stx[0]
  if stx.isOfKind hygieneInfoKind then return #[]
  let some span := Compat.span? stx | return #[]
  if stx.isAtom then return if withTokens then #[leaf "token" span] else #[]
  if stx.isIdent || isBlock stx || reader.termKinds.contains stx.getKind then return #[termPiece reader stx span]
  return stx.getArgs.flatMap (piecesIn reader withTokens)

end

public def Reader.pieces (reader : Reader) (stx : Syntax) : Array Piece := piecesIn reader true stx

end Mathesis
