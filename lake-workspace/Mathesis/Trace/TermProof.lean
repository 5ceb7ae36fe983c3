module
public import Mathesis.Trace.Steps
public import Mathesis.Proof.State
import Mathesis.Compat

/-! A proof in term mode is one step, if it applies a lemma. The `by` blocks in it are its subgoals. -/

open Lean Meta Elab
namespace Mathesis

def valueOf? (command : Syntax) : Option Syntax :=
  (command.find? (·.isOfKind ``Parser.Command.declValSimple)).map (·[1])

/-- The outermost tactics of a proof that is one `by` block. -/
public def scriptOf (command : Syntax) : Array Span :=
  match (valueOf? command).filter (·.isOfKind ``Parser.Term.byTactic) with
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
public def termStep? (walk : Walk) (command : Syntax) (trees : Array InfoTree) : IO (Option Step) := do
  let some value := valueOf? command | return none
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

end Mathesis
