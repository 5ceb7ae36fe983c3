module
public import Mathesis.Proof.State
import Mathesis.Compat

/-!
Finds the `sorry`s in a command. Each is wrapped in a node whose elaborator saves Lean's state
into the info tree and then does what `sorry` does. So a hole is seen exactly as a tactic in its
place would see it, before its declaration exists, and one in an abandoned branch is not seen.
-/

open Lean Meta Elab
namespace Mathesis

public structure Site where
  start : Nat
  stop : Nat
  /-- `block` (a whole tactic block), `step`, `operand` (of a combinator), `term` or `argument`. -/
  place : String
  following : Array Nat := #[]

public structure Capture where
  start : Nat
  declaration : Name
  /-- None if the hole is data. -/
  state : Option ProofState
  unfocused : Bool := false
  deriving TypeName

def tacticHole : SyntaxNodeKind := `Mathesis.tacticHole
def termHole : SyntaxNodeKind := `Mathesis.termHole

def record (stx : Syntax) (goal : Option MVarId) (unfocused := false) : TermElabM Unit := do
  let some (start, _) := Compat.span? stx | return
  let state ← goal.mapM fun goal => return { snapshot := ← Snapshot.take, goal : ProofState }
  let capture : Capture := { start, declaration := (← Term.getDeclName?).getD .anonymous, state, unfocused }
  pushInfoLeaf <| .ofCustomInfo { stx, value := .mk capture }

/-- A type that failed to elaborate counts, so that its hole is reported as an error. -/
def wantsProof (type : Expr) : MetaM Bool :=
  return (← isProp type) || (← instantiateMVars type).hasSyntheticSorry

def elabTacticHole : Tactic.Tactic := fun stx => Tactic.withMainContext do
  let goal ← Tactic.getMainGoal
  let isProof ← wantsProof (← goal.getType)
  record stx (if isProof then some goal else none) ((← Tactic.getUnsolvedGoals).length > 1)
  goal.admit (synthetic := false)

def elabTermHole : Term.TermElab := fun stx expected => do
  Term.tryPostponeIfNoneOrMVar expected
  if (← expected.mapM (wantsProof ·)).getD false then
    let hole : TSyntax `tactic := ⟨mkNode tacticHole #[stx[0]]⟩
    Term.elabTerm (← `(by $hole:tactic)) expected
  else
    record stx none
    Term.elabTerm stx[0] expected

public def withHoleElaborators (env : Environment) : Environment :=
  env |> Compat.withElaborator Tactic.tacticElabAttribute tacticHole elabTacticHole
    |> Compat.withElaborator Term.termElabAttribute termHole elabTermHole

def placeOf (isTactic : Bool) : List Syntax → String
  | siblings :: parent :: _ =>
    if isTactic then
      if !parent.isOfKind ``Parser.Tactic.tacticSeq1Indented && !parent.isOfKind ``Parser.Tactic.tacticSeqBracketed then "operand"
      else if siblings.getNumArgs == 1 then "block" else "step"
    else if siblings.isOfKind nullKind && parent.isOfKind ``Parser.Term.app then "argument" else "term"
  | _ => "term"

public partial def markHoles (stx : Syntax) (ancestors : List Syntax := []) : StateM (Array Site) Syntax := do
  let .node info kind children := stx | return stx
  if stx.isQuot then return stx
  let isTactic := kind == ``Parser.Tactic.tacticSorry || kind == ``Parser.Tactic.tacticAdmit
  if isTactic || kind == ``Parser.Term.sorry then
    let some (start, stop) := Compat.span? stx | return stx
    let place := placeOf isTactic ancestors
    let steps := if place == "step" then (ancestors.headD .missing).getSepArgs.filterMap Compat.span? else #[]
    let ends := (steps.map (·.2)).filter (· > stop)
    modify (·.push { start, stop, place, following := ends.take 3 ++ (ends.extract 3).back?.toArray })
    return mkNode (if isTactic then tacticHole else termHole) #[stx]
  return .node info kind (← children.mapM (markHoles · (stx :: ancestors)))

public def capturesIn (trees : PersistentArray InfoTree) : Array Capture :=
  trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun _ info found =>
    match info with
    | .ofCustomInfo { value, .. } => found ++ (value.get? Capture).toArray
    | _ => found

end Mathesis
