"""From a hypergraph to terms and laws."""

import contextlib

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
    variable,
)
from assistant.laws.testing.points import Meanings, use_of
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_SIZE = 400  # subterms that one reader reads, since a graph shares what a term repeats
_CONVERSES = {"GE.ge": "LE.le", "GT.gt": "LT.lt"}


class Reader:
    """A variable is named by its entity. Raises `DeclinedError` for what is not first-order.

    With `is_goal`, the context's types are fixed, and such a part is read as a variable.
    """

    def __init__(self, meanings: Meanings, graph: Hypergraph, is_goal: bool = False) -> None:
        self._meanings, self._graph, self._is_goal = meanings, graph, is_goal
        self._environment = meanings.interpreter.environment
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
        binders = [local.entity for local in self._graph.context]
        return self.law(self._graph.target, [self._graph.type_of(b) for b in binders])

    def law(self, statement: EntityId, assumed: list[EntityId] | None = None) -> Law:
        """`assumed` holds the types of binders above the statement."""
        graph, assumed = self._graph, list(assumed or [])
        while graph[statement].form in (Form.FORALL, Form.ARROW):
            first, body = graph[statement].operands
            assumed.append(graph.type_of(first) if graph[statement].form is Form.FORALL else first)
            statement = body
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
        if (left := self._left) <= 0:
            raise DeclinedError("a term is too large")
        self._left = left - 1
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
            return self._sighted(Term(str(numeral), (), sort), entity)
        if not (head or form is Form.CALL) or ".match_" in head or sort.name == "→":
            raise DeclinedError("a term is not first-order")
        arguments = tuple(self.term(a) for a in graph.arguments(entity) if not is_type(graph, a))
        if head == "Nat.succ":
            return _successor(*arguments)
        if head == "Iff":
            return equation(*arguments)
        if head in _CONVERSES:
            return Term(_CONVERSES[head], arguments[::-1], sort)
        return self._sighted(Term(head or CALL, arguments, sort), entity)

    def _sighted(self, term: Term, entity: EntityId) -> Term:
        self._meanings.sightings.setdefault(use_of(term), Fact(self._graph, entity))
        return term


def _successor(number: Term) -> Term:
    if number.head == "HAdd.hAdd" and (offset := number.arguments[1].head).isdigit():
        return number._replace(arguments=(number.arguments[0], Term(str(int(offset) + 1), (), NAT)))
    return Term("HAdd.hAdd", (number, ONE), NAT)


def entity_of(variable: Term) -> EntityId:
    return int(variable.head[1:])
