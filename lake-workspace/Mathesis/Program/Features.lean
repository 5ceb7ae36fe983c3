module
public import Mathesis.Program.Recursion
import Mathesis.Premise.Pattern
import Mathesis.Proof.Own

/-!
The terms from which an invariant is made. Most are parts of the statement, with the work done so
far in place of the whole: the prefix for the list, the counter for its bound, the state for the result.
-/

open Lean Meta
namespace Mathesis

abbrev Replacement := List (Expr × Expr)

def maxFeatures := 140

def typeHead (e : Expr) : MetaM Name := return (← whnfR (← inferType e)).getAppFn.constName?.getD .anonymous

/-- With the user's predicates unfolded, unless they are recursive. -/
public def withoutPredicates (statement : Expr) : MetaM Expr := transform statement (pre := fun e => do
  let some name := e.getAppFn.constName? | return .continue
  unless ← isOwnDefinition name <&&> not <$> isRecursiveDefinition name <&&> isProp e do return .continue
  return ((← unfoldDefinition? e).map .visit).getD .continue)

/-- Data and statements, but no numeral, function or type. -/
def partsOf (e : Expr) : MetaM (Array Expr) := do
  let visible ← (visibleSubterms e).run (← getEnv) |>.run' {}
  visible.filterM fun part => do
    if ← pure (part.hasLooseBVars || part.nat?.isSome) <||> isProof part then return false
    let type ← whnfR (← inferType part)
    return type.isProp || !(type.isSort || type.isForall)

