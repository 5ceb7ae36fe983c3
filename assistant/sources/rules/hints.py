"""The facts that people pass to `nlinarith`: squares, products and what a root means."""

from collections.abc import Iterator
from itertools import combinations

from assistant.actions.action import Lemma, Operand, Pointer, Text, act, applied, built
from assistant.actions.goal import ORDERS, Goal
from assistant.sources.candidate import Candidate, closer, step
from assistant.weights import WEIGHTS

W = WEIGHTS["hints"]
_ORDERED_RINGS = {"Real", "Rat", "Int"}
_MAX_ATOMS = 4


def nonlinear_hints(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    head = graph.head(goal.target)
    is_arithmetic = head == "False" or goal.carrier(goal.target) in _ORDERED_RINGS
    if not is_arithmetic or not goal.heads & {"HMul.hMul", "HPow.hPow"}:
        return
    variables = [v for v in goal.variables if v in goal.subterms]
    atoms = [Pointer(v) for v in variables if goal.type_name(v) in _ORDERED_RINGS][:_MAX_ATOMS]
    pairs = [
        (a, b)
        for a, b in combinations(atoms, 2)
        if graph.type_of(a.entity) == graph.type_of(b.entity)
    ]
    differences = [built("{} - {}", a, b) for a, b in pairs]
    sums = [built("{} + {}", a, b) for a, b in pairs]
    shifted = [built("{} - 1", a) for a in atoms]
    weight = W["squares"] if head in ORDERS else W["squares_other_target"]
    for bases, share in (
        (differences, W["of_differences"]),
        (differences + sums, W["of_sums"]),
        (shifted, W["of_shifts"]),
    ):
        if bases:
            squares = tuple(applied(Lemma("sq_nonneg"), base) for base in bases)
            yield closer(act("nlinarith", squares), share * weight)


def root_facts(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    roots = [e for e in goal.subterms if graph.head(e) == "Real.sqrt" and not graph.free_bound[e]]
    hints: list[Operand] = []
    for root in roots[:_MAX_ATOMS]:
        for radicand in map(Pointer, graph.arguments(root)):
            sign = built("show (0 : ℝ) ≤ {} by first | positivity | nlinarith", radicand)
            square = applied(Lemma("Real.sq_sqrt"), sign)
            hints += [square, applied(Lemma("Real.sqrt_nonneg"), radicand)]
            yield step(act("have", goal.fresh(), square), W["root_squared"])
    if hints:
        yield closer(act("nlinarith", tuple(hints)), W["root_facts"])


def absolute_values(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    bars = [e for e in goal.subterms if graph.head(e) == "abs" and not graph.free_bound[e]]
    for inside in (argument for bar in bars[:1] for argument in graph.arguments(bar)):
        name = goal.namer()
        case = f"⟨{name('h')}, {name('h')}⟩"
        cases = applied(Lemma("abs_cases"), Pointer(inside))
        yield step(act("obtain", Text(f"{case} | {case}"), cases), W["abs_cases"])
