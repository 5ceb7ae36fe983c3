"""What a model must satisfy: unknowns, the variables that follow from them, and conditions."""

import contextlib
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from assistant.algebra.evaluator import Evaluator, abstracted
from assistant.algebra.expression import telescope
from assistant.algebra.sorts import FIELDS, FUNCTION, Sort, read_sort
from assistant.algebra.values import Code, Point, Value
from assistant.errors import DeclinedError
from assistant.srk.models.connectives import Condition, conjuncts
from assistant.srk.models.statement import Role, Statement
from lean_bridge.hypergraph.graph import EntityId, Form

MAX_UNKNOWNS = 16


class Definition(NamedTuple):
    """`variable` applied to `parameters` is `body`."""

    variable: EntityId
    parameters: tuple[EntityId, ...]
    body: EntityId

    def compile(self, evaluator: Evaluator) -> Code:
        code = evaluator.compile(self.body)
        for parameter in reversed(self.parameters):
            code = abstracted(parameter, code, evaluator.poll)
        return code


class Constraints:
    """Unless `lenient`, a condition that the evaluator cannot read declines the whole goal."""

    def __init__(
        self, statement: Statement, unknowns: dict[EntityId, Sort], lenient: bool = False
    ) -> None:
        self.statement, self.evaluator, self.unknowns = statement, statement.evaluator, unknowns
        self.definitions: dict[EntityId, Definition] = {}  # each after those that it uses
        self.proofs: dict[EntityId, str] = {}  # of the hypotheses that define functions
        self.conditions: list[Condition] = []
        self.is_complete = True  # whether every condition was read
        self._lenient = lenient
        self._settling: list[tuple[EntityId, Code]] = []

    @classmethod
    def of_hypotheses(cls, statement: Statement, lenient: bool = False) -> "Constraints":
        graph, variables = statement.graph, statement.having(Role.VARIABLE)
        unknowns = {b.key: read_sort(graph, b.type, statement.chosen) for b in variables}
        constraints = cls(statement, unknowns, lenient)
        if not statement.instances_exist:
            constraints._skip(DeclinedError("an instance may not exist"))
        for binder in statement.binders:
            if binder.value is not None:
                constraints._define(Definition(binder.key, (), binder.value))
        for binder in statement.having(Role.HYPOTHESIS):
            if not constraints._define_function(binder.type):
                constraints.require(binder.type, True)
        return constraints

    @property
    def reals(self) -> list[EntityId]:
        return [variable for variable, sort in self.unknowns.items() if sort.name in FIELDS]

    @property
    def is_exact(self) -> bool:
        """Whether a point that is accepted is certain to be a model."""
        return self.is_complete and self.evaluator.is_exact

    def require(self, statement: EntityId, wanted: bool) -> None:
        graph = self.evaluator.graph
        for condition in conjuncts(graph, statement, wanted):
            try:
                self.evaluator.compile(condition.statement)
            except DeclinedError as error:
                self._skip(error)
                continue
            self.conditions.append(condition)
            if graph.head(condition.statement) == "Eq" and condition.wanted:
                sides = graph.arguments(condition.statement)
                for variable, body in (sides, sides[::-1]):
                    if variable in self.unknowns and self._try(Definition(variable, (), body)):
                        break

    def values(self) -> list[list[Value]]:
        if len(self.unknowns) > MAX_UNKNOWNS:
            raise DeclinedError("too many unknowns")
        return [self.statement.universe.values(sort) for sort in self.unknowns.values()]

    def settle(self, point: Point) -> Point:
        for variable, code in self._settling:
            point[variable] = code(point)
        return point

    def accepts(self, point: Point, settled: bool = False) -> bool:
        """Fills in the defined variables unless `settled`. What is undecided is not accepted."""
        self.evaluator.poll()
        compiled = self.evaluator.compile
        with contextlib.suppress(ArithmeticError):
            if not settled:
                self.settle(point)
            return all(compiled(claim)(point) == wanted for claim, wanted in self.conditions)
        return False

    def _skip(self, reason: DeclinedError) -> None:
        if not self._lenient:
            raise reason
        self.is_complete = False

    def _define_function(self, hypothesis: EntityId) -> bool:
        """Takes `∀ x, f x = …`, with any side conditions, as the definition of `f`."""
        graph = self.evaluator.graph
        binders, body = telescope(graph, hypothesis)
        bound = {b for b in binders if graph[b].form is Form.BOUND} - graph.free_bound[hypothesis]
        if graph.head(body) != "Eq":
            return False
        left, right = graph.arguments(body)
        function, *parameters = graph[left].operands if graph[left].form is Form.CALL else [left]
        is_function = function in self.unknowns and self.unknowns[function].name == FUNCTION
        if not is_function or sorted(parameters) != sorted(bound):
            return False
        if defined := self._try(Definition(function, tuple(parameters), right)):
            self.proofs[hypothesis] = f"(fun{' _' * len(binders)} => rfl)" if binders else "rfl"
        return defined

    def _try(self, definition: Definition) -> bool:
        with contextlib.suppress(DeclinedError, CycleError):
            self._define(definition)
            return True
        return False

    def _define(self, definition: Definition) -> None:
        graph = self.evaluator.graph
        known = self.definitions | {definition.variable: definition}
        uses = {v: known.keys() & set(graph.visible(d.body)) for v, d in known.items()}
        ordered = {v: known[v] for v in TopologicalSorter(uses).static_order()}
        self._settling = [(v, d.compile(self.evaluator)) for v, d in ordered.items()]
        self.definitions = ordered
        self.unknowns.pop(definition.variable, None)
