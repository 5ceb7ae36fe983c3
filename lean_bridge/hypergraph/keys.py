"""The ways in which goals count as the same."""

from collections.abc import Hashable, Sequence
from hashlib import blake2b

from lean_bridge.hypergraph.graph import BINDERS, EntityId, Form, Hypergraph


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def exact_key(graphs: Sequence[Hypergraph]) -> str:
    """Equal for two states only if every script that proves one proves the other.

    So it keeps operand order, instances, metavariables and the names in the context. The table's
    order follows from the goal, and bound variables' names are all that must be left out.
    """
    rows = [
        (
            e.form.value,
            "" if e.form is Form.BOUND else e.label,
            e.operands,
            e.type,
            e.roles,
            e.levels,
        )
        for graph in graphs
        for e in graph.entities
    ]
    shapes = [(graph.target, [(c.entity, c.value) for c in graph.context]) for graph in graphs]
    return digest(rows, shapes)


def nameless_key(graph: Hypergraph) -> Hashable:
    """The same for goals that differ only in what their variables are called."""
    named = (Form.VARIABLE, Form.BOUND, Form.METAVARIABLE)
    rows = ((e.form, e.type) if e.form in named else e for e in graph.entities)
    return tuple(rows), graph.context, graph.target


def canonical_hash(graph: Hypergraph) -> str:
    """Also ignores names, the order and repetition of hypotheses, and commuting operands' order."""
    hasher = Hasher(graph)
    declared: list[tuple[str, str | None]] = []
    for local in graph.context:
        statement = hasher.of(graph.type_of(local.entity))
        if graph.is_proof(local.entity):
            hasher.name(local.entity, digest("proof", statement))
        else:
            value = None if local.value is None else hasher.of(local.value)
            hasher.name(local.entity, digest("variable", len(declared)))
            declared.append((statement, value))
    return digest(
        declared, sorted({hasher.of(fact) for fact in graph.facts}), hasher.of(graph.target)
    )


class Hasher:
    """Canonical hashes of one graph's terms, once its variables are given keys by `name`."""

    def __init__(self, graph: Hypergraph) -> None:
        self._graph = graph
        self._known: dict[tuple[EntityId, tuple[EntityId, ...]], str] = {}

    def name(self, variable: EntityId, key: str) -> None:
        self._known[variable, ()] = key

    def of(self, entity: EntityId, binders: tuple[EntityId, ...] = ()) -> str:
        if binders and not self._graph.free_bound[entity]:
            binders = ()
        if (entity, binders) not in self._known:
            self._known[entity, binders] = self._compute(entity, binders)
        return self._known[entity, binders]

    def _compute(self, index: EntityId, binders: tuple[EntityId, ...]) -> str:
        graph, entity = self._graph, self._graph[index]
        if entity.form is Form.BOUND:
            return digest("bound", binders[::-1].index(index))
        if entity.form is Form.METAVARIABLE:
            return digest("metavariable", self.of(graph.type_of(index), binders))
        parts = []
        if entity.form in BINDERS:
            variable, *value, body = entity.operands
            for outer in (graph.type_of(variable), *value):
                parts.append(self.of(outer, binders))
            parts.append(self.of(body, (*binders, variable)))
        else:
            for operand in entity.operands:
                parts.append(self.of(operand, binders))
        if entity.commutes:
            parts[-2:] = sorted(parts[-2:])
        return digest(entity.form.value, entity.label, entity.levels, parts)
