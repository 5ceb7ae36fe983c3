"""What a goal's context holds, by canonical hash, so that names and commuting operands drop out."""

from collections.abc import Mapping
from dataclasses import dataclass

from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.hypergraph.keys import Hasher, digest

Key = str


@dataclass(frozen=True)
class Context:
    keys: Mapping[str, Key]  # by each local's name
    target: Key

    def extends(self, earlier: "Context") -> bool:
        return self.target == earlier.target and earlier.keys.items() < self.keys.items()


def context_of(graph: Hypergraph, earlier: Mapping[str, Key]) -> Context:
    """A fact's key is its statement's. Variables keep their `earlier` keys.

    A new variable is keyed by all that the new facts say of it, so that two lines of search that
    take a witness from one `∃` agree on it.
    """
    _, provisional = _hashed(graph, earlier, "")
    description = sorted({key for name, key in provisional.items() if name not in earlier})
    hasher, keys = _hashed(graph, earlier, digest(description))
    return Context(keys, hasher.of(graph.target))


def hasher_for(graph: Hypergraph, context: Context) -> Hasher:
    return _hashed(graph, context.keys, "")[0]


def _hashed(
    graph: Hypergraph, earlier: Mapping[str, Key], description: str
) -> tuple[Hasher, dict[str, Key]]:
    hasher, keys, variables = Hasher(graph), {}, 0
    for local in graph.context:
        name, key = graph[local.entity].label, hasher.of(graph.type_of(local.entity))
        if graph.is_proof(local.entity):
            key = digest("proof", key)
        else:
            value = None if local.value is None else hasher.of(local.value)
            key = earlier.get(name) or digest(description, variables, key, value)
            variables += name not in earlier
        hasher.name(local.entity, key)
        keys[name] = key
    return hasher, keys
