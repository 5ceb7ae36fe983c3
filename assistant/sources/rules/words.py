"""Characters, machine words and `Fin`: moved to `Nat`, or taken bit by bit."""

from collections.abc import Iterator
from math import inf, prod

from assistant.actions.action import EVERYWHERE, Lemma, Text, act
from assistant.actions.goal import ORDERS, UNSIGNED, WORDS, Goal
from assistant.sources.candidate import Candidate, closer, step
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId

W = WEIGHTS["words"]
_ARITHMETIC = (
    "add sub mul div mod ofNat ofNat' shiftRight shiftLeft toUInt8 toUInt16 toUInt32 toUInt64"
)
_CLASSES = "isDigit isLower isUpper isAlpha isAlphanum isWhitespace"
_TO_NAT = {
    "Char": [
        *(f"Char.{name}" for name in _CLASSES.split()),
        *["Char.le_def", "Char.lt_def", "← Char.toNat_inj", "Char.toNat_val", "Char.reduceToNat"],
        *["UInt32.le_iff_toNat_le", "UInt32.lt_iff_toNat_lt", "UInt32.reduceToNat", "ge_iff_le"],
        *["Bool.and_eq_true", "Bool.or_eq_true", "decide_eq_true_eq"],
    ],
    "Fin": ["Fin.ext_iff", "Fin.le_def", "Fin.lt_def", "Fin.val_add", "Fin.val_mul", "Fin.coe_sub"],
} | {
    word: [
        *(f"{word}.{name}" for name in ("le_iff_toNat_le", "lt_iff_toNat_lt")),
        f"← {word}.toNat_inj",
        *(f"{word}.toNat_{name}" for name in _ARITHMETIC.split()),
    ]
    for word in UNSIGNED
}
_SIZES, _MAX_CASES = {"UInt8": 256, "Bool": 2}, 4096


def to_numbers(goal: Goal) -> Iterator[Candidate]:
    """With the user's definitions unfolded, which is where the comparisons mostly are."""
    operations = goal.heads.union(*goal.uses.values()) - {"Char.ofNat"}
    mentioned = {name.partition(".")[0] for name in operations if "." in name}
    mentioned |= {goal.carrier(e) for e in goal.subterms if goal.graph.head(e) in ORDERS}
    mentioned |= goal.types - {"Char"}  # A list of characters alone calls for no arithmetic.
    written = [rule for kind, rules in _TO_NAT.items() if kind in mentioned for rule in rules]
    goal.vocabulary.look_up(rule.removeprefix("← ") for rule in written)
    known = (rule for rule in written if goal.vocabulary.constant(rule.removeprefix("← ")))
    if not (rules := tuple(map(Text, dict.fromkeys(known)))):
        return
    share = 1.0 if mentioned & {"Char", *UNSIGNED} else W["fin_share"]
    own = goal.for_simp(goal.definitions_beneath(goal.own_definitions))
    for definitions in dict.fromkeys([own, ()]):
        move = act("simp_only", (*definitions, *rules), EVERYWHERE)
        yield closer(move.followed_by(act("grind")), W["close"] * share)
        yield closer(move, W["move"] * share, W["move"] * share)


def bits(goal: Goal) -> Iterator[Candidate]:
    if not goal.types & WORDS:
        return
    own, carrier = goal.definitions_beneath(goal.own_definitions), goal.carrier(goal.target)
    yield closer(act("proposed", Text("bv_omega")), W["bv_omega"])
    if goal.graph.head(goal.target) == "Eq" and carrier in WORDS:
        if carrier == "BitVec":
            extensional = act("ext", (goal.fresh("i"), goal.fresh("hi")))
            yield step(extensional, W["ext"])
            yield closer(extensional.followed_by(act("grind", own)), W["ext"])
        else:
            yield step(act("apply", Lemma(f"{carrier}.eq_of_toBitVec_eq")), W["to_bits"])
    variables = [v for v in goal.variables if v in goal.subterms]
    if variables and prod(_size(goal, variable) for variable in variables) <= _MAX_CASES:
        names = {goal.graph[v].label: goal.type_name(v) for v in variables}
        opening = [f"obtain ⟨{name}⟩ := {name}" for name, kind in names.items() if kind == "UInt8"]
        steps = [*opening, f"revert {' '.join(names)}", "decide +kernel"]
        yield closer(act("proposed", Text("\n".join(steps))), W["every_value"])


def _size(goal: Goal, variable: EntityId) -> float:
    """How many values its type has."""
    graph, name = goal.graph, goal.type_name(variable)
    if name not in ("Fin", "BitVec"):
        return _SIZES.get(name, inf)
    n = graph.numeral(graph.arguments(graph.type_of(variable))[0])
    return inf if n is None else float(n if name == "Fin" else 2 ** min(n, 64))
