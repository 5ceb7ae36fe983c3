module
public import Mathesis.Source.Document
import Mathesis.Source.Syntax

/-!
The constants that a command of the open file names. They are read from its syntax, since a skimmed
proof has no term. For an imported module, its `.ilean` file has the same.
-/

open Lean Meta Elab
namespace Mathesis

/-- The identifiers of the command's proof or value that come before the hole. -/
public def Passed.identifiers (passed : Passed) : Array Syntax :=
  (((passed.stx.find? isValue).map Mathesis.identifiers).getD #[]).filter fun ident =>
    (Compat.span? ident).any fun (start, stop) => start < stop && passed.hole.all (stop ≤ ·)

/-- What `name` means within the command: a constant, and the fields after it. -/
public def Passed.resolve (passed : Passed) (name : Name) : MetaM (Option (Name × List String)) := do
  let scope := passed.before.scopes.head!
  let declared := declaredName passed.stx passed.before
  let within := if scope.currNamespace.isPrefixOf declared.getPrefix then declared.getPrefix else scope.currNamespace
  withTheReader Core.Context (Compat.withScope within scope.openDecls) do return (← resolveGlobalName name).head?

public def Passed.hasProof (passed : Passed) : Bool :=
  let isStep (token : Syntax) := (token.isIdent || (token.isAtom && ![":=", "by", "sorry"].contains token.getAtomVal))
    && (Compat.span? token).any fun (_, stop) => passed.hole.all (stop ≤ ·)
  ((passed.stx.find? isValue).bind (·.find? isStep)).isSome && (declarationsIn passed.stx).any fun part =>
    statesProposition part || declares ``Parser.Command.instance part

/-- A field, as in `h.trans`, is looked for in the namespace of each constant of the statement. -/
public def citing (passed : Passed) : MetaM Citing := do
  let (env, name) := (← getEnv, declaredName passed.stx passed.before)
  let mut (cited, fields) := (#[], #[])
  for ident in passed.identifiers do
    let written := ident.getId.eraseMacroScopes
    match ← passed.resolve written with
    | some (constant, rest) => (cited, fields) := (cited.push constant, fields ++ rest.map Name.mkSimple)
    | none => fields := fields ++ written.components
  let declared := (env.find? name <|> env.find? (mkPrivateName env name)).map (·.type.getUsedConstants)
  for owner in (declared.getD #[]).toList ++ [``Eq, ``Iff] do
    cited := cited ++ (fields.map (owner ++ ·)).filter env.contains
  let line := (passed.input.fileMap.toPosition ⟨((Compat.span? passed.stx).map (·.1)).getD 0⟩).line
  return { name := displayName name, line, hasProof := passed.hasProof
           cited := (Std.HashSet.ofArray (cited.map displayName)).toArray }

end Mathesis
