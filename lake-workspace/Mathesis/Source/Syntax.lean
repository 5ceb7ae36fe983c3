module
public import Lean

/-! The parts of a command's syntax that declare things. -/

public section
open Lean
namespace Mathesis

/-- The declarations of a `mutual` block, or the command itself, without any `… in` before it. -/
partial def declarationsIn (command : Syntax) : Array Syntax :=
  if command.isOfKind ``Parser.Command.mutual then command[1].getArgs.flatMap declarationsIn
  else if command.isOfKind ``Parser.Command.in then declarationsIn command[2]
  else #[command]

def isValue (stx : Syntax) : Bool :=
  [``Parser.Command.declValSimple, ``Parser.Command.declValEqns, ``Parser.Command.whereStructInst].contains stx.getKind

partial def identifiers (stx : Syntax) : Array Syntax :=
  if stx.isIdent then #[stx] else stx.getArgs.flatMap identifiers

/-- The term after the `:=`. -/
def bodyOf? (declaration : Syntax) : Option Syntax :=
  (declaration.find? (·.isOfKind ``Parser.Command.declValSimple)).map (·[1])

/-- Whether the declaration starts with this keyword's node, after its modifiers. -/
def declares (kind : SyntaxNodeKind) (declaration : Syntax) : Bool :=
  declaration.isOfKind ``Parser.Command.declaration && declaration[1].isOfKind kind

def statesProposition (declaration : Syntax) : Bool :=
  declaration.isOfKind `lemma || [``Parser.Command.theorem, ``Parser.Command.example].any (declares · declaration)

end Mathesis
