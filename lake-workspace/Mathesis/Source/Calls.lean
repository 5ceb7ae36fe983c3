module
public import Mathesis.Proof.State
import Mathesis.Compat
import Mathesis.Proof.Own
import Mathesis.Proof.Spelling

/-!
The calls that a theorem may make of itself at a hole. Its statement is matched with the goals that
led there, which shows the patterns of its arguments. Search gets each call as a hypothesis, and Lean
checks in the end that the recursion stops.
-/

open Lean Meta Elab
namespace Mathesis

def maxCalls := 4

/-- The parts of a pattern that have its type. -/
partial def smallerParts (pattern : Expr) : MetaM (Array Expr) := do
  if let some (base, offset) ← (isOffset? pattern).run then
    return (Array.range (min offset 3)).map fun k => if k == 0 then base else mkNatAdd base (mkNatLit k)
  unless ← isConstructorApp pattern do return #[]
  let parts ← pattern.getAppArgs.filterM fun part => do isDefEq (← inferType part) (← inferType pattern)
  return (parts ++ (← parts.flatMapM smallerParts)).filter (·.hasFVar)

/-- The numbers below `n` at which the goal calls a recursive definition of the user's. -/
def smallerNumbers (n target : Expr) : TermElabM (Array Expr) := do
  let (found, env) := (← IO.mkRef (#[] : Array Expr), ← getEnv)
  target.forEach fun e => do
    let some name := e.getAppFn.constName? | return
    if e.isApp && !e.appArg!.hasLooseBVars && !e.appArg!.isFVar && n.occurs e.appArg! && isOwn env name then
      if ← isRecursiveDefinition name then found.modify (·.push e.appArg!)
  let .ok (omega, _) ← Compat.parseTactics "omega" | return #[]
  (← found.get).filterM fun smaller => return (← observing? do
    let less ← mkFreshExprSyntheticOpaqueMVar (← mkAppM ``LT.lt #[smaller, n])
    Tactic.run less.mvarId! (Tactic.withoutRecover (Tactic.evalTactic omega))).isSome

/-- The statement and the text of the call with `smaller` after the arguments `before`. Explicit data stay general. -/
def callAt (self : LocalDecl) (before : Array Expr) (smaller : Expr) : TermElabM (Expr × String) := do
  let rec go (type : Expr) (general : Array Expr) (words : Array String) (isExplicit : Bool) : List Expr → TermElabM (Expr × String)
    | [] => do
      let .forallE _ domain body info := type | failure
      guard (!smaller.hasMVar && (← isDefEq domain (← inferType smaller)))
      let some text ← spellTerm smaller | failure
      let names ← general.mapM fun x => toString <$> x.fvarId!.getUserName
      let call := " ".intercalate (toString self.userName :: words.toList ++ [if smaller.isFVar then text else s!"({text})"])
      let call := if isExplicit && info.isExplicit then call else "@" ++ call
      return (← mkForallFVars general (body.instantiate1 smaller),
        if general.isEmpty then call else s!"fun {" ".intercalate names.toList} => {call}")
    | argument :: rest => do
      let .forallE name domain body info := type | failure
      if info.isExplicit && !(← whnf domain).getForallBody.isSort then
        let name := (← getLCtx).getUnusedName name.eraseMacroScopes
        withLocalDeclD name domain fun x => go (body.instantiate1 x) (general.push x) (words.push (toString name)) isExplicit rest
      else
        let argument ← if info.isInstImplicit then synthInstance domain else pure argument
        let word ← if info.isInstImplicit then pure none else spellTerm argument
        guard !argument.hasMVar
        go (body.instantiate1 argument) general (words.push (word.getD "_")) (isExplicit && info.isExplicit) rest
  go self.type #[] #[] true before.toList

/-- The arguments at which `goal` is the theorem's statement. -/
def argumentsOf? (self : LocalDecl) (goal : Expr) : MetaM (Option (Array Expr)) := withNewMCtxDepth do
  let (holes, _, rest) ← forallMetaBoundedTelescope self.type (self.type.getNumHeadForalls - goal.getNumHeadForalls)
  if ← withReducible (isDefEq rest goal) then some <$> holes.mapM instantiateMVars else return none

def callsAt (goal : MVarId) : TermElabM (Array (Expr × String)) := do
  let (context, name) := (← getLCtx, (← Term.getDeclName?).getD .anonymous)
  let some self := context.findDecl? fun decl => if decl.isAuxDecl && decl.userName.isSuffixOf name then some decl else none | return #[]
  let self := self.setType (← instantiateMVars self.type)
  unless self.type.isForall && self.userName != `_example && (← isProp self.type) do return #[]
  let (target, head) := (← instantiateMVars (← goal.getType), self.type.getForallBody.getAppFn)
  let types := (← getMCtx).decls.foldl (init := #[]) fun found _ decl =>
    if decl.kind.isSyntheticOpaque && decl.lctx.contains self.fvarId then found.push decl.type else found
  let earlier ← types.filterMapM fun type => do
    let type := (← instantiateMVars type).consumeMData
    return if type.getForallBody.getAppFn == head && !type.hasMVar && !type.hasAnyFVar (!context.contains ·) then some type else none
  let mut calls := #[]
  for type in earlier.toList.eraseDups do
    let some arguments ← argumentsOf? self type | continue
    for (pattern, index) in arguments.zipIdx do
      if pattern.hasMVar then continue
      let smaller ← if pattern.isFVar then smallerNumbers pattern target else smallerParts pattern
      for part in smaller do
        if let some call ← observing? (callAt self (arguments.take index) part) then
          unless calls.any (·.2 == call.2) do calls := calls.push call
  return calls.take maxCalls

/--
The statement and the term of each call. `captured` is the state before the theorem's handle on itself
was dropped. There is none after `induction`, whose own hypothesis is there, and where a call fails.
-/
public def recursiveCalls (captured : ProofState) : IO (Array (String × String)) := captured.runIO do
  let find : TermElabM (Array (String × String)) := do
    let calls ← callsAt captured.goal
    for decl in ← getLCtx do
      let isKnown (type : Expr) : MetaM Bool := withoutModifyingState do
        withReducible (isDefEq (← forallMetaTelescope type).2.2 decl.type <||> isDefEq type decl.type)
      if ← pure !decl.isAuxDecl <&&> calls.anyM (isKnown ·.1) then return #[]
    calls.filterMapM fun (type, term) => return (← spellTerm type).map (·, term)
  tryCatchRuntimeEx find fun _ => return #[]

end Mathesis
