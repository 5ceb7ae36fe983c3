module
public import Mathesis.Proof.State
import Mathesis.Compat

/-!
Finds the `sorry`s in a command. Each is wrapped in a node whose elaborator saves Lean's state
into the info tree and then does what `sorry` does. So a hole is seen exactly as a tactic in its
place would see it, before its declaration exists.
-/

open Lean Meta Elab
namespace Mathesis

public structure Site where
  start : Nat
  stop : Nat
  /-- `block` (a whole tactic block), `step`, `operand` (of a combinator), `term` or `argument`. -/
  place : String
  following : Array Nat := #[]
  /-- Whether Lean would try another way if the hole failed. -/
  isTentative : Bool := false
  /-- Whether it is in a `decreasing_by` for which Lean guesses the measure. -/
  isGuessed : Bool := false

public structure Capture where
  start : Nat
  declaration : Name
  /-- None if the hole is data. -/
  state : Option ProofState
  unfocused : Bool := false
  deriving TypeName

def tacticHole : SyntaxNodeKind := `Mathesis.tacticHole
def termHole : SyntaxNodeKind := `Mathesis.termHole
public def inContext : SyntaxNodeKind := `Mathesis.inContext

/-- Steers Lean's guess at a termination measure, and keeps the goals that it tries, as no info tree does. -/
public structure Steering where
  /-- How many more goals the holes are to fail on. -/
  toDecline : Nat := 0
  accepted : Array Capture := #[]

public instance : Inhabited Steering := ⟨{}⟩

public initialize steering : IO.Ref Steering ← IO.mkRef {}

/-- A hole with a second child is steered. -/
def record (stx : Syntax) (goal : Option MVarId) (unfocused := false) : TermElabM Unit := do
  let some (start, _) := Compat.span? stx | return
  let state ← goal.mapM fun goal => return { snapshot := ← Snapshot.take, goal : ProofState }
  let capture : Capture := { start, declaration := (← Term.getDeclName?).getD .anonymous, state, unfocused }
  if stx.getNumArgs > 1 && goal.isSome then
    let { toDecline, accepted } ← steering.get
    steering.set { toDecline := toDecline - 1, accepted := if toDecline > 0 then accepted else accepted.push capture }
    if toDecline > 0 then throwError "declined"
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
  let expected := expected.map fun type => (annotation? `noImplicitLambda type).getD type
  Term.tryPostponeIfNoneOrMVar expected
  if (← expected.mapM (wantsProof ·)).getD false then
    let hole : TSyntax `tactic := ⟨mkNode tacticHole stx.getArgs⟩
    Term.elabTerm (← `(by $hole:tactic)) expected
  else
    record stx none
    Term.elabTerm stx[0] expected

public def withHoleElaborators (env : Environment) : Environment :=
  env |> Compat.withElaborator Tactic.tacticElabAttribute tacticHole elabTacticHole
    |> Compat.withElaborator Term.termElabAttribute termHole elabTermHole
    |> Compat.withElaborator Tactic.tacticElabAttribute inContext fun stx => withSaveInfoContext (Tactic.evalTactic stx[0])

/-- Lean drops the lemmas that tactics make in a `decreasing_by`. This keeps them in the info tree. -/
public partial def keepingLemmas : Syntax → Syntax
  | stx@(.node info kind children) =>
    if stx.isQuot then stx
    else if kind == ``Parser.Termination.decreasingBy then stx.setArg 1 (mkNode inContext #[stx[1]])
    else .node info kind (children.map keepingLemmas)
  | stx => stx

def placeOf (isTactic : Bool) : List Syntax → String
  | siblings :: parent :: _ =>
    if isTactic then
      if !parent.isOfKind ``Parser.Tactic.tacticSeq1Indented && !parent.isOfKind ``Parser.Tactic.tacticSeqBracketed then "operand"
      else if siblings.getNumArgs == 1 then "block" else "step"
    else if siblings.isOfKind nullKind && parent.isOfKind ``Parser.Term.app then "argument" else "term"
  | _ => "term"

def backtracking : List String :=
  ["first", "solve", "try", "repeat", "repeat'", "repeat1'", "iterate", "any_goals", "fail_if_success"]

/-- Whether `ancestor` goes on if the hole at `start` fails. The last alternative has nothing to go on to. -/
def backtracks (start : Nat) (ancestor : Syntax) : Bool :=
  let keyword := ancestor[0].getAtomVal
  let isInLast := (ancestor[1].getArgs.back?.bind Compat.span?).any (·.1 ≤ start)
  backtracking.contains keyword && !((keyword == "first" || keyword == "solve") && isInLast)

def guessesMeasure (ancestor : Syntax) : Bool :=
  ancestor.isOfKind ``Parser.Termination.suffix && !ancestor[0][0].isOfKind ``Parser.Termination.terminationBy

/-- With `steers`, the holes for a guessed measure follow `steering`. -/
public partial def markHoles (stx : Syntax) (ancestors : List Syntax := []) (steers := false) :
    StateM (Array Site) Syntax := do
  let .node info kind children := stx | return stx
  if stx.isQuot then return stx
  let isTactic := kind == ``Parser.Tactic.tacticSorry || kind == ``Parser.Tactic.tacticAdmit
  if isTactic || kind == ``Parser.Term.sorry then
    let some (start, stop) := Compat.span? stx | return stx
    let place := placeOf isTactic ancestors
    let steps := if place == "step" then (ancestors.headD .missing).getSepArgs.filterMap Compat.span? else #[]
    let ends := (steps.map (·.2)).filter (· > stop)
    let isGuessed := ancestors.any guessesMeasure
    let site : Site := { start, stop, place, isGuessed
                         following := ends.take 3 ++ (ends.extract 3).back?.toArray
                         isTentative := isGuessed || ancestors.any (backtracks start) }
    -- Ambiguous notation is parsed once for each reading.
    modify fun sites => if sites.any (·.start == start) then sites else sites.push site
    let parts := if steers && isGuessed then #[stx, mkNullNode] else #[stx]
    if isTactic then return mkNode tacticHole parts
    -- Lean introduces implicit variables for a `sorry`, but not for the `by` that takes its place.
    return mkNode ``Parser.Term.noImplicitLambda #[mkAtom "no_implicit_lambda%", mkNode termHole parts]
  return .node info kind (← children.mapM (markHoles · (stx :: ancestors) steers))

public def capturesIn (trees : PersistentArray InfoTree) : Array Capture :=
  trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun _ info found =>
    match info with
    | .ofCustomInfo { value, .. } => found ++ (value.get? Capture).toArray
    | _ => found

end Mathesis
