module
public import Mathesis.Protocol
import Mathesis.Compat
import Mathesis.Premise.Splitter
import Mathesis.Proof.Own
import Mathesis.Proof.Spelling

/-! What the rules need to know of a constant. -/

open Lean Meta
namespace Mathesis

def explicitFields (constructor : Name) : MetaM Nat := do
  let info ← getConstInfoCtor constructor
  forallTelescope info.type fun xs _ =>
    Array.size <$> (xs.extract info.numParams).filterM fun x => return (← x.fvarId!.getBinderInfo).isExplicit

def quotientBehind? (info : ConstantInfo) : MetaM (Option String) := forallTelescope info.type fun xs result => do
  unless result.isSort do return none
  let type := mkAppN (.const info.name (info.levelParams.map .param)) xs
  if (← whnfUntil type ``Quotient).isSome then return "Quotient"
  return if (← whnfD type).isAppOf ``Quot then some "Quot" else none

public def describeConstant (name : Name) : MetaM (Option Constant) := do
  let env ← getEnv
  let some info := env.find? name | return none
  let origin := ((Compat.moduleOf? env name).map toString).getD ""
  let constant : Constant := { spelling := ← spellName name, kind := "other", origin, forms := formsOf? info.type }
  match info with
  | .inductInfo val =>
    let constructors ← val.ctors.toArray.mapM fun c => return (c.toString, ← explicitFields c)
    return some { constant with kind := "inductive", recursive := val.isRec, constructors }
  | .ctorInfo _ => return some { constant with kind := "constructor" }
  | .defnInfo _ =>
    unless ← isPlainDefinition name do return constant
    let bodies := if isOwn env name then bodiesOf env name else #[]
    let mentions := (← bodies.flatMapM ownDefinitionsIn).toList.eraseDups.toArray
    return some { constant with
      kind := "definition", recursive := ← isRecursiveDefinition name, quotient := ← quotientBehind? info
      uses := ((bodies.flatMap (·.getUsedConstants)).filter fun used => !isOwn env used || isMatcherCore env used).map toString
      mentions := (mentions.erase name).map toString }
  | _ => return constant

end Mathesis