/-- Puts a list in the place of `whole`, and of the array or string that `whole` lists. -/
def asList (whole part : Expr) : MetaM Replacement := do
  let inner := whole.getAppArgs.back?.getD whole
  let head ← typeHead inner
  let listed ← observing? (mkAppM (head ++ `toList) #[inner])
  let rebuilt ← match head with
    | ``Array => observing? (mkAppM ``List.toArray #[part])
    | ``String => observing? (mkAppM `String.ofList #[part])
    | _ => pure none
  let same := (← isDefEq (← inferType inner) (← inferType part)) && whole.isAppOf `ForIn.toList
  if same then return [(whole, part), (inner, part)]
  let size ← observing? do
    return (← mkAppM (head ++ if head == ``Array then `size else `length) #[inner], ← mkAppM ``List.length #[part])
  return (whole, part) :: listed.toList.map (·, part) ++ (rebuilt.map fun rebuilt => (inner, rebuilt) :: size.toList).getD []

/-- A statement about all numbers, or some, for those on one side of `counter`. -/
def restricted (counter p : Expr) (isBelow : Bool) : MetaM (Option Expr) := do
  let bounded (name : Name) (body : Expr) (isUniversal : Bool) : MetaM Expr := do withLocalDeclD (← unusedName name) (mkConst ``Nat) fun j => do
    let guard ← if isBelow then mkAppM ``LT.lt #[j, counter] else mkAppM ``LE.le #[counter, j]
    if isUniversal then mkForallFVars #[j] (← mkArrow guard (body.instantiate1 j))
    else mkAppM ``Exists #[← mkLambdaFVars #[j] (mkAnd guard (body.instantiate1 j))]
  match p with
  | .forallE name (.const ``Nat _) body _ => bounded name body true
  | .app (.app (.const ``Exists _) (.const ``Nat _)) (.lam name _ body _) => bounded name body false
  | _ => return none

/-- Whether the recursion takes the number apart, or subtracts one from it. -/
def falls (recursion : Recursion) (x : Expr) : Bool := Option.isSome <| recursion.body.find? fun e =>
  (e.isAppOfArity ``HSub.hSub 6 && e.appArg!.nat? == some 1) ||
    (e.getAppFn.constName?.any (·.componentsRev.head?.any (·.toString.startsWith "match_")) && e.getAppArgs.contains x)

/-- The parts of a statement about all numbers, at one of them. -/
def partsAt (counter p : Expr) : MetaM (Array Expr) := do
  let .forallE _ (.const ``Nat _) body _ := p | return #[]
  (← partsOf (body.instantiate1 counter).getForallBody).filterM fun part => pure (counter.occurs part) <&&> not <$> isProp part

/-- The user's definitions in the terms, and those that they are made of. -/
def notionsBehind (terms : Array Expr) : MetaM (Array Name) := do
  let named := (← terms.flatMapM (ownDefinitionsIn ·)).toList.eraseDups
  let beneath ← (named.toArray.flatMap (bodiesOf (← getEnv))).flatMapM (ownDefinitionsIn ·)
  return (named ++ beneath.toList).eraseDups.toArray

/-- `seen` goes with the list that the recursion consumes, and `result` stands for its value. -/
public def invariantFeatures (recursion : Recursion) (facts : Array Expr) (seen : Option (Expr × Nat)) (result : Expr) :
    MetaM (Array Expr) := withLocalDeclD `r recursion.post.bindingDomain! fun r => do
  let isLoop := recursion.kind == "for" || recursion.kind == "while"
  let parts ← (#[recursion.post.beta #[r]] ++ facts).flatMapM fun p => do partsOf (← withoutPredicates p)
  let pairs ← (recursion.initial.zip recursion.state).filterM fun (_, x) => not <$> isProof x
  let variables := if recursion.kind == "for" then pairs.pop else pairs
  let mut replacements : Array Replacement := #[[]]
  let mut counters := #[]
  let mut own := variables.map (·.2) ++ variables.map (·.1)
  if let some (seen, index) := seen then
    let (whole, length) := (recursion.initial[index]!, ← mkAppM ``List.length #[seen])
    replacements := replacements.push (← asList whole seen)
    unless isLoop do replacements := replacements.push (← asList whole recursion.state[index]!)
    own := own ++ #[seen, length] ++ (← observing? (mkAppM ``List.sum #[seen])).toArray
    let source := whole.getAppArgs.back?.getD whole
    unless parts.contains whole || parts.contains source do
      let starts ← (← partsOf whole).filterM fun e => return (← typeHead e) == ``Nat
      counters := #[length] ++ (← (#[mkNatLit 1] ++ starts.take 1).mapM fun start => mkAppM ``HAdd.hAdd #[length, start])
  replacements := replacements.push (pairs.filter (·.1.hasFVar)).toList
  for (first, x) in variables do
    if (← typeHead x) == ``Nat then
      counters := counters.push x
      if first.nat? == some 1 then counters := counters.push (← mkAppM ``HSub.hSub #[x, first])
      if first.hasFVar && falls recursion x then
        let count ← mkAppM ``HSub.hSub #[first, x]
        counters := counters ++ #[count, ← mkAppM ``HAdd.hAdd #[count, mkNatLit 1]]
    for name in [`length, `size, `reverse] do own := own ++ (← observing? (mkAppM ((← typeHead x) ++ name) #[x])).toArray
  let tests ← closedParts recursion.body fun e => e.isAppOfArity ``LT.lt 4 || e.isAppOfArity ``LE.le 4
  own := own ++ counters ++ tests.flatMap fun test => #[test.appFn!.appArg!, test.appArg!]
  let subjects := counters ++ (seen.map (·.1)).toArray ++ variables.map (·.2)
  for name in ← notionsBehind (parts.filter (!·.containsFVar r.fvarId!)) do
    own := own ++ (← subjects.filterMapM fun x => observing? do
      let term ← mkAppM name #[x]
      guard !(← whnfR (← inferType term)).isForall
      return term)
  let inputs := (← partsOf recursion.subject).filter (·.isFVar)
  for counter in counters do
    for x in inputs do
      match ← typeHead x with
      | ``Nat => replacements := replacements.push [(x, counter)]
      | ``List | ``Array =>
        let list ← if (← typeHead x) == ``List then pure x else mkAppM ``Array.toList #[x]
        for cut in [``List.take, ``List.drop] do
          replacements := replacements.push (← asList list (← mkAppM cut #[counter, list]))
        own := own.push (← mkAppM (if list == x then ``List.length else ``Array.size) #[x])
      | _ => pure ()
  let alike ← own.filterM fun e => return (e.isFVar || e.isAppOf ``List.reverse) && recursion.state.any (e.containsFVar ·.fvarId!)
    && (← inferType e) == (← inferType r)
  let results := (recursion.exits.take (if recursion.returns then 1 else 3) ++ alike).toList.eraseDups
  let replaced (part : Expr) (replacement : Replacement) := part.replace (List.lookup · replacement)
  let mut found := own ++ inputs
  for (replacement, rank) in replacements.zipIdx do
    for part in parts do
      let values := if !part.containsFVar r.fvarId! then [r] else if isLoop || (rank > 3) then results else result :: results
      for value in values do
        let term := replaced part ((r, value) :: replacement)
        found := found.push term
        if rank == 0 && value != result then
          for counter in counters do
            for isBelow in [true, false] do found := found ++ (← restricted counter term isBelow).toArray
            found := found ++ (← partsAt counter term)
  let typed ← found.toList.eraseDups.filterMapM fun e => observing? do
    guard !(e.containsFVar recursion.self.fvarId!)
    check e
    simplified e
  return (typed.eraseDups.take maxFeatures).toArray

end Mathesis
