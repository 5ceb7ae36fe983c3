module
public import Mathesis.Program.Truth

/-! Draws values for the variables of a context, at which its hypotheses hold. -/

open Lean Meta
namespace Mathesis

public structure Input where
  terms : Array Expr := #[]
  values : Array Value := #[]
  /-- Of the least sure hypothesis. -/
  truth : Truth := certain

/-- Each variable, with its test if it is a hypothesis. -/
public abbrev Binders := Array (Expr × Option Test)

/-- With a machine for statements over `xs`. What a program prints when it panics is thrown away. -/
public def withMachine {α : Type} (xs : Array Expr) (statement : Expr) (action : RunM α) : MetaM α := do
  let types ← xs.filterM fun x => do
    let type ← whnf (← inferType x)
    return type.isSort && !type.isProp
  let machine ← Machine.new (← literalsBehind (← mkForallFVars xs statement)) types
  return (← IO.FS.withIsolatedStreams (action.run machine)).2

public unsafe def bindersOf (xs : Array Expr) : RunM Binders := xs.mapIdxM fun index x => do
  let type ← inferType x
  let isFact ← isProp type <&&> return (← isClass? type).isNone
  if isFact then return (x, some (← testOf (xs.take index) type)) else return (x, none)

/-- `kept` gives the terms that are not to be drawn anew. Equal values are made likely. -/
unsafe def drawFor (binders : Binders) (input : Input) (size : Nat) (kept : Nat → Option Expr) : RunM Input := do
  let (index, xs) := (input.terms.size, binders.map (·.1))
  let some (x, test) := binders[index]? | return input
  let written ← inferType x
  let type := written.replaceFVars (xs.take index) input.terms
  let mut truth := input.truth
  let term ← if let some test := test then
      truth := min truth (← test.run input.values)
      pure (madeUpProof type)
    else if (← read).types.contains x then pure (mkConst ``Nat)
    else if (← isClass? type).isSome then synthInstance type
    else
      let alike ← (input.terms.zip xs).filterM fun (_, y) => return (← inferType y) == written
      let old ← (kept index).filterM fun term => do isDefEq (← inferType term) type
      old.getDM do if !alike.isEmpty && (← roll 4) == 0 then (·.1) <$> pick alike else sample type size
  let some value ← evaluate Value term | throwError "a value takes too long"
  let input := { terms := input.terms.push term, values := input.values.push value, truth }
  if truth ≤ undecided then throwError "a hypothesis does not hold" else drawFor binders input size kept

public unsafe def draw (binders : Binders) (size : Nat) (kept : Nat → Option Expr := fun _ => none) : RunM (Option Input) :=
  observing? (drawFor binders {} size kept)

end Mathesis
