module
public import Mathesis.Protocol
public import Mathesis.Program.Inputs

/-!
Tests a statement on random inputs, shrinks one at which it fails, and sketches a proof of its
negation. The sketch leaves each part that only needs computing to a tactic, whose place is `□`.
-/

open Lean Meta
namespace Mathesis

def maxDraws := 700
def maxShrinks := 40
def drawsPerSize := 40

def termText (term : Expr) : MetaM String := withOptions (·.setBool `pp.deepTerms true) do
  return ((← ppExpr term).pretty 100000).replace "⋯" "(by decide)"

unsafe def truthOf (p : Expr) : RunM Truth := do (← testOf #[] p).run #[]

/-- A leaf says what it proves if that takes a `match` to see, since `decide` does not look through one. -/
def ascription (written p : Expr) : MetaM String := do
  unless ← isMatcherApp written.consumeMData do return "_"
  return s!"({← withOptions (·.setBool `pp.structureInstanceTypes true) (termText p)})"

/-- A term at which the body has the wanted truth. The statement's own terms are the likeliest. -/
unsafe def witnessOf? (domain body : Expr) (wanted : Bool) : RunM (Option Expr) := do
  let parts ← IO.mkRef (← instancesOf domain)
  body.forEach fun part => do
    let isValue := !part.hasLooseBVars && (part.int?.isSome || part.isStringLit || part.isCharLit)
    if ← pure isValue <&&> do isDefEq (← inferType part) domain then parts.modify (·.push part)
  (← parts.get).findM? fun term => return (← truthOf (body.instantiate1 term)) == if wanted then certain else 0

def opened (p : Expr) : MetaM Expr := do
  if let some matcher ← matchMatcherApp? p.consumeMData then
    return ← whnfCore { matcher with discrs := ← matcher.discrs.mapM (reduce ·) }.toExpr
  let p ← whnfCore p
  let some name := p.getAppFn.constName? | return p
  if ← isOwnDefinition name <&&> not <$> isRecursiveDefinition name then whnfCore (← unfoldDefinition p) else return p

mutual

unsafe def proofSketch (written : Expr) : RunM String := do
  let p ← opened written
  match p.getAppFn.constName?, p.getAppArgs with
  | ``And, #[a, b] => return s!"⟨{← proofSketch a}, {← proofSketch b}⟩"
  | ``Or, #[a, b] =>
    if (← truthOf a) ≥ (← truthOf b) then return s!"(Or.inl {← proofSketch a})" else return s!"(Or.inr {← proofSketch b})"
  | ``Not, #[a] => return s!"(fun h => {← denialSketch a "@h"})"
  | ``Exists, #[domain, .lam _ _ body _] =>
    let some term ← witnessOf? domain body true | return "(by □)"
    return s!"⟨{← termText term}, {← proofSketch (body.instantiate1 term)}⟩"
  | _, _ => return s!"(@id {← ascription written p} (by □))"

/-- A proof of `False`. `evidence` proves `p`, and is an application that starts with `@`. -/
unsafe def denialSketch (written : Expr) (evidence : String) : RunM String := do
  let p ← opened written
  let computed := s!"@absurd {← ascription written p} _ ({evidence}) (by □)"
  if let .forallE _ domain body _ := p then
    if ← isProp domain then
      return ← denialSketch (body.instantiate1 (madeUpProof domain)) s!"{evidence} {← proofSketch domain}"
    let some term ← witnessOf? domain body false | return computed
    return ← denialSketch (body.instantiate1 term) s!"{evidence} ({← termText term})"
  let weaker (a b : Expr) (left right : String) : RunM String := do
    if (← truthOf a) ≤ (← truthOf b) then denialSketch a s!"@{left} _ _ ({evidence})" else denialSketch b s!"@{right} _ _ ({evidence})"
  match p.getAppFn.constName?, p.getAppArgs with
  | ``And, #[a, b] => weaker a b "And.left" "And.right"
  | ``Iff, #[a, b] => weaker (← mkArrow a b) (← mkArrow b a) "Iff.mp" "Iff.mpr"
  | ``Or, #[a, b] => return s!"Or.elim ({evidence}) (fun h => {← denialSketch a "@h"}) (fun h => {← denialSketch b "@h"})"
  | ``Not, #[a] => return s!"{evidence} {← proofSketch a}"
  | _, _ => return computed

end

