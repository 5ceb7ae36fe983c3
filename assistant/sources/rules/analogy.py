"""Witnesses by analogy: if `a` serves for `f` and `b` for `g`, then try `a + b` for `f + g`."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import islice, product

from assistant.actions.action import Operand, Pointer, Text, built
from assistant.actions.goal import NUMBERS, Goal
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form

W = WEIGHTS["terms"]
_EXACT = {"HAdd.hAdd": "+", "HSub.hSub": "-", "HMul.hMul": "*"}  # as for limits
_BOUNDING = _EXACT | {"HSub.hSub": "+"}
_MOST = 9


def analogous_witnesses(goal: Goal) -> Iterator[tuple[Operand, float]]:
    """For as many of the target's leading `∃`s as have one, all at once."""
    graph, statement, options = goal.graph, goal.form, list[dict[Operand, float]]()
    while graph.head(statement) == "Exists" and (scope := graph.scope(statement)):
        if not (terms := dict(_analogous_terms(goal, *scope))):
            break
        options.append(terms)
        statement = scope.body
    for chosen in islice(product(*options), _MOST if options else 0):
        weight = min(terms[term] for terms, term in zip(options, chosen, strict=True))
        yield built(", ".join(["{}"] * len(chosen)), *chosen), weight


def _analogous_terms(
    goal: Goal, variable: EntityId, body: EntityId
) -> Iterator[tuple[Operand, float]]:
    graph = goal.graph
    if goal.type_name(variable) not in NUMBERS:
        return
    for claim in graph.visible(body):
        arguments = graph.arguments(claim)
        if not (graph.head(claim) and variable in arguments and graph.is_proposition(claim)):
            continue
        if not (serving := _serving(goal, claim, arguments.index(variable))):
            continue
        if len(known := list(dict.fromkeys(serving.values()))) > 1:
            largest = reduce(lambda a, b: built("max {} {}", a, b), known[1:], known[0])
            yield largest, W["analogous_max"]
        for other in arguments:
            for operations in (_BOUNDING, _EXACT)[: 1 if goal.type_name(variable) == "Nat" else 2]:
                term = _Translation(goal, serving, operations, variable).of(other)
                if term is not None and other != variable and term not in known:
                    yield term, W["analogous"]


def _serving(goal: Goal, claim: EntityId, place: int) -> dict[EntityId, Operand]:
    """For each variable that a like hypothesis is about, what that has in the witness's place."""
    graph, found = goal.graph, dict[EntityId, Operand]()
    wanted = graph.arguments(claim)
    for term in goal.subterms:
        arguments = graph.arguments(term)
        if graph.head(term) != graph.head(claim) or len(arguments) != len(wanted):
            continue
        own = arguments[place]
        if not graph.free_bound[own] and graph.type_of(own) == graph.type_of(wanted[place]):
            others = graph.visible(*arguments[:place], *arguments[place + 1 :])
            subjects = set(filter(goal.is_variable, others)).intersection(graph.visible(claim))
            if len(subjects) == 1:
                found[subjects.pop()] = Pointer(own)
    return found


class _Translation:
    def __init__(
        self,
        goal: Goal,
        serving: Mapping[EntityId, Operand],
        operations: Mapping[str, str],
        variable: EntityId,
    ) -> None:
        self._graph, self._serving, self._operations = goal.graph, serving, operations
        self._type = goal.graph.type_of(variable)

    def of(self, term: EntityId) -> Operand | None:
        """None unless it mentions something that has a witness."""
        graph = self._graph
        subject = graph[term].operands[0] if graph[term].form is Form.CALL else term
        if subject in self._serving:
            return self._serving[subject]
        arguments = graph.arguments(term)
        parts = [self.of(argument) for argument in arguments]
        found = [part for part in parts if part is not None]
        if found and (sign := self._operations.get(graph.head(term))):
            left, right = (p or self._constant(a) for p, a in zip(parts, arguments, strict=True))
            return built(f"{{}} {sign} {{}}", left, right) if left and right else None
        if len(found) == 1 and graph.head(term) == "Neg.neg" and self._operations is _EXACT:
            return built("-{}", *found)
        return found[0] if len(found) == 1 else None  # through a `fun`, a cast or a size

    def _constant(self, term: EntityId) -> Operand | None:
        graph = self._graph
        if (number := graph.numeral(term)) is not None:
            return Text(str(number))
        return (
            None if graph.free_bound[term] or graph.type_of(term) != self._type else Pointer(term)
        )
