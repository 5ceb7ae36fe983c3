module
public import Lean
import Mathesis.Premise.Pattern
import Mathesis.Proof.Spelling

/-!
Instances of lemmas at the goal's terms and hypotheses, found by unification. `grind` instantiates a
lemma only when the goal has all of a pattern, so it misses many that one shared term would suggest.
-/

open Lean Meta Elab
namespace Mathesis

def instancesPerLemma := 2

def connectives : List Name := [``Eq, ``Ne, ``Iff, ``And, ``Or, ``Not, ``Exists, ``ite, ``OfNat.ofNat]

/-- The applications in it, the outermost first. -/
def applicationsIn (e : Expr) : MetaM (Array Expr) := do
  let parts ← (visibleSubterms (← instantiateMVars e)).run (← getEnv) |>.run' {}
  return parts.filter fun part => part.isApp && !part.hasLooseBVars && part.getAppFn.constName?.any (!connectives.contains ·)

def unifies (pattern term : Expr) : MetaM Bool :=
  pure (pattern.getAppFn.constName? == term.getAppFn.constName?) <&&> withReducibleAndInstances (isDefEq pattern term)

/-- Whether Lean finds all its implicit arguments, with no type to go by. -/
def isWholeTerm (text : String) : TermElabM Bool := withoutModifyingState do
  let .ok stx := Parser.runParserCategory (← getEnv) `term text | return false
  try return !(← Term.elabTermAndSynthesize stx none).hasMVar catch _ => return false

/-- An argument that is still unknown is bound by a `fun`, unless only such come after it. -/
def instanceText (name : Name) (holes : Array Expr) (binders : Array BinderInfo) : TermElabM (Option String) := do
  let known ← holes.mapM (·.mvarId!.isAssigned)
  let count := (known.popWhile (!·)).size
  let mut (bound, all, explicit) := (#[], #[], #[])
  for index in List.range count do
    let value ← instantiateMVars holes[index]!
    let mut word := "_"
    if !known[index]! then
      word := toString ((← getLCtx).getUnusedName (.mkSimple s!"x{bound.size + 1}"))
      bound := bound.push word
    else if !binders[index]!.isInstImplicit then
      let some text ← spellTerm value | return none
      word := if text.any (· == ' ') then s!"({text})" else text
    all := all.push word
    if binders[index]!.isExplicit then explicit := explicit.push word
  let (opening, head) := (if bound.isEmpty then "" else s!"fun {" ".intercalate bound.toList} => ", ← spellName name)
  let texts := [" ".intercalate (head :: explicit.toList), " ".intercalate (s!"@{head}" :: all.toList)].map (opening ++ ·)
  texts.findM? isWholeTerm

/-- With `first` unified, the other patterns and the premises take the first term that fits them. -/
def instanceAt (name : Name) (terms hypotheses : Array Expr) (first : Option (Nat × Expr)) : TermElabM (Option String) := do
  let (holes, binders, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels name))
  let patterns ← applicationsIn conclusion
  if let some (index, term) := first then
    unless ← unifies (patterns.getD index conclusion) term do return none
  let mut unused := hypotheses
  for hole in holes do
    if ← isProof hole <&&> not <$> hole.mvarId!.isAssigned then
      let premise ← instantiateMVars (← inferType hole)
      if let some h ← unused.findM? fun h => do unifies (orient premise) (orient (← instantiateMVars (← inferType h))) then
        hole.mvarId!.assign h
        unused := unused.erase h
  for pattern in patterns do
    if (← instantiateMVars pattern).hasExprMVar then discard <| terms.anyM (unifies pattern ·)
  if first.isNone && unused.size == hypotheses.size then return none
  for (hole, binder) in holes.zip binders do
    if ← pure binder.isInstImplicit <&&> not <$> hole.mvarId!.isAssigned then hole.mvarId!.assign (← synthInstance (← inferType hole))
  instanceText name holes binders

/-- The text of each, those of the earlier lemmas first. -/
public def lemmaInstances (goal : MVarId) (lemmas : Array Name) : TermElabM (Array String) := do
  let hypotheses := (← (← getLocalHyps).filterM (isProof ·)).reverse
  let terms ← (#[← goal.getType] ++ (← hypotheses.mapM (inferType ·))).flatMapM (applicationsIn ·)
  let heads (e : Expr) := e.getAppFn.constName?
  lemmas.flatMapM fun name => do
    let conclusion : Array Expr ← withoutModifyingState do
      applicationsIn (← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels name))).2.2
    let pairs : Array (Nat × Expr) := conclusion.zipIdx.flatMap fun (pattern, index) => (terms.filter (heads · == heads pattern)).map (index, ·)
    let starts : Array (Option (Nat × Expr)) := #[none] ++ (pairs.take 12).map some
    let mut found : Array String := #[]
    for first in starts do
      if found.size ≥ instancesPerLemma then break
      let attempt := withCurrHeartbeats (instanceAt name terms hypotheses first)
      if let some text ← withoutModifyingState <| tryCatchRuntimeEx attempt fun _ => return none then
        unless found.contains text do found := found.push text
    return found

end Mathesis
