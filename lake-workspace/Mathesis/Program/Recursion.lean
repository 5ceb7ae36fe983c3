module
public import Mathesis.Program.Interpreter

/-!
Finds a loop, a fold or a call with an accumulator in a statement. All three are then the same
thing: a recursive function of a state, which is called at a first state.
-/

open Lean Meta
namespace Mathesis

public structure Recursion where
  /-- `for`, `while`, `fold` or `call`. -/
  kind : String
  /-- What the statement has: for a loop, its `Id.run` or the call of the definition that it is in. -/
  subject : Expr
  /-- The statement, as a function of `subject`. -/
  post : Expr
  /-- The statement, as a function of what the recursion gives. -/
  around : Expr
  state : Array Expr
  initial : Array Expr
  /-- The variable by which `body` calls itself. -/
  self : Expr
  body : Expr
  /-- The recursion at `state`. For a loop, it is the state as a tuple. -/
  application : Expr
  /-- What `subject` would be, if it ended at `state`. -/
  exits : Array Expr
  /-- Whether the first variable of a loop's state holds the value of an early `return`. -/
  returns : Bool := false
  breaks : Bool := false

public def unusedName (wanted : Name) : MetaM Name := do
  let mut name := wanted.eraseMacroScopes
  let context ← getLCtx
  if wanted.hasMacroScopes || name.toString.startsWith "_" then
    name := ([`a, `b, `c, `d, `e].find? (!context.usesUserName ·)).getD `a
  while context.usesUserName name do name := name.appendAfter "'"
  return name

public def simplified (e : Expr) : MetaM Expr := return (← dsimp e (← Simp.mkContext)).1

public def closedParts (e : Expr) (wanted : Expr → Bool) : MetaM (Array Expr) := do
  let found ← IO.mkRef #[]
  e.forEach fun part => do if !part.hasLooseBVars && wanted part then found.modify (·.push part)
  found.get

/-- Each `let` and join point is put in its place, except inside a loop, where they name its state. -/
public def withoutLets (e : Expr) : MetaM Expr := Core.transform e fun part =>
  if isLoop part then return .done part
  else if let .letE _ _ value body _ := part then return .visit (body.instantiate1 value)
  else if let .mdata _ inner := part then return .visit inner
  else return if part.isHeadBetaTarget then .visit part.headBeta else .continue

partial def stateNames : Expr → List Name
  | .lam _ _ body _ | .mdata _ body => stateNames body
  | .letE name _ value body _ =>
    let isPart := value.isBVar || value.isProj || (value.isApp && value.appArg!.isBVar &&
      [``Prod.fst, ``Prod.snd, ``MProd.fst, ``MProd.snd].any value.isAppOf)
    if !isPart then [] else if name.hasMacroScopes || name.toString.startsWith "__" then stateNames body else name :: stateNames body
  | _ => []

partial def tupleParts (tuple : Expr) : List Expr :=
  if tuple.isAppOfArity ``Prod.mk 4 || tuple.isAppOfArity ``MProd.mk 4 then tuple.appFn!.appArg! :: tupleParts tuple.appArg!
  else [tuple]

/-- A tuple of the shape of `model`. -/
def tupleLike (model : Expr) : List Expr → Expr
  | [] => model
  | [last] => last
  | first :: rest => mkApp2 model.appFn!.appFn! first (tupleLike model.appArg! rest)

def partsLike (tuple : Expr) : Nat → MetaM (List Expr)
  | 0 | 1 => return [tuple]
  | count + 1 => return (← mkProjection tuple `fst) :: (← partsLike (← mkProjection tuple `snd) count)

def withState {α : Type} (parts : List (Name × Expr)) (action : Array Expr → MetaM α) : MetaM α :=
  match parts with
  | [] => action #[]
  | (name, initial) :: rest => do
    withLocalDeclD (← unusedName name) (← inferType initial) fun x => withState rest fun xs => action (#[x] ++ xs)

def withSelf {α : Type} (state : Array Expr) (result : Expr) (action : Expr → MetaM α) : MetaM α := do
  withLocalDeclD (← mkFreshUserName `self) (← mkForallFVars state result) action

/-- `step` at the first element of `rest` and at its tail, or `stop` if it has none. -/
def consuming (rest stop : Expr) (step : Expr → Expr → MetaM Expr) : MetaM Expr := do
  withLocalDeclD `x (← whnf (← inferType rest)).appArg! fun x => do
    let next ← mkLambdaFVars #[x] (← step x (← mkAppM ``List.tail #[rest]))
    mkAppM ``Option.elim #[← mkAppM ``List.head? #[rest], stop, next]

/-- Throws if a proof in `e` is about `part`. To run it at another value could read past an array's end. -/
def abstracted (e part : Expr) : MetaM Expr := do
  let function := .lam `r (← inferType part) (← kabstract e part) .default
  check function
  return function

variable {α : Type}

def withLoop (statement subject : Expr) (action : Recursion → MetaM α) : MetaM α := do
  let program ← withoutLets (← (if subject.isAppOf ``Id.run then pure subject else unfoldDefinition subject))
  let #[bound] ← closedParts program fun e => e.isAppOfArity ``Bind.bind 6 && isLoop e.appFn!.appArg! | failure
  let (loop, after) := (bound.appFn!.appArg!, bound.appArg!)
  let (collection, first, step) := (loop.appFn!.appFn!.appArg!, loop.appFn!.appArg!, loop.appArg!)
  guard (program.isAppOf ``Id.run && (step.find? isLoop).isNone && (after.find? isLoop).isNone)
  let (isWhile, initial, named) := ((← inferType collection).isConstOf ``Loop, tupleParts first, stateNames step)
  let returns := first.isApp && initial.length > max 1 named.length && (initial.headD first).isAppOf ``Option.none
  let names := (if returns then [`returned] else []) ++ named ++ initial.map fun _ => `s
  let elements ← if isWhile then pure [] else do pure [(`rest, ← mkAppM `ForIn.toList #[collection])]
  let post ← abstracted statement subject
  withState (names.zip initial ++ elements) fun state => do
    let variables := state.toList.take initial.length
    let (tuple, type) := (tupleLike first variables, ← inferType first)
    withSelf state type fun self => do
      let iteration (x : Expr) (tail : Array Expr) : MetaM Expr := withLocalDeclD `s type fun s => do
        let proofs := if loop.isAppOf ``ForIn'.forIn' then #[mkConst ``True.intro] else #[]
        let again ← mkLambdaFVars #[s] (mkAppN self ((← partsLike s initial.length).toArray ++ tail))
        let level := (← getLevel type)
        return mkAppN (.const ``ForInStep.casesOn [level, ← decLevel level])
          #[type, .lam `_ (← mkAppM ``ForInStep #[type]) type .default, mkAppN step (#[x] ++ proofs ++ #[tuple]), ← mkLambdaFVars #[s] s, again]
      let body ← if isWhile then iteration (mkConst ``Unit.unit) #[] else consuming state.back! tuple (iteration · #[·])
      let ending (tuple : Expr) : MetaM Expr := do
        let value ← simplified (.app after tuple)
        return if value.isAppOfArity ``Pure.pure 4 then value.appArg! else .app program.appFn! value
      let unreturned ← (if returns then [tupleLike first (initial.take 1 ++ variables.drop 1)] else []).mapM ending
      action {
        kind := if isWhile then "while" else "for", subject, post, state, self, body, returns
        around := .lam `r type (post.beta #[(← abstracted program loop).bindingBody!]) .default
        initial := (initial ++ elements.map (·.2)).toArray, application := tuple
        exits := (unreturned ++ [← ending tuple]).toArray
        breaks := (step.find? (·.isConstOf ``ForInStep.done)).isSome }

def withFold (statement subject : Expr) (action : Recursion → MetaM α) : MetaM α := do
  let #[_, _, step, first, list] := subject.getAppArgs | failure
  let post ← abstracted statement subject
  withState [(if step.isLambda then step.bindingName! else `acc, first), (`rest, list)] fun state => do
    withSelf state (← inferType first) fun self => do
      let body ← consuming state[1]! state[0]! fun x tail => return mkApp2 self (mkApp2 step state[0]! x) tail
      action { kind := "fold", subject, post, around := post, state, initial := #[first, list], self, body
               application := mkAppN subject.appFn!.appFn! state, exits := state.pop }

/-- The branches of a body that do not call it again. -/
partial def exitsOf (self body : Expr) : MetaM (Array Expr) := do
  let body := body.consumeMData
  if let .letE _ _ value rest _ := body then return ← exitsOf self (rest.instantiate1 value)
  if let .lam _ _ rest _ := body then return ← exitsOf self rest
  let matcher ← body.getAppFn.constName?.bindM getMatcherInfo?
  let first := if body.isAppOf ``ite || body.isAppOf ``dite then some 3 else matcher.map (·.getFirstAltPos)
  if let some first := first then return ← (body.getAppArgs.extract first).flatMapM (exitsOf self)
  return if body.hasLooseBVars || body.containsFVar self.fvarId! then #[] else #[body]

/-- The state has the arguments that change. Induction needs no help unless one starts as no variable. -/
def withCall (statement subject : Expr) (action : Recursion → MetaM α) : MetaM α := do
  let (.const name levels, arguments) := (subject.getAppFn, subject.getAppArgs) | failure
  let definition := (← definingTerm name).instantiateLevelParams (← getConstInfo name).levelParams levels
  let isCall (e : Expr) := e.isAppOfArity name arguments.size
  let varies ← lambdaTelescope definition fun xs body => do
    guard (xs.size == arguments.size)
    return xs.mapIdx fun index x => (body.find? fun e => isCall e && e.getArg! index != x).isSome
  let varying (all : Array Expr) := ((all.zip varies).filter (·.2)).map (·.1)
  let data ← (varying arguments).filterM fun argument => not <$> isProof argument
  guard (data.any (!·.isFVar) || data.toList.eraseDups.length < data.size)
  let post ← abstracted statement subject
  let rec go (body : Expr) (all : Array Expr) : List (Expr × Bool) → MetaM α
    | (argument, false) :: rest => go (body.bindingBody!.instantiate1 argument) (all.push argument) rest
    | (_, true) :: rest => do
      let isList := body.bindingName!.hasMacroScopes && body.bindingDomain!.isAppOf ``List
      let name := if !isList then body.bindingName! else if (varying all).isEmpty then `rest else `acc
      withLocalDeclD (← unusedName name) body.bindingDomain! fun x =>
        go (body.bindingBody!.instantiate1 x) (all.push x) rest
    | [] => do
      let (state, application) := (varying all, mkAppN subject.getAppFn all)
      withSelf state (← inferType application) fun self => do
        let body ← Core.transform body (post := fun e => return .done (if isCall e then mkAppN self (varying e.getAppArgs) else e))
        action { kind := "call", subject, post, around := post, state, initial := varying arguments, self, body
                 application, exits := ← exitsOf self body }
  go definition #[] (arguments.zip varies).toList

/-- Runs `action` on the first recursion in the statement for which it does not throw. -/
public def withRecursion? (statement : Expr) (action : Expr → (Expr → (Recursion → MetaM α) → MetaM α) → MetaM α) :
    MetaM (Option α) := do
  (← closedParts statement (·.getAppFn.isConst)).findSomeM? fun subject => observing? do
    let name := subject.getAppFn.constName!
    guard (name == ``List.foldl || name == ``Id.run || (← isOwnDefinition name))
    guard !(← inferType subject).isForall
    let isRecursive ← isRecursiveDefinition name
    let opening := if name == ``List.foldl then withFold else if isRecursive then withCall else withLoop
    action subject (opening · subject)

end Mathesis
