module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Premise.Pattern
import Mathesis.Proof.Own

/-! A constant as the Brain reads it: the symbols in each part of its type. -/

open Lean Meta
namespace Mathesis

def symbolsPerRegion := 10

def symbolsIn (terms : Array Expr) : PatternM (Array String) := do
  let symbols := (← terms.flatMapM visibleSubterms).filterMap fun e =>
    (e.nat?.map toString) <|> e.getAppFn.constName?.map toString
  return (symbols.toList.eraseDups.take symbolsPerRegion).toArray

/-- The conclusion's head, its operands but the last, the last, hypotheses, and variables' types. -/
def regionsOf (type : Expr) : PatternM (Array (Array String)) := do
  let mut (hypotheses, variables, rest) := (#[], #[], type.consumeMData)
  while rest.isForall do
    if rest.binderInfo.isInstImplicit || rest.bindingBody!.hasLooseBVar 0
    then variables := variables.push rest.bindingDomain!
    else hypotheses := hypotheses.push rest.bindingDomain!
    rest := rest.bindingBody!.consumeMData
  let head := rest.getAppFn.constName?
  let operands ← explicitArguments (head.getD .anonymous) rest
  let parts := #[operands.pop, operands.back?.toArray, hypotheses, variables]
  return #[head.toArray.map toString] ++ (← parts.mapM symbolsIn)

def explicitArity : Expr → Nat
  | .forallE _ _ body info => explicitArity body + if info.isExplicit then 1 else 0
  | _ => 0

def signatureKind (info : ConstantInfo) : MetaM String := do
  if Compat.isTheorem (← getEnv) info.name then return "theorem"
  return if ← isPlainDefinition info.name then "definition" else "other"

/-- Leaves out the names that are no constant. -/
public def signaturesOf (names : Array String) : MetaM (Array Signature) := do
  let env := (← getEnv).setExporting false
  let simp ← getSimpTheorems
  let infos := names.filterMap (env.find? ·.toName)
  let regions : Array _ := (infos.mapM (regionsOf ·.type) : PatternM _).run env |>.run' {}
  (infos.zip regions).mapM fun (info, regions) => do
    let isImported := (env.getModuleIdxFor? info.name).isSome
    let ranges ← if isImported then pure none else findDeclarationRanges? info.name
    return {
      name := info.name.toString, kind := ← signatureKind info, regions, arity := explicitArity info.type
      isSimp := simp.isLemma (.decl info.name) || simp.isDeclToUnfold info.name
      line := if isImported then none else some ((ranges.map (·.range.pos.line)).getD 0) }

end Mathesis
