module
public import Lean

/-! Universe levels as JSON. -/

public section
open Lean
namespace Mathesis

/-- Metavariables are numbered by first appearance, so equal goals get equal text. -/
def encodeLevel : Level → StateM (Array LMVarId) Json
  | .zero => return (0 : Nat)
  | .param name => return name.toString
  | .succ level => return .arr #["succ", ← encodeLevel level]
  | .max a b => return .arr #["max", ← encodeLevel a, ← encodeLevel b]
  | .imax a b => return .arr #["imax", ← encodeLevel a, ← encodeLevel b]
  | .mvar id => do
    modify fun seen => if seen.contains id then seen else seen.push id
    return .arr #["?", toJson ((← get).idxOf id)]

partial def decodeLevel : Json → StateT (Std.HashMap String Level) MetaM Level
  | .num _ => return .zero
  | .str name => return .param name.toName
  | .arr #[.str "succ", level] => return .succ (← decodeLevel level)
  | .arr #[.str "max", a, b] => return .max (← decodeLevel a) (← decodeLevel b)
  | .arr #[.str "imax", a, b] => return .imax (← decodeLevel a) (← decodeLevel b)
  | .arr #[.str "?", index] => do
    if let some level := (← get)[index.compress]? then return level
    let level ← Meta.mkFreshLevelMVar
    modify (·.insert index.compress level)
    return level
  | other => throwError "malformed-graph: {other.compress} is no universe level"

end Mathesis
