module
public import Lean
import Mathesis.Compat

/-!
Constants as closures over Lean's own runtime objects. A constant that has no code of its own, such
as a constructor or a matcher, gets a wrapper, so only the compiler knows how values are laid out.
-/

open Lean Meta
namespace Mathesis

/-- A boxed object of any type. Types and proofs are all `erasedValue`. -/
public abbrev Value := NonScalar

@[noinline] public unsafe def toValue {α : Type} (a : α) : Value := unsafeCast a

@[noinline] public unsafe def ofValue {α : Type} (value : Value) : α := unsafeCast value

public unsafe def erasedValue : Value := toValue ()

@[noinline] public unsafe def applyValue (function argument : Value) : Value :=
  (ofValue function : Value → Value) argument

/-- Each with its declaration, since an edit may give the name to another. -/
initialize natives : IO.Ref (NameMap (ConstantInfo × Value)) ← IO.mkRef {}

public unsafe def nativeValue (name : Name) : MetaM Value := do
  let info ← getConstInfo name
  if let some (known, value) := (← natives.get).find? name then
    if ptrAddrUnsafe known == ptrAddrUnsafe info then return value
  let env ← getEnv
  let isLeansOwn := (Compat.moduleOf? env name).any ([`Init, `Std].contains ·.getRoot)
  -- Elsewhere, the compiler may know of a version that is far faster.
  let direct := if isLeansOwn then (Compat.evalConstant Value env name).toOption else none
  let value ← direct.getDM <| withLCtx {} {} do
    Compat.evalTerm Value (← etaExpand (.const name (info.levelParams.map fun _ => .succ .zero)))
  natives.modify (·.insert name (info, value))
  return value

end Mathesis
