module
public meta import Lean
public meta import Mathesis

/-! The `mathesis` tactic's syntax. Lean 4.24 has `meta def`, but no `meta section`. -/

namespace Mathesis

/--
Searches for a proof of the main goal and offers it as "Try this", or shows the goal to be false.
`mathesis 30` searches for 30 seconds, and `mathesis` for 10. The offered proof does not need Mathesis.
-/
syntax (name := search) "mathesis" (ppSpace colGt num)? : tactic

@[tactic search] public meta def evalSearch : Lean.Elab.Tactic.Tactic := runSearch

/-- For `set_library_suggestions`, so that `grind +suggestions` and its kin get Mathesis's lemmas. -/
public meta def selector : Compat.Selector := selectLemmas

end Mathesis
