"""What one hole's environment offers: its operators and its constants."""

from collections.abc import Iterable, Iterator

from assistant.actions.action import Action, lemmas_in
from assistant.actions.operators import OPERATORS
from assistant.algebra.expression import telescope
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph
from lean_bridge.protocol import Attempt, Constant
from lean_bridge.workers.state import Progress, State

_MAX_EQUATIONS = 64


def available_operators(state: State) -> frozenset[str]:
    parsed = state.parses([operator.probe for operator in OPERATORS.values()])
    return frozenset(name for name, exists in zip(OPERATORS, parsed, strict=True) if exists)


def with_each_equation(state: State, definition: Constant) -> Iterator[State]:
    """The goal, with one of the definition's equations as its last hypothesis."""
    for number in range(1, _MAX_EQUATIONS + 1):
        tactic = f"have := @{definition.spelling}.eq_{number}"
        result = state.run(Attempt(tactic=tactic, audit=False))
        if not isinstance(result, Progress) or not result.states[0].graph:
            return
        yield result.states[0]
        state.free(result.states)


class Vocabulary:
    def __init__(self, root: State, operators: frozenset[str]) -> None:
        self.operators = operators
        self.root = root
        self._constants: dict[str, Constant | None] = {}
        self._patterns: dict[str, list[tuple[int, ...]]] = {}

    def allows(self, action: Action) -> bool:
        if action.name.startswith("simp") and any(
            map(self.loops_in_simp, lemmas_in(action.operands))
        ):
            return False
        return action.name in self.operators and (action.then is None or self.allows(action.then))

    def loops_in_simp(self, name: str) -> bool:
        """`simp` never stops unfolding a recursion that takes no argument apart."""
        constant = self.constant(name)
        is_recursion = bool(constant and constant.recursive and constant.kind == "definition")
        return is_recursion and not any(map(any, self.patterns(name)))

    def look_up(self, names: Iterable[str]) -> None:
        """Fetches many constants in one request."""
        if unknown := sorted({name for name in names if name not in self._constants}):
            self._constants.update(zip(unknown, self.root.describe(unknown), strict=True))

    def constant(self, name: str) -> Constant | None:
        if name not in self._constants:
            self.look_up([name])
        return self._constants[name]

    def patterns(self, name: str) -> list[tuple[int, ...]]:
        """For each equation of a definition, how deep a pattern each argument has."""
        if name not in self._patterns and (found := self.constant(name)):
            states = with_each_equation(self.root, found) if found.kind == "definition" else ()
            self._patterns[name] = [_depths(state.graphs[0]) for state in states]
        return self._patterns.get(name, [])


def _depths(graph: Hypergraph) -> tuple[int, ...]:
    def depth(pattern: EntityId) -> int:
        parts = graph.arguments(pattern)
        if graph[pattern].form is Form.BOUND:
            return 0
        if graph.head(pattern) == "HAdd.hAdd":
            return graph.numeral(parts[1]) or 1
        return 1 if graph.numeral(pattern) is not None else 1 + max(map(depth, parts), default=0)

    _, equation = telescope(graph, graph.facts[-1])
    return tuple(map(depth, graph.arguments(graph.arguments(equation)[0])))
