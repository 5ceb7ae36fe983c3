module
public import Lean
import Mathesis.Compat
import Mathesis.Source.Syntax

/-! Leaves out what no later command depends on, so as to reach a goal sooner. -/

open Lean
namespace Mathesis

public def sorryAt (stx : Syntax) : Syntax :=
  mkNode ``Parser.Term.sorry #[.atom (SourceInfo.fromRef stx (canonical := true)) "sorry"]

/-- No later command can tell how a theorem was proved, unless by `rfl` or with helpers of its own. -/
def skippableProof? (declaration : Syntax) : Option Syntax := do
  guard (statesProposition declaration)
  guard (declaration.find? (·.isOfKind ``Parser.Term.letRecDecl)).isNone
  let value ← declaration.find? isValue
  guard <| value.isOfKind ``Parser.Command.declValSimple && !value[1].isIdent
  return value[1]

public def replacing (parts : Array Syntax) (replacement : Syntax → Syntax) (command : Syntax) : Syntax :=
  command.replaceM (m := Id) fun node =>
    if parts.any fun part => part.getKind == node.getKind && Compat.span? part == Compat.span? node
    then some (replacement node) else none

public def withoutProofs (command : Syntax) : Syntax :=
  replacing ((declarationsIn command).filterMap skippableProof?) sorryAt command

/-- A command such as `#eval`, which may be slow or have effects that must not happen twice. -/
public def runsCode (command : Syntax) : Bool :=
  (declarationsIn command).any fun part =>
    ["#", "run_"].any (part[0].getAtomVal.startsWith ·) || part[1].getAtomVal.startsWith "#"

end Mathesis
