module
public import Mathesis.Program.Samples
import Mathesis.Proof.Own

/-!
Evaluates statements, with five degrees of truth. A quantifier runs over what its guard allows, if it
has one. Otherwise it runs over samples, and can only be found probably true or probably false.
-/

open Lean Meta
namespace Mathesis

/-- From 0, which is false, through `undecided`, to `certain`. -/
public abbrev Truth := Nat

public def certain : Truth := 4
public def undecided : Truth := 2

public abbrev Test := Array Value → Truth

def maxRange := 64

def both (a b : Test) : Test := fun values =>
  let first := a values
  if first == 0 then 0 else min first (b values)

def negated (a : Test) : Test := fun values => certain - a values

def either (a b : Test) : Test := negated (both (negated a) (negated b))

def equivalent (a b : Test) : Test := fun values =>
  let (a, b) := (a values, b values)
  max (min a b) (certain - max a b)

public partial def conjunctsOf (p : Expr) : List Expr :=
  match p.consumeMData.and? with
  | some (a, b) => conjunctsOf a ++ conjunctsOf b
  | none => [p]

/-- What must hold for the body of a quantifier to matter. -/
partial def guardsIn (isUniversal : Bool) (body : Expr) : List Expr :=
  match isUniversal, body.consumeMData with
  | true, .forallE _ premise rest _ => conjunctsOf premise ++ guardsIn true rest
  | true, _ => []
  | false, .app (.app (.const ``Exists _) _) (.lam _ premise rest _) => conjunctsOf premise ++ guardsIn false rest
  | false, _ => conjunctsOf body

