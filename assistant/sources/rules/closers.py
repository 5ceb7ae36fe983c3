"""Tactics that may finish a goal by themselves."""

from collections.abc import Iterator

from assistant.actions.action import EVERYWHERE, Action, Lemma, Text, act
from assistant.actions.goal import INTEGERS, NUMBERS, ORDERS, Goal
from assistant.sources.candidate import Candidate, closer
from assistant.sources.rules.unfoldings import standard_unfoldings
from assistant.weights import WEIGHTS

W = WEIGHTS["closers"]
_RING_OPERATIONS = {"HAdd.hAdd", "HMul.hMul", "HSub.hSub", "HPow.hPow", "HDiv.hDiv", "Neg.neg"}
_FUNCTION_PROPERTIES = {"Continuous", "ContinuousAt", "Measurable", "Differentiable"}
_ONE_WORD_PROOFS = frozenset(
    [
        "exact",
        "assumption",
        "rfl",
        "trivial",
        "omega",
        "decide",
        "simp",
        "simp_all",
        "grind",
        "norm_num",
        "ring",
        "linarith",
        "positivity",
    ]
)


def is_closed(goal: Goal) -> bool:
    return not any(map(goal.is_variable, goal.in_target))


def finishers(goal: Goal) -> list[Action]:
    """The tactics to run on each of the many goals of a case split."""
    rules = goal.own_definitions + standard_unfoldings(goal)
    names = ["omega"] if goal.types & INTEGERS else []
    return [*map(act, names), act("simp_all", rules), act("grind", goal.own_definitions)]


def unfolding_grind(goal: Goal) -> Action:
    """`grind` is better at a quantifier that it is given than at one that it has to unfold."""
    layers = goal.for_simp(goal.definitions_beneath(goal.own_definitions))
    return (
        act("simp_only", layers, EVERYWHERE).followed_by(act("grind")) if layers else act("grind")
    )


def grind_with_own(goal: Goal) -> Action:
    """By itself, `grind` uses the law of a quotient only in linear arithmetic."""
    divides = {"HDiv.hDiv", "HMul.hMul"} <= goal.heads and "Nat" in goal.types
    law = (Lemma("Nat.div_add_mod"),) * divides
    return act("grind", goal.definitions_beneath(goal.own_definitions) + goal.own_predicates + law)


def general_closers(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    head = graph.head(goal.target)
    own = goal.own_definitions
    for fact in goal.facts:
        if fact.statement == goal.target:
            yield closer(act("exact", fact.proof), W["exact"])
    if goal.facts:
        yield closer(act("assumption"), W["assumption"])
        yield closer(act("contradiction"), W["contradiction"])
        yield closer(
            act("simp_all", goal.for_simp(own)), W["simp_all"], follow=W["simp_all_follow"]
        )
        yield closer(act("solve_by_elim"), W["solve_by_elim"])
    if head in ("Eq", "Iff", "LE.le", "HEq"):
        yield closer(act("rfl"), W["rfl"])
    if head == "True":
        yield closer(act("trivial"), W["trivial"])
    if is_closed(goal):
        yield closer(act("decide"), W["decide"])
        yield closer(act("decide_kernel"), W["decide_kernel"])
        if own:
            yield closer(act("proposed", Text("decide_cbv")), W["decide_cbv"])
    # A proof about a function that has few lemmas mostly starts by unfolding it.
    follow = W["unfolding_follow" if own and goal.is_about_programs else "simp_follow"]
    yield closer(act("simp", goal.for_simp(own)), W["simp"], follow=follow)
    if goal.is_about_programs:
        yield closer(act("simp_all", goal.for_simp(own)).followed_by(act("grind")), W["simp_grind"])
    predicates = goal.own_predicates
    yield closer(act("grind"), W["grind_without_own"] if own or predicates else W["grind"])
    if own or predicates:
        yield closer(act("grind", own + predicates), W["grind_with_own"])
        yield closer(act("simp"), W["bare_simp"], follow=W["bare_simp_follow"])
        yield closer(act("simp_all"), W["bare_simp_all"], follow=W["bare_simp_all_follow"])
    if any(goal.graph.is_proposition(e) and Lemma(graph.head(e)) in own for e in goal.subterms):
        yield closer(unfolding_grind(goal), W["unfolding_grind"])
    if (layered := goal.definitions_beneath(own)) != own:
        yield closer(grind_with_own(goal), W["grind_with_layers"])
        yield closer(
            act("simp_all", goal.for_simp(layered)),
            W["simp_all_layers"],
            W["simp_all_layers_follow"],
        )
    yield closer(act("aesop"), W["aesop"])
    yield closer(act("library_search"), W["library_search"])
    if not goal.types & NUMBERS:
        yield closer(act("tauto"), W["tauto"])
    if head in _FUNCTION_PROPERTIES:
        yield closer(act("fun_prop"), W["fun_prop"])


def arithmetic_closers(goal: Goal) -> Iterator[Candidate]:
    head = goal.graph.head(goal.target)
    has_operations = bool(goal.target_heads & _RING_OPERATIONS)
    if goal.types & INTEGERS:
        yield closer(
            act("omega"),
            W["omega_on_a_field"]
            if goal.carrier(goal.target) in NUMBERS - INTEGERS
            else W["omega"],
        )
    if head == "Eq" and has_operations:
        yield closer(act("ring"), W["ring"])
        yield closer(act("ac_rfl"), W["ac_rfl"])
        if goal.carrier(goal.target) not in NUMBERS:
            for name in ("abel", "group", "noncomm_ring"):
                yield closer(act(name), W["group_normal_form"])
    if not (goal.types & NUMBERS or goal.heads & (_RING_OPERATIONS | ORDERS)):
        return
    yield closer(
        act("norm_num"),
        W["norm_num_closed"] if is_closed(goal) else W["norm_num"],
        follow=W["norm_num_follow"],
    )
    if goal.facts:
        yield closer(
            act("norm_num", (EVERYWHERE,)), W["norm_num_facts"], follow=W["norm_num_facts_follow"]
        )
    if head in ORDERS or head in ("Eq", "False"):
        yield closer(act("linarith"), W["linarith"])
        if goal.heads & {"HMul.hMul", "HPow.hPow"}:
            yield closer(act("nlinarith"), W["nlinarith"])
    if head in ORDERS or head == "Ne":
        yield closer(act("positivity"), W["positivity"])
    if head in ORDERS:
        yield closer(act("bound"), W["bound"])


def is_closer(action: Action) -> bool:
    """Whether a person would type the action as a whole proof without thinking."""
    return action.name in _ONE_WORD_PROOFS and EVERYWHERE not in action.operands
