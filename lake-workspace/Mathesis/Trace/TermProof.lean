module
public import Mathesis.Trace.Steps
public import Mathesis.Proof.State
import Mathesis.Compat
import Mathesis.Source.Syntax

/-! A proof in term mode is one step, if it applies a lemma. The `by` blocks in it are its subgoals. -/

open Lean Meta Elab
namespace Mathesis

/-- The outermost tactics of a proof that is one `by` block. -/
public def scriptOf (declaration : Syntax) : Array Span :=
  match (bodyOf? declaration).filter (·.isOfKind ``Parser.Term.byTactic) with
  | some block => block[1][0][0].getSepArgs.filterMap writtenSpan?
  | none => #[]

partial def findTerm? (stx : Syntax) (context : Option ContextInfo) :
    InfoTree → Option (ContextInfo × TermInfo × InfoTree)
  | .hole _ => none
  | .context inner tree => findTerm? stx (inner.mergeIntoOuter? context) tree
  | tree@(.node info children) =>
    match context, info with
    | some context, .ofTermInfo term =>
      if term.stx.getKind == stx.getKind && writtenSpan? term.stx == writtenSpan? stx && term.expectedType?.isSome
      then some (context, term, tree) else none
    | _, _ => children.findSome? (findTerm? stx context)

def appliesLemma (term : Expr) : MetaM Bool := do
  let .const head _ := (← instantiateMVars term).consumeMData.getAppFn | return false
  let env ← getEnv
  let eliminates := isAuxRecursor env head || (← isRec head) || (← isMatcher head)
  return !eliminates && !(env.find? head matches some (.ctorInfo _)) && head != ``sorryAx && (← isProof term)

/-- The step, with the steps of the blocks in it. -/
def termStep? (walk : Walk) (trees : Array InfoTree) (declaration : Syntax) : IO (Option Step) := do
  let some value := bodyOf? declaration | return none
  if [``Parser.Term.byTactic, ``Lean.calc].contains value.getKind then return none
  let some (context, term, tree) := trees.findSome? (findTerm? value none) | return none
  let snapshot := Snapshot.ofContext context context.mctx
  snapshot.runIO <| withLCtx term.lctx #[] <| withLocalInstances (term.lctx.foldr (· :: ·) []) do
    unless ← appliesLemma term.expr do return none
    let goal ← mkFreshExprSyntheticOpaqueMVar (← term.expectedType?.getDM (inferType term.expr))
    let inner := runsIn { walk with context } tree
    let mctx ← getMCtx
    return some <| .mk value { context with ngen := ← getNGen } none ⟨mctx, [goal.mvarId!]⟩ ⟨mctx, []⟩
      (openedBy inner) (inner.flatMap (·.steps))

/-- All the steps of a command, each once. -/
public def stepsIn (walk : Walk) (trees : Array InfoTree) (command : Syntax) : IO (Array Step) := do
  let terms ← (declarationsIn command).filterMapM (termStep? walk trees)
  let spanOf : Step → Span | .mk stx .. => (Compat.span? stx).getD (0, 0)
  let isNested step := terms.any fun term => (spanOf term).1 ≤ (spanOf step).1 && (spanOf step).2 ≤ (spanOf term).2
  let tactics := trees.flatMap (runsIn walk) |>.flatMap (·.steps) |>.filter (!isNested ·)
  return (lastTakers (tactics ++ terms)).run' {} |>.run

end Mathesis