/-- A list that has the part of `value` which is in the place of `x` in `pattern`, if they match so far. -/
partial def extracted (x value pattern : Expr) : MetaM Expr := do
  let none ← mkListLit (← inferType x) []
  if pattern == x then return ← mkAppM ``List.cons #[value, none]
  if pattern.isAppOfArity ``HAdd.hAdd 6 && pattern.appArg!.nat?.isSome then
    return ← extracted x (← mkAppM ``Nat.sub #[value, pattern.appArg!]) pattern.appFn!.appArg!
  let .ctorInfo maker ← getConstInfo (pattern.getAppFn.constName?.getD .anonymous) | failure
  let (parameters, parts) := (pattern.getAppArgs.take maker.numParams, pattern.getAppArgs.extract maker.numParams)
  let some index := parts.findIdx? (·.containsFVar x.fvarId!) | failure
  let cases ← (← getConstInfoInduct maker.induct).ctors.toArray.mapM fun name => do
    forallTelescope (← inferType (mkAppN (.const name pattern.getAppFn.constLevels!) parameters)) fun fields _ => do
      if name == maker.name then mkLambdaFVars fields (← extracted x fields[index]! parts[index]!) else mkLambdaFVars fields none
  let motive := .lam `_ (← inferType value) (← inferType none) .default
  mkAppOptM (mkCasesOnName maker.induct) ((parameters ++ #[motive, value] ++ cases).map some)

/-- A list that has every `x` which passes the guard. The guard may mention later variables. -/
def candidatesFrom? (x guard : Expr) : MetaM (Option Expr) := observing? do
  let closed (e : Expr) : MetaM Expr := if e.hasLooseBVars || e.containsFVar x.fvarId! then failure else pure e
  let list ← match guard.getAppFn.constName?, guard.getAppArgs with
    | ``Membership.mem, #[_, _, _, collection, member] => _root_.guard (member == x) *> mkAppM `ForIn.toList #[← closed collection]
    | ``LT.lt, #[_, _, small, large] | ``LE.le, #[_, _, small, large] =>
      _root_.guard (small == x || (small.isAppOf ``HAdd.hAdd && small.getAppArgs.contains x))
      mkAppM ``List.range #[← mkAppM ``Nat.succ #[← mkAppM ``Min.min #[← closed large, mkNatLit maxRange]]]
    | ``Eq, #[_, a, b] => if a.containsFVar x.fvarId! then extracted x (← closed b) a else extracted x (← closed a) b
    | _, _ => failure
  _root_.guard (← isDefEq (← inferType list) (← mkAppM ``List #[← inferType x]))
  return list

/-- Closed terms at which to try a quantifier. -/
public unsafe def instancesOf (type : Expr) : RunM (Array Expr) := do
  let types := (← read).types
  let type := type.replaceFVars types (types.map fun _ => mkConst ``Nat)
  if type.hasFVar then return #[]
  if type.isConstOf ``Nat then return (Array.range 14).map mkNatLit
  let found ← (Array.range 16).filterMapM fun i => observing? (sample type (i / 3))
  return found.toList.eraseDups.toArray

/-- Lists of values for a bound variable, and whether no other value can matter. -/
unsafe def rangeOf (scope : Array Expr) (x body : Expr) (isUniversal : Bool) : RunM (Array Code × Bool) := do
  let type ← whnfR (← inferType x)
  for guard in guardsIn isUniversal body do
    if let some list ← candidatesFrom? x guard then return (#[← translate scope list], true)
  if type.isAppOf ``Fin then return (#[← translate scope (← mkAppM ``List.finRange #[type.appArg!])], true)
  if type.isConstOf ``Bool then return (#[fun _ => toValue [false, true]], true)
  let mut lists := #[]
  for known in scope do
    let other ← inferType known
    if other == type then lists := lists.push (← translate scope (← mkListLit type [known]))
    else if (other.isAppOf ``List || other.isAppOf ``Array) && other.appArg! == type then
      lists := lists.push (← translate scope (← mkAppM `ForIn.toList #[known]))
  let samples ← (← instancesOf type).filterMapM (evaluate Value)
  return (lists.push fun _ => toValue samples.toList, false)

/-- Whether values that are laid out differently are different. A function or a quotient may hide in others. -/
partial def isPlainData (type : Expr) (within : List Name := []) : MetaM Bool := do
  let type ← whnf type
  if type.isFVar || type.isSort || (← isProp type) then return true
  let some (.inductInfo info) := type.getAppFn.constName?.bind (← getEnv).find? | return false
  unless ← type.getAppArgs.allM fun part => (not <$> isType part) <||> isPlainData part within do return false
  pure (within.contains info.name) <||> info.ctors.allM fun name => do
    forallTelescope (← getConstVal name).type fun fields _ => fields.allM fun field => do
      isPlainData (← inferType field) (info.name :: within)

/-- An inductive predicate at `xs`, as the disjunction of its rules. A structure is one with one rule. -/
def rulesAt (predicate : InductiveVal) (xs : Array Expr) : MetaM Expr :=
  predicate.ctors.foldrM (init := mkConst ``False) fun name others => do
    let rule := mkAppN (.const name (predicate.levelParams.map .param)) (xs.take predicate.numParams)
    forallTelescope (← inferType rule) fun fields conclusion => do
      let equations ← ((xs.zip conclusion.getAppArgs).extract predicate.numParams).mapM mkEq.uncurry
      let premises ← fields.filterM fun field => isProof field <&&> fields.allM fun other => return !field.occurs (← inferType other)
      let body := (equations ++ (← premises.mapM inferType)).foldr mkAnd (mkConst ``True)
      let bound ← (fields.filter (!premises.contains ·)).foldrM (init := body) fun field rest => do
        mkAppM ``Exists #[← mkLambdaFVars #[field] rest]
      return mkOr bound others

mutual

public unsafe def testOf (scope : Array Expr) (p : Expr) : RunM Test := withIncRecDepth do
  if let some test ← observing? (testByForm scope p.consumeMData.headBeta) then return test
  (← read).isPuzzled.set true
  return Function.const _ undecided

unsafe def testByForm (scope : Array Expr) (p : Expr) : RunM Test := do
  let test := testOf scope
  if let .forallE name domain body _ := p then return ← quantified scope name domain body true
  if let .letE _ _ value body _ := p then return ← test (body.instantiate1 value)
  match p.getAppFn.constName?, p.getAppArgs with
  | ``And, #[a, b] => return both (← test a) (← test b)
  | ``Or, #[a, b] => return either (← test a) (← test b)
  | ``Not, #[a] => negated <$> test a
  | ``Iff, #[a, b] | ``Eq, #[.sort .zero, a, b] => return equivalent (← test a) (← test b)
  | ``Ne, #[_, a, b] => negated <$> test (← mkEq a b)
  | ``Exists, #[domain, body] => quantified scope `x domain (body.betaRev #[.bvar 0]) false
  | ``ite, #[_, c, _, a, b] => test (mkAnd (← mkArrow c a) (← mkArrow (mkNot c) b))
  | ``dite, #[_, c, _, a, b] =>
    test (mkAnd (.forallE `h c (.app a (.bvar 0)) .default) (.forallE `h (mkNot c) (.app b (.bvar 0)) .default))
  | _, _ => testOfAtom scope p

unsafe def testOfAtom (scope : Array Expr) (p : Expr) : RunM Test := do
  let (name, arguments) := (p.getAppFn.constName?.getD .anonymous, p.getAppArgs)
  let asCode (xs : Array Expr) (body : Expr) (outer : Array Expr) : RunM Code := do
    let (machine, test) := (← read, ← testOf (outer ++ xs) body)
    return curried xs.size fun values => machine.burning (fun _ => toValue (test values)) (fun _ => toValue undecided)
  let asTest (code : Code) : Test := fun values => ofValue (code values)
  if let some matcher ← getMatcherInfo? name then
    let codes ← arguments.mapIdxM fun index argument =>
      if index < matcher.getFirstAltPos then translate scope argument else lambdaTelescope argument (asCode · · scope)
    return asTest (appliedCode (← translateConstant name) codes)
  if ← isOwnDefinition name then
    unless ← isRecursiveDefinition name do return ← testOf scope (← unfoldDefinition p)
    let called ← procedure name do lambdaTelescope (← etaExpand (← definingTerm name)) (asCode · · #[])
    return asTest (appliedCode called (← arguments.mapM (translate scope)))
  if let some (.inductInfo predicate) := (← getEnv).find? name then
    if isOwn (← getEnv) name then
      let called ← procedure name (forallTelescope predicate.type fun xs _ => do asCode xs (← rulesAt predicate xs) #[])
      return asTest (appliedCode called (← arguments.mapM (translate scope)))
  if let some decision ← observing? do translate scope (← synthInstance (mkApp (mkConst ``Decidable) p)) then
    return fun values => if (ofValue (decision values) : Bool) then certain else 0
  if let some (type, a, b) := p.eq? then
    if (← whnf type).isForall then throwError "functions cannot be compared"
    let (a, b, isPlain) := (← translate scope a, ← translate scope b, ← isPlainData type)
    return fun values =>
      let (a, b) := ShareCommon.shareCommon' (a values, b values)
      if ptrAddrUnsafe a == ptrAddrUnsafe b then certain else if isPlain then 0 else 1
  testOf scope (← (← unfoldProjInst? p).getDM (unfoldDefinition p))

unsafe def quantified (scope : Array Expr) (name : Name) (domain body : Expr) (isUniversal : Bool) : RunM Test :=
  withLocalDeclD name domain fun x => do
    let inner ← testOf (scope.push x) (body.instantiate1 x)
    -- An `∃` is sought, and for a `∀`, a counterexample.
    let dual := if isUniversal then negated else id
    let sought := dual inner
    if ← isProp domain then
      let premise ← testOf scope domain
      return dual fun values =>
        let holds := premise values
        -- Code that takes a proof may be unsafe where that does not hold.
        if holds == 0 || (holds < certain && body.hasLooseBVars) then min holds undecided
        else min holds (sought (values.push erasedValue))
    let (lists, isWhole) ← rangeOf scope x (body.instantiate1 x) isUniversal
    let machine ← read
    return dual fun values => lists.foldl (init := if isWhole then 0 else 1) fun best list =>
      let members : List Value := ofValue (list values)
      members.foldl (init := max best (min 1 (members.length - maxRange))) fun best member =>
        if best == certain then best
        else max best (ofValue (machine.burning (fun _ => toValue (sought (values.push member))) fun _ => toValue 0))

end

public unsafe def Test.run (test : Test) (values : Array Value) : RunM Truth := do
  return ((← (← read).run (fun values => toValue (test values)) values).map ofValue).getD undecided

end Mathesis
