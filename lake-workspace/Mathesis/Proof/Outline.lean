module
public import Mathesis.Protocol
import Mathesis.Compat

/-!
The skeleton of a tactic block. A `step` is one tactic, and its parts are `hole`s: the proofs within
it that `?_` could replace. A `focus` is a bullet or a `case`. The parts of a hole or a focus are
its own steps, and a hole that is a term has none.
-/

open Lean Parser
namespace Mathesis

public def piece (kind : String) (stx : Syntax) (parts : Array Piece) : Piece :=
  .mk kind ((Compat.span? stx).getD (0, 0)) "" none parts

def focusKinds : List SyntaxNodeKind := [``Lean.cdot, ``Tactic.case, ``Tactic.«tacticNext_=>_»]

/-- The proof that a `have` with a stated type, or a step of a `calc`, ends in. -/
def ownProof? (stx : Syntax) : Option Syntax :=
  if stx.isOfKind ``Term.letIdDecl && !stx[2].isNone || stx.isOfKind ``calcStep then stx.getArgs.back?
  else if stx.isOfKind ``calcFirstStep then stx[1].getArgs.back?
  else none

mutual

public partial def stepsOf (sequence : Syntax) : Array Piece :=
  let list := if sequence[0].isOfKind ``Tactic.tacticSeqBracketed then sequence[0][1] else sequence[0][0]
  list.getSepArgs.map fun tactic =>
    match focusKinds.contains tactic.getKind, tactic.find? (·.isOfKind ``Tactic.tacticSeq) with
    | true, some block => piece "focus" tactic (stepsOf block)
    | _, _ => piece "step" tactic (holesIn tactic false)

public partial def holesIn (stx : Syntax) (inAlternative : Bool) : Array Piece :=
  if stx.isOfKind ``Term.byTactic || stx.isOfKind ``Term.byTactic' then #[piece "hole" stx (stepsOf stx[1])]
  else if stx.isOfKind ``Tactic.tacticSeq then
    if inAlternative then #[piece "hole" stx (stepsOf stx)] else #[]
  else if let some proof := ownProof? stx then
    if proof.isOfKind ``Term.byTactic then holesIn proof false else #[piece "hole" proof #[]]
  else
    let isAlternative := stx.isOfKind ``Tactic.inductionAlt || stx.isOfKind ``Term.matchAlt
    stx.getArgs.flatMap (holesIn · (isAlternative || inAlternative && stx.isOfKind nullKind))

end

/-- Throws Lean's message, which starts with the place, if the text does not parse. -/
public def outline (text : String) : CoreM (Array Piece) := do
  return stepsOf (← ofExcept (← Compat.parseTactics text)).1

end Mathesis
