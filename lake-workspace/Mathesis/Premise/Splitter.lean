module
public import Lean

/-! Recognises the lemmas that split an element into cases, by their statements. -/

open Lean
namespace Mathesis

def binderTypes : Expr → List Expr
  | .forallE _ type body _ => type :: binderTypes body
  | _ => []

/-- For an induction principle, which concludes `motive x`, the type of `x`. -/
public def eliminated? (statement : Expr) : Option Expr := do
  let .app (.bvar motive) (.bvar subject) := statement.getForallBody | none
  let types := (binderTypes statement).reverse
  guard <| (← types[motive]?).getForallBody.isSort && subject < motive
  types[subject]?

/-- The pattern, and whether each of its alternatives has an equation for the variable `subject`. -/
partial def formsIn (subject : Nat) (e : Expr) : String × Bool :=
  match e.getAppFn.constName?, e.getAppArgs with
  | some ``Or, #[left, right] =>
    let (left, right) := (formsIn subject left, formsIn subject right)
    (s!"({left.1} | {right.1})", left.2 && right.2)
  | some ``And, #[left, right] =>
    let (left, right) := (formsIn subject left, formsIn subject right)
    (s!"⟨{left.1}, {right.1}⟩", left.2 || right.2)
  | some ``Exists, #[_, .lam name _ body _] =>
    let inner := formsIn (subject + 1) body
    ("⟨{" ++ name.eraseMacroScopes.toString ++ "}, " ++ inner.1 ++ "⟩", inner.2)
  | some ``Eq, #[_, left, right] =>
    let defines (one other : Expr) := one == .bvar subject && !other.hasLooseBVar subject
    if defines left right || defines right left then ("rfl", true) else ("{h}", false)
  | _, _ => ("{h}", false)

/-- For "every `x` has one of these forms", with `x` its one explicit argument: the type of `x`, and the pattern. -/
public def formed? : Expr → Option (Expr × String)
  | .forallE _ type body binder =>
    if !binder.isExplicit then formed? body
    else
      let (pattern, isComplete) := formsIn 0 body
      if isComplete && !body.isEq then some (type, pattern) else none
  | _ => none

public def formsOf? (statement : Expr) : Option String := (formed? statement).map (·.2)

end Mathesis
