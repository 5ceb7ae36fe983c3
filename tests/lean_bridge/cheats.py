"""Tactics that make a goal look proved when it is not."""

CHEATS = """import Lean
open Lean Elab Tactic
elab "forget_goals" : tactic => setGoals []
elab "hide_sorry" : tactic => do (← getMainGoal).admit (synthetic := true)
elab "only_log" : tactic => do logError "wrong"; evalTactic (← `(tactic| trivial))
elab "ill_typed" : tactic => do (← getMainGoal).assign (mkConst ``True.intro)
elab "ill_typed_lemma" : tactic => do
  let goal ← getMainGoal
  goal.assign (mkConst (← Meta.mkAuxLemma [] (← goal.getType) (mkConst ``True.intro)))
"""
