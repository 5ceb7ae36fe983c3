module
public import Mathesis.Proof.State
import Mathesis.Compat

/-!
Lean's caches of instances, types and unifications, handed from each tactic to the next. With
Mathlib, a tactic spends much of its time finding what the one before it has found.

Lean itself keeps these caches when it backtracks. They stay right because no name of a variable is
ever given out twice, so each tactic here gets names of its own.

Lean empties them whenever a tactic adds a lemma, as `grind` and `simp` do on the way. So the lemmas
stay too, for the next tactic on the same goal, and then need not be added again.
-/

open Lean Elab
namespace Mathesis

/-- `above` is that of the goal that this one came from. -/
public def Caches.new (snapshot : Snapshot) (above : Option Caches) : IO Caches := do
  let { env, cache, ngen, .. } := snapshot.coreState
  let shared ← (above.map (·.shared)).getDM <|
    IO.mkRef { core := cache, terms := snapshot.metaState.cache, names := { namePrefix := ngen.curr.str "try" } }
  return { shared, env := ← IO.mkRef env }

public def Caches.using {α : Type} (caches : Caches) (action : TermElabM α) : TermElabM α := do
  let (ngen, before) ← caches.shared.modifyGet fun shared =>
    let (own, names) := shared.names.mkChild
    ((own, shared), { shared with names })
  let env ← caches.env.get
  modifyThe Core.State ({ · with env, ngen, cache := before.core })
  modifyThe Meta.State ({ · with cache := before.terms })
  try action
  finally
    let { env, cache := core, .. } ← getThe Core.State
    let terms := Compat.addInstances (← caches.shared.get).terms (← getThe Meta.State).cache
    caches.env.set env
    caches.shared.modify ({ · with core, terms })

end Mathesis
