module
public import Lean
import Mathesis.Compat

/-!
Decides whether untrusted text may run as a tactic. Whatever runs code, sets an option or makes an
axiom needs a keyword or a configuration item, so both are checked against allow-lists, on the
parsed syntax. A tactic that is not listed is refused, whichever library it comes from.
-/

open Lean
namespace Mathesis

def allowedKeywords : Std.HashSet String := .ofList <| (" ".intercalate [
  -- terms
  "fun by at with only using generalizing in from if then else let match show calc nomatch nofun",
  "forall exists Type Prop Sort Type* Sort* [MOD [ZMOD [PMOD rexp cexp this",
  -- structure
  "have haveI letI suffices obtain case case' next all_goals any_goals first try repeat repeat'",
  "focus skip done swap rotate_left rotate_right iterate solve pick_goal on_goal classical",
  -- logic
  "intro intros rintro introv revert clear rename_i exact refine refine' apply assumption trivial",
  "constructor left right use exfalso contradiction absurd by_contra by_contra! by_cases by_cases!",
  "contrapose contrapose! push_neg push tauto specialize replace set generalize choose wlog subst",
  "subst_vars cases cases' rcases induction induction' fun_induction fun_cases injection split",
  "split_ifs interval_cases fin_cases mod_cases ext ext1 funext congr congr! congr( convert change",
  "symm trans rfl ac_rfl infer_instance and_intros solve_by_elim apply_rules apply_fun lift",
  -- rewriting
  "rw rwa rewrite erw nth_rw nth_rewrite simp simp_all simpa simp_rw dsimp unfold delta conv",
  "conv_lhs conv_rhs lhs rhs arg enter norm_cast push_cast exact_mod_cast assumption_mod_cast",
  "mod_cast zify qify rify disch discharger",
  -- decision procedures and algebra
  "omega lia decide grind aesop norm_num norm_num1 ring ring1 ring_nf abel abel_nf group module",
  "noncomm_ring field field_simp linarith nlinarith positivity gcongr rel bound linear_combination",
  "norm exp fun_prop continuity filter_upwards"]).splitOn " "

/-- `reduceBool` and its kin make the kernel run compiled code. -/
def forbiddenNames : List String :=
  ["native", "config", "sorryAx", "reduceBool", "reduceNat", "ofReduceBool", "ofReduceNat"]

def lastPart : Name → String
  | .str _ part => part
  | _ => ""

/-- Lean evaluates the value of a configuration item, so it must be a literal. -/
def isPlainValue (value : Syntax) : Bool :=
  value.isOfKind numLitKind || [`true, `false].contains value.getId

partial def objectionTo : Syntax → Option String
  | .atom _ token =>
    let hasLetters := token.toList.any fun c => c.isAlpha || c == '`' || c == '#'
    if hasLetters && !allowedKeywords.contains token then some s!"`{token}` is not allowed" else none
  | .ident _ _ name _ =>
    -- Macro scopes can be written by hand, and Lean drops them before it looks a name up.
    if name.hasMacroScopes || name.components.any (forbiddenNames.contains ∘ lastPart) then
      some s!"`{name}` is not allowed"
    else none
  | .node _ kind children =>
    if [strLitKind, charLitKind, numLitKind, scientificLitKind].contains kind then none
    else if lastPart kind == "valConfigItem" && !isPlainValue (children[3]?.getD .missing) then
      some "an option's value must be a numeral, `true` or `false`"
    else children.findSome? objectionTo
  | .missing => none

public def vet (text : String) : CoreM (Option String) := do
  match ← Compat.parseTactics text with
  | .ok (stx, _) => return objectionTo stx
  | .error message => return message

end Mathesis
