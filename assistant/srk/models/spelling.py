"""Lean's own text for the variables that hypotheses define."""

import re
from dataclasses import replace

from assistant.srk.models.problem import Definition
from assistant.srk.models.statement import Statement
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.hypergraph.graph import Entity, Form, Hypergraph, Local
from lean_bridge.workers.state import State

_ASCRIBED = re.compile(r"\((fun .*) : [^:]+\)")


def definition_text(state: State, statement: Statement, definition: Definition) -> str | None:
    """`fun x => x + 1` for `∀ x, f x = x + 1`. `state` lends its environment."""
    try:
        scope = state.restore(_with_value(statement, definition))
    except (RequestError, WorkerLostError):
        return None
    value = scope.graph.context[-1].value if scope.graph else None
    text = None if value is None else scope.spell(value)
    scope.free([scope])
    ascribed = _ASCRIBED.fullmatch(text or "")
    return ascribed[1] if ascribed else text


def _with_value(statement: Statement, definition: Definition) -> Hypergraph:
    """A goal that has the statement's variables, and then a `let` with the defined value."""
    graph = statement.graph
    entities, value = list(graph.entities), definition.body
    for parameter in reversed(definition.parameters):
        entities.append(Entity(Form.LAMBDA, "", (parameter, value), None, "e", "", False))
        value = len(entities) - 1
    entities.append(graph[definition.variable]._replace(label="defined_value"))
    named = (Local(b.variable, b.value) for b in statement.binders if b.variable is not None)
    context = (*named, Local(len(entities) - 1, value))
    return replace(graph, entities=tuple(entities), context=context, target=statement.conclusion)
