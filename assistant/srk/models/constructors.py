"""Asks Lean for the constructors of an inductive type."""

from assistant.actions.vocabulary import Vocabulary
from assistant.algebra.sorts import Constructor, Sort, read_sort
from assistant.errors import DeclinedError
from lean_bridge.workers.state import State

MAX_NESTING = 6


def read_constructors(state: State, vocabulary: Vocabulary, sort: Sort) -> list[Constructor]:
    """Declines types with indices, proofs or dependent fields."""
    found = vocabulary.constant(sort.name)
    if found is None or found.kind != "inductive" or _nesting(sort) > MAX_NESTING:
        raise DeclinedError(f"{sort.name} has no known values")
    vocabulary.look_up(name for name, _ in found.constructors)
    return [
        _constructor(state, vocabulary, sort, name, count) for name, count in found.constructors
    ]


def _nesting(sort: Sort) -> int:
    return 1 + max(map(_nesting, sort.arguments), default=0)


def _constructor(
    root: State, vocabulary: Vocabulary, sort: Sort, name: str, explicit_fields: int
) -> Constructor:
    constant = vocabulary.constant(name)
    state = root.statement_of(name)
    graph = state.graph
    state.free([state])
    if constant is None or graph is None:
        raise DeclinedError(f"{name} cannot be read")
    binders = [local.entity for local in graph.context]
    parameters, fields = binders[: len(sort.arguments)], binders[len(sort.arguments) :]
    if len(fields) != explicit_fields or list(graph[graph.target].operands) != parameters:
        raise DeclinedError(f"{name} has an index or an implicit field")
    chosen = dict(zip(parameters, sort.arguments, strict=True))
    sorts = tuple(read_sort(graph, graph.type_of(field), chosen) for field in fields)
    return Constructor(name, constant.spelling, sorts)
