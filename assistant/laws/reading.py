"""From a hypergraph to terms and laws."""

import contextlib
from collections.abc import Sequence

from assistant.algebra.sorts import Sort
from assistant.errors import DeclinedError
from assistant.laws.environment import Fact, is_type, type_variables_in
from assistant.laws.logic.matching import ONE
from assistant.laws.logic.terms import (
    CALL,
    FLEXIBLE,
    NAT,
    RIGID,
    Law,
    Term,
    equation,
    use_of,
    variable,
)
from assistant.laws.testing.interpreter import Interpreter
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_SIZE = 400  # subterms that one reader reads, since a graph shares what a term repeats
_CONVERSES = {"GE.ge": "LE.le", "GT.gt": "LT.lt"}


class Reader:
    """A variable is named by its entity. Raises `DeclinedError` for what is not first-order.

    With `is_goal`, the context's types are fixed, and such a part is read as a variable.
    """

    def __init__(self, interpreter: Interpreter, graph: Hypergraph, is_goal: bool = False) -> None:
        self._interpreter, self._graph, self._is_goal = interpreter, graph, is_goal
        self._environment = interpreter.environment
        self._left = MAX_SIZE
        self._types = {
            entity: Sort(
                RIGID + graph[entity].label
                if is_goal and graph[entity].form is Form.VARIABLE
                else f"{FLEXIBLE}{at}"
            )
            for at, entity in enumerate(type_variables_in(graph))
        }

    def theorem(self) -> Law:
        """The whole goal, with every hypothesis."""
        return self.law(self._graph.target, [local.entity for local in self._graph.context])

    def law(self, statement: EntityId, context: Sequence[EntityId] = ()) -> Law:
        """`context` holds the variables that are bound above the statement."""
        graph = self._graph
        assumed = [graph.type_of(variable) for variable in context]
        while (entity := graph[statement]).form in (Form.FORALL, Form.ARROW):
            first, statement = entity.operands
            assumed.append(graph.type_of(first) if entity.form is Form.FORALL else first)
        instances = {graph.type_of(at) for at, e in enumerate(graph.entities) if e.roles == "c"}
        premises = (of for of in assumed if graph.is_proposition(of) and of not in instances)
        classes = (self._class(of) for of in assumed if of in instances)
        return Law(self.term(statement), tuple(map(self.term, premises)), tuple(classes))

    def facts(self) -> list[Law]:
        """The hypotheses that can be read."""
        found = []
        for statement in self._graph.facts:
            with contextlib.suppress(DeclinedError):
                found.append(self.law(statement))
        return found

    def term(self, entity: EntityId) -> Term:
        self._left -= 1
        if self._left < 0:
            raise DeclinedError("a term is too large")
        sort = self._environment.sort(self._graph, self._graph.type_of(entity), self._types)
        try:
            return self._term(entity, sort)
        except DeclinedError:
            if not self._is_goal or self._graph.free_bound[entity]:
                raise
            return variable(entity, sort)

    def _class(self, instance: EntityId) -> tuple[str, Sort]:
        subjects = self._graph.arguments(instance)
        if len(subjects) != 1 or subjects[0] not in self._types:
            raise DeclinedError("an instance is not about one type")
        return self._graph.head(instance), self._types[subjects[0]]

    def _term(self, entity: EntityId, sort: Sort) -> Term:
        graph, head, form = self._graph, self._graph.head(entity), self._graph[entity].form
        if form in (Form.VARIABLE, Form.BOUND):
            return variable(entity, sort)
        if (numeral := 0 if head == "Nat.zero" else graph.numeral(entity)) is not None:
            return self._recorded(Term(str(numeral), (), sort), entity)
        if not (head or form is Form.CALL) or ".match_" in head or sort.name == "→":
            raise DeclinedError("a term is not first-order")
        arguments = tuple(self.term(a) for a in graph.arguments(entity) if not is_type(graph, a))
        if head == "Nat.succ":
            return _successor(*arguments)
        if head == "Iff":
            return equation(*arguments)
        if head in _CONVERSES:
            return Term(_CONVERSES[head], arguments[::-1], sort)
        return self._recorded(Term(head or CALL, arguments, sort), entity)

    def _recorded(self, term: Term, entity: EntityId) -> Term:
        self._interpreter.occurrences.setdefault(use_of(term), Fact(self._graph, entity))
        return term


def _successor(number: Term) -> Term:
    if number.head == "HAdd.hAdd" and (offset := number.arguments[1].head).isdigit():
        return number._replace(arguments=(number.arguments[0], Term(str(int(offset) + 1), (), NAT)))
    return Term("HAdd.hAdd", (number, ONE), NAT)


def entity_of(variable: Term) -> EntityId:
    return int(variable.head[1:])