unsafe def describeInput (binders : Binders) (conclusion : Expr) (input : Input) : RunM Counterexample := do
  let mut (values, evidence) := (#[], "@claim")
  for ((x, test), term) in binders.zip input.terms do
    if test.isSome then evidence := s!"{evidence} {← proofSketch term.appArg!}"
    else if (← isClass? (← inferType x)).isSome then evidence := s!"{evidence} inferInstance"
    else
      let text ← termText term
      evidence := s!"{evidence} ({text})"
      values := values.push s!"{(← x.fvarId!.getUserName).eraseMacroScopes} = {text}"
  let denial ← denialSketch (conclusion.replaceFVars (binders.map (·.1)) input.terms) evidence
  return { values, sketch := s!"exact fun claim => {denial}", isCertain := input.truth == certain }

def termWeight : Expr → Nat
  | .app f a => termWeight f + termWeight a
  | .lam _ _ body _ => 4 + termWeight body
  | .lit (.natVal n) => (n + 1).log2 + min n 3
  | .lit (.strVal text) => 4 * text.length
  | _ => 1

def weightOf (input : Input) : Nat := ((input.terms.filter (!·.isAppOf ``lcProof)).map termWeight).foldl (· + ·) 0

/-- The input with a numeral made smaller wherever it occurs, since a bug may need two equal values. -/
def jointlyShrunk (input : Input) : MetaM (Array (Array Expr)) := do
  let numerals ← IO.mkRef (#[] : Array Expr)
  for term in input.terms.filter (!·.isAppOf ``lcProof) do
    if (term.find? (·.isConstOf ``lcProof)).isSome then return #[]
    term.forEach fun part => do if part.nat?.isSome then numerals.modify (·.push part)
  (← numerals.get).toList.eraseDups.toArray.flatMapM fun numeral =>
    return (← shrunk numeral).map fun less => input.terms.map (·.replace fun part => if part == numeral then less else none)

/-- `statement` is closed. `suspects` gives values, by their variables' names, for the first input. -/
public unsafe def falsify (statement : Expr) (suspects : Array (String × Nat)) (isLate : BaseIO Bool) : MetaM Trial := withLCtx {} {} do
  forallTelescope (← zetaReduce statement) fun xs conclusion => withMachine xs conclusion do
    let (binders, test) := (← bindersOf xs, ← testOf xs conclusion)
    let mut (passed, failing) := (0, (#[] : Array Input))
    if ← (← read).isPuzzled.get then return { passed, counterexamples := #[] }
    -- Its `truth` is how sure the failure is.
    let judged (input : Input) : RunM Input :=
      return { input with truth := min input.truth (certain - (← test.run input.values)) }
    let suspected ← xs.mapM fun x => do
      (suspects.toList.lookup (toString (← x.fvarId!.getUserName))).bindM fun n => observing? do mkNumeral (← inferType x) n
    for index in List.range (if xs.isEmpty then 1 else maxDraws) do
      if (← isLate) || failing.any (·.truth == certain) then break
      let size := if index < 6 then index / 2 else 2 + index % (1 + index / drawsPerSize)
      let some input ← (← draw binders size fun i => if index == 0 then suspected.getD i none else none).mapM judged | continue
      if input.truth > undecided then failing := failing.push input
      else if input.truth < undecided then passed := passed + 1
    let isBetter (a b : Input) := a.truth > b.truth || (a.truth == b.truth && weightOf a < weightOf b)
    let some first := (failing.qsort isBetter)[0]? | return { passed, counterexamples := #[] }
    let mut best := first
    let attempt (best : Input) (size : Nat) (kept : Nat → Option Expr) : RunM (Option Input) := do
      if ← isLate then return none
      return (← (← draw binders size kept).mapM judged).filter (isBetter · best)
    for index in List.range (if xs.isEmpty then 0 else maxShrinks) do
      let (old, changed) := (best, index % xs.size)
      let smaller ← (← shrunk old.terms[changed]!).findSomeM? fun less =>
        attempt old 0 fun i => if i == changed then some less else old.terms[i]?
      best := smaller.getD ((← attempt old (index % 3) fun i => if i == changed then none else old.terms[i]?).getD old)
    for _ in List.range 3 do
      let old := best
      best := (← (← jointlyShrunk old).findSomeM? fun terms => attempt old 0 (terms[·]?)).getD old
    let chosen := if best.terms == first.terms then #[best] else #[best, first]
    return { passed, counterexamples := ← chosen.mapM (describeInput binders conclusion) }

end Mathesis
