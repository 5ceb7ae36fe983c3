"""The terms worth trying for a bound variable, with weights."""

from collections.abc import Iterator
from itertools import combinations, permutations

from assistant.actions.action import Operand, Pointer, Text, applied, built
from assistant.actions.goal import FIELDS, NUMBERS, ORDERS, Goal
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["terms"]
_ARITHMETIC = ORDERS | {"HAdd.hAdd", "HMul.hMul", "HSub.hSub", "OfNat.ofNat"}
_MAX_SUBTERMS = 6
_MAX_COMBINED = 4


def positive_terms(goal: Goal, of_type: EntityId) -> list[EntityId]:
    """The terms that a hypothesis says are above zero, such as an ε."""
    graph = goal.graph
    found = []
    for fact in goal.facts[::-1]:
        head, sides = graph.head(fact.statement), goal.sides(fact.statement)
        if sides and head in ("LT.lt", "GT.gt"):
            small, large = sides if head == "LT.lt" else sides[::-1]
            if graph.numeral(small) == 0 and graph.type_of(large) == of_type:
                found.append(large)
    return found


def wants_positive(goal: Goal, variable: EntityId, body: EntityId) -> bool:
    """Whether `body` opens with `variable > 0`."""
    graph = goal.graph
    if graph[body].form is not Form.ARROW and graph.head(body) != "And":
        return False
    guard = graph.arguments(body)[0]
    sides = goal.sides(guard)
    if sides is None or graph.head(guard) not in ("LT.lt", "GT.gt"):
        return False
    return variable in sides and 0 in map(graph.numeral, sides)


def small_positive_terms(goal: Goal, variable: EntityId) -> Iterator[tuple[Operand, float]]:
    """The usual choices of ε and δ."""
    graph = goal.graph
    of_type = graph.type_of(variable)
    positives = [Pointer(term) for term in positive_terms(goal, of_type)[:2]]
    numerals = {graph.numeral(term) or 0 for term in goal.in_target}
    for term in positives:
        yield term, W["epsilon"]
        for divisor in sorted({2} | {n for n in numerals if 2 <= n <= 100})[:3]:
            yield built("{} / {}", term, Text(str(divisor))), W["epsilon_part"]
    if len(positives) == 2:
        yield built("min {} {}", *positives[::-1]), W["least_epsilon"]
    yield Text("1"), W["one_as_epsilon"]


def candidate_terms(goal: Goal, variable: EntityId) -> Iterator[tuple[Operand, float]]:
    graph = goal.graph
    of_type = graph.type_of(variable)
    terms = goal.terms_by_type.get(of_type, [])
    variables = [term for term in terms if goal.is_variable(term)]
    for rank, term in enumerate(variables[:_MAX_SUBTERMS]):
        yield Pointer(term), W["variable"] / (1 + W["rank_decay"] * rank)
    for term in [term for term in terms if term not in variables][:_MAX_SUBTERMS]:
        yield Pointer(term), W["subterm"]
    for function in goal.variables:
        signature = graph[graph.type_of(function)]
        if signature.form is Form.ARROW and signature.operands[1] == of_type:
            for argument in goal.terms_by_type.get(signature.operands[0], [])[:2]:
                yield applied(Pointer(function), Pointer(argument)), W["application"]
    if goal.type_name(variable) in NUMBERS:
        known = [Pointer(term) for term in variables[:_MAX_COMBINED]]
        for number, weight in _numbers(goal, variable, known):
            yield (
                number,
                weight if goal.unfolded_heads & _ARITHMETIC else W["without_arithmetic"] * weight,
            )


def _numbers(
    goal: Goal, variable: EntityId, known: list[Pointer]
) -> Iterator[tuple[Operand, float]]:
    for numeral, weight in (("0", W["zero"]), ("1", W["one"]), ("2", W["two"])):
        yield Text(numeral), weight
    for term in known[:2]:
        yield built("{} + 1", term), W["successor"]
    is_index = goal.type_name(variable) == "Nat" and goal.unfolded_heads & ORDERS
    for rank, (newer, older) in enumerate(combinations(known, 2)):
        weight = W["newest_pair"] if rank == 0 else W["older_pair"]
        yield built("max {} {}", older, newer), weight * (W["max_index"] if is_index else W["max"])
        yield built("{} + {}", older, newer), weight * W["sum"]
        yield built("{} * {}", older, newer), weight * W["product"]
    if goal.type_name(variable) in FIELDS:
        for first, second in permutations(known[:3], 2):
            yield built("{} - {}", first, second), W["difference"]
        for first, second, third in permutations(known[:3], 3):
            yield built("({} - {}) / {}", first, second, third), W["slope"]
        if len(known) >= 2:
            yield built("({} + {}) / 2", known[1], known[0]), W["midpoint"]
