module
public import Lean
import Mathesis.Premise.Pattern
import Mathesis.Proof.Spelling

/-!
Middle terms for a `calc`. A fact that relates a part of one side of the goal to another term gives
one: that side, with the other term in the part's place. Equations are left to `rw`.
-/

open Lean Meta Elab
namespace Mathesis

def relation? (statement : Expr) : MetaM (Option (Name × Expr × Expr)) := do
  let statement := orient (← instantiateMVars statement).consumeMData
  let (some head, .app (.app _ left) right) := (statement.getAppFn.constName?, statement) | return none
  if [``Eq, ``Iff, ``And, ``Or].contains head then return none
  return if ← withReducible (isDefEq (← inferType left) (← inferType right)) then some (head, left, right) else none

/-- The two statements of the chain, if `fact` fits the goal's left side, or else its right. -/
def chain? (goal : Name × Expr × Expr) (fact : Expr) (onLeft isReversed : Bool) : MetaM (Option (Expr × Expr)) := do
  let (wanted, first, last) := goal
  let (arguments, binders, conclusion) ← forallMetaTelescope (← inferType fact)
  let some (known, left, right) ← relation? conclusion | return none
  if isReversed && [``LE.le, ``LT.lt, ``HasSubset.Subset, ``Dvd.dvd].contains known then return none
  let (part, other) := if onLeft != isReversed then (left, right) else (right, left)
  if part.getAppFn.isMVar then return none
  let around ← kabstract (if onLeft then first else last) part
  unless around.hasLooseBVars do return none
  synthAppInstances .anonymous (← mkFreshExprMVar none).mvarId! arguments binders false false
  let middle ← instantiateMVars (around.instantiate1 other)
  if middle.hasExprMVar || middle == first || middle == last then return none
  let rest := if known == ``LT.lt && wanted == ``LT.lt then ``LE.le else wanted
  let (opening, closing) := if onLeft then (known, rest) else (rest, known)
  return some (← mkAppM opening #[first, middle], ← mkAppM closing #[middle, last])

/-- For the hypotheses and then `lemmas`: the fact's name, and the two steps of each chain. -/
public def middles (goal : MVarId) (lemmas : Array Name) : TermElabM (Array (String × String × String)) := do
  let some wanted ← relation? (← goal.getType) | return #[]
  let hypotheses ← (← getLocalHyps).filterM (isProof ·)
  let mut found := #[]
  let facts : Array (Expr ⊕ Name) := hypotheses.map .inl ++ lemmas.map .inr
  for fact in facts do
    for (onLeft, isReversed) in [(true, false), (false, false), (true, true), (false, true)] do
      let spelt : TermElabM (Option (String × String × String)) := do
        let (name, proof) ← match fact with
          | .inl hypothesis => pure (← hypothesis.fvarId!.getUserName, hypothesis)
          | .inr name => pure (name, ← mkConstWithFreshMVarLevels name)
        let some (first, second) ← chain? wanted proof onLeft isReversed | return none
        let (some first, some second) := (← spellTerm first, ← spellTerm second) | return none
        return some (name.toString, first, second)
      let chain ← withoutModifyingState <| tryCatchRuntimeEx (withCurrHeartbeats spelt) fun _ => return none
      found := found ++ chain.toArray
  return found

end Mathesis
