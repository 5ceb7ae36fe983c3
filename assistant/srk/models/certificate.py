"""Writes the proof of `¬ statement` that a countermodel suggests, and the model for a reader."""

import contextlib

from assistant.algebra.sorts import FUNCTION, Sort, read_sort
from assistant.algebra.values import Point
from assistant.errors import DeclinedError
from assistant.srk.models.checks import Checks
from assistant.srk.models.connectives import Condition, by_connective
from assistant.srk.models.problem import Problem
from assistant.srk.models.sorts import STAND_INS
from assistant.srk.models.spelling import definition_text
from assistant.srk.models.statement import Binder, Role, Statement
from lean_bridge.hypergraph.graph import EntityId, Form
from lean_bridge.text.brackets import argument
from lean_bridge.workers.state import State

_ANY_TYPE = "Nat"


class Certificate:
    """`statement` must be closed, so that its binders are the arguments of its proof."""

    def __init__(self, statement: Statement, problem: Problem) -> None:
        self._statement = statement
        self._problem = problem
        self._graph = statement.graph
        self._evaluator = statement.evaluator
        self._checks = Checks(statement)
        self._text = statement.universe.text

    def values(self, model: Point) -> tuple[str | None, ...]:
        """For each binder, if it has a value that can be written without Lean's help."""
        return tuple(self._value(binder, model) for binder in self._statement.binders)

    def counterexample(self, model: Point, state: State) -> str:
        definitions = {definition.variable: definition for definition in self._problem.definitions}
        pieces = []
        for binder, text in zip(self._statement.binders, self.values(model), strict=True):
            if text is None and binder.role is Role.VARIABLE and binder.variable in definitions:
                text = definition_text(state, self._statement, definitions[binder.variable])
            if text and binder.variable is not None:
                pieces.append(f"{self._graph[binder.variable].label} = {text}")
        return ", ".join(pieces) or "the statement is false as it stands"

    def proof(self, model: Point, thorough: bool) -> str:
        arguments = [
            argument(self._argument(binder, model, thorough))
            for binder in self._statement.binders
            if binder.role is not Role.LET
        ]
        denial = self._settle(self._statement.conclusion, False, model, thorough)
        return f"exact fun claim => absurd ({' '.join(['@claim', *arguments])}) ({denial})"

    def _value(self, binder: Binder, model: Point) -> str | None:
        key = binder.type if binder.variable is None else binder.variable
        if binder.role is Role.TYPE:
            return STAND_INS[self._statement.chosen.get(key, Sort(_ANY_TYPE))][0]
        if binder.role is not Role.VARIABLE:
            return None
        sort = read_sort(self._graph, binder.type, self._statement.chosen)
        is_defined = sort.name == FUNCTION and key not in self._problem.unknowns
        return None if is_defined else self._text(model[key], sort)

    def _argument(self, binder: Binder, model: Point, thorough: bool) -> str:
        if binder.role is Role.INSTANCE:
            return "inferInstance"
        if binder.role is not Role.HYPOTHESIS:
            return self._value(binder, model) or "_"
        # A variable with no text is left for Lean to find from the equation that defines it.
        if (arity := self._problem.defining.get(binder.type)) is not None:
            return f"fun{' _' * arity} => rfl" if arity else "rfl"
        return self._settle(binder.type, True, model, thorough)

    def _settle(self, statement: EntityId, wanted: bool, point: Point, thorough: bool) -> str:
        """A proof of the statement, or of its negation."""
        if thorough:
            with contextlib.suppress(ArithmeticError, DeclinedError):
                if term := self._by_structure(statement, wanted, point):
                    return term
        return f"by {self._checks.tactic(statement, point, thorough)}"

    def _by_structure(self, statement: EntityId, wanted: bool, point: Point) -> str | None:
        """Supplies what no tactic would guess: which side of an `∨`, and which instance."""
        graph = self._graph

        def holds(part: EntityId, at: Point = point) -> bool:
            return bool(self._evaluator.compile(part)(at))

        def settle(part: EntityId, truth: bool, at: Point = point) -> str:
            return f"({self._settle(part, truth, at, True)})"

        if term := by_connective(graph, Condition(statement, wanted), holds, settle):
            return term
        is_forall = graph[statement].form is Form.FORALL
        scope = graph.scope(statement) if is_forall or graph.head(statement) == "Exists" else None
        if scope is None or is_forall == wanted:
            return None
        for value in self._evaluator.range(statement)(point):
            at = point | {scope.variable: value}
            if holds(scope.body, at) == wanted:
                text = argument(self._text(value, self._evaluator.sort_of(scope.variable)))
                rest = settle(scope.body, wanted, at)
                return f"⟨{text}, {rest}⟩" if wanted else f"fun all => absurd (@all {text}) {rest}"
        return None
