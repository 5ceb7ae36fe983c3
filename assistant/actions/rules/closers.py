"""Tactics that may finish a goal by themselves."""

from collections.abc import Iterator

from assistant.actions.action import EVERYWHERE, Action, Lemma, act
from assistant.actions.goal import INTEGERS, NUMBERS, ORDERS, Goal
from assistant.actions.rules.idea import Idea, closer
from assistant.actions.rules.unfoldings import standard_unfoldings
from assistant.premises.origin import is_own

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


def general_closers(goal: Goal) -> Iterator[Idea]:
    graph = goal.graph
    head = graph.head(goal.target)
    own = goal.own_definitions
    for fact in goal.facts:
        if fact.statement == goal.target:
            yield closer(act("exact", fact.proof), 5.0)
    if goal.facts:
        yield closer(act("assumption"), 0.1)
        yield closer(act("contradiction"), 0.05)
        yield closer(act("simp_all", own), 0.5, follow=0.3)
        yield closer(act("solve_by_elim"), 0.03)
    if head in ("Eq", "Iff", "LE.le", "HEq"):
        yield closer(act("rfl"), 0.3)
    if head == "True":
        yield closer(act("trivial"), 5.0)
    if is_closed(goal):
        yield closer(act("decide"), 0.6)
        yield closer(act("decide_kernel"), 0.4)
    yield closer(act("simp", own), 0.4, follow=0.15)
    predicates = _own_predicates(goal)
    yield closer(act("grind"), 0.4 if own or predicates else 1.5)
    if own or predicates:
        yield closer(act("grind", own + predicates), 1.5)
        yield closer(act("simp_all"), 0.15, follow=0.1)
    yield closer(act("aesop"), 0.15)
    yield closer(act("library_search"), 0.1)
    if not goal.types & NUMBERS:
        yield closer(act("tauto"), 0.05)
    if head in _FUNCTION_PROPERTIES:
        yield closer(act("fun_prop"), 1.0)


def arithmetic_closers(goal: Goal) -> Iterator[Idea]:
    head = goal.graph.head(goal.target)
    has_operations = bool(goal.target_heads & _RING_OPERATIONS)
    if goal.types & INTEGERS:
        yield closer(act("omega"), 0.1 if goal.carrier(goal.target) in NUMBERS - INTEGERS else 0.8)
    if head == "Eq" and has_operations:
        yield closer(act("ring"), 0.4)
        yield closer(act("ac_rfl"), 0.02)
        if goal.carrier(goal.target) not in NUMBERS:
            for name in ("abel", "group", "noncomm_ring"):
                yield closer(act(name), 0.1)
    if not (goal.types & NUMBERS or goal.heads & (_RING_OPERATIONS | ORDERS)):
        return
    yield closer(act("norm_num"), 0.8 if is_closed(goal) else 0.2, follow=0.15)
    if goal.facts:
        yield closer(act("norm_num", (EVERYWHERE,)), 0.15, follow=0.05)
    if head in ORDERS or head in ("Eq", "False"):
        yield closer(act("linarith"), 0.6)
        if goal.heads & {"HMul.hMul", "HPow.hPow"}:
            yield closer(act("nlinarith"), 0.6)
    if head in ORDERS or head == "Ne":
        yield closer(act("positivity"), 0.15)
    if head in ORDERS:
        yield closer(act("bound"), 0.05)


def _own_predicates(goal: Goal) -> tuple[Lemma, ...]:
    """`grind` takes the name of an inductive predicate to mean its constructors."""
    names = {goal.graph.head(e) for e in goal.subterms if goal.graph.is_proposition(e)}
    described = ((name, goal.constant(name)) for name in sorted(names))
    return tuple(Lemma(n) for n, c in described if c and c.kind == "inductive" and is_own(c.origin))


def is_closer(action: Action) -> bool:
    """Whether a person would type the action as a whole proof without thinking."""
    return action.name in _ONE_WORD_PROOFS and EVERYWHERE not in action.operands
