module
public import Mathesis.Trace.Steps
public import Mathesis.Proof.State
import Mathesis.Graph.Encode
import Mathesis.Proof.Branch

/-! The goals of a command's steps. Most serve several steps, and are printed and encoded once. -/

open Lean Meta Elab
namespace Mathesis

public structure GoalTable where
  goals : Array TracedGoal := #[]
  /-- For each goal, the term behind each entity of its graph. -/
  terms : Array (Array Expr) := #[]
  indices : Std.HashMap (MVarId × UInt64) Nat := {}
  /-- Types and instances found so far. A command's goals share most of them. -/
  cache : Meta.Cache := {}

/-- A goal changes when a metavariable in it gets a value. -/
def stamp (goal : MVarId) : MetaM UInt64 := do
  let decl ← goal.getDecl
  decl.lctx.foldlM (init := mixHash (hash decl.userName) (hash (← instantiateMVars decl.type))) fun sum entry =>
    return mixHash sum (hash (← instantiateMVars entry.type))

public def graphOf? (goal : MetaM MVarId) : MetaM (Option (Graph × Array Expr)) :=
  tryCatchRuntimeEx (withCurrHeartbeats do
    let goal ← goal
    discard <| nameInaccessibles goal (afterInduction := false)
    let (graphs, terms) ← encodeGoals [goal]
    return graphs[0]?.map (·, terms)) fun _ => pure none

public def indicesOf (table : IO.Ref GoalTable) (context : ContextInfo) (goals : Goals) : IO (Array Nat) := do
  if goals.ids.isEmpty then return #[]
  let snapshot := { Snapshot.ofContext context goals.mctx with metaState.cache := (← table.get).cache }
  snapshot.runIO <| goals.ids.toArray.mapM fun goal => do
    let key := (goal, ← stamp goal)
    if let some index := (← table.get).indices[key]? then return index
    let text := toString (← withCurrHeartbeats (Meta.ppGoal goal))
    let encoded ← graphOf? (pure goal)
    let cache := (← getThe Meta.State).cache
    table.modifyGet fun t => (t.goals.size, {
      cache
      goals := t.goals.push { text, graph := encoded.map (·.1) }
      terms := t.terms.push ((encoded.map (·.2)).getD #[])
      indices := t.indices.insert key t.goals.size })

end Mathesis
