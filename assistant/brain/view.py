"""The Brain's view of a goal: what a reader sees of it, without the names of its variables.

Node 0 stands for the goal itself. It is an edge over every other node, so each layer's first phase
gathers the whole goal there and its second phase hands that back.
"""

import heapq
from collections.abc import Sequence
from functools import lru_cache
from itertools import count

from assistant.brain.words import word, words
from assistant.premises.names import parts
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_NODES = 96
NODE_WORDS = 12

_LAST_ARGUMENT = 5
_TARGET, _NEWEST_FACT, _FACT, IN_TARGET, _ELSEWHERE = range(_LAST_ARGUMENT + 1, _LAST_ARGUMENT + 6)
POSITIONS = _ELSEWHERE + 1
_NAMELESS = (Form.VARIABLE, Form.BOUND, Form.METAVARIABLE, Form.STRING)
_FACT_DISTANCE, _VARIABLE_DISTANCE = 2, 5  # from the target, for the newest of each
_DEEPEST = 6


class GoalView:
    def __init__(self, graph: Hypergraph) -> None:
        self.graph = graph
        self._distances: dict[EntityId, int] = {}
        self._operands: dict[EntityId, tuple[EntityId, ...]] = {}
        self._walk()
        self.entities = list(self._distances)
        self.nodes = {entity: node for node, entity in enumerate(self.entities, 1)}
        self.in_target = set(graph.visible(graph.target))
        self._in_facts = set(graph.visible(*graph.facts))

    def links(self) -> list[tuple[int, int, int]]:
        """An edge, one of its operands, and the operand's position."""
        facts = [local.entity for local in self.graph.hypotheses]
        roles = dict.fromkeys(self.in_target, IN_TARGET) | dict.fromkeys(facts, _FACT)
        roles |= dict.fromkeys(facts[-1:], _NEWEST_FACT) | {self.graph.target: _TARGET}
        links = [(0, node, roles.get(entity, _ELSEWHERE)) for entity, node in self.nodes.items()]
        for entity, edge in self.nodes.items():
            for position, operand in enumerate(self._operands[entity]):
                if operand in self.nodes:
                    links.append((edge, self.nodes[operand], min(position, _LAST_ARGUMENT)))
        return links

    def node_words(self, goal_words: Sequence[str] = ()) -> list[tuple[int, ...]]:
        graph = self.graph
        unfolded = {local.entity: local.unfolded for local in graph.context}
        unfolded[graph.target] = graph.unfolded
        rows = [words("goal", [f"{min(len(graph.facts), 4)}", *goal_words], NODE_WORDS)]
        for entity in self.entities:
            form, behind = graph[entity], unfolded.get(entity)
            traits = _trait_words(
                (form.form, "proof" if graph.is_proof(entity) else "", _role(graph, entity)),
                (entity in self.in_target, entity in self._in_facts),
                min(self._distances[entity], _DEEPEST),
                "" if behind is None else symbol(graph, behind),
            )
            carrier = _type_words(symbol(graph, graph.type_of(entity)))
            rows.append(_symbol_words(symbol(graph, entity)) + carrier + traits)
        return rows

    def _walk(self) -> None:
        """Nearest the target first, until `MAX_NODES` are seen."""
        graph, order = self.graph, count()
        queue = [(0, next(order), graph.target)]
        for start, group in (
            (_FACT_DISTANCE, graph.hypotheses),
            (_VARIABLE_DISTANCE, graph.context),
        ):
            for age, local in enumerate(reversed(group)):
                heapq.heappush(queue, (start + age // 4, next(order), local.entity))
        while queue and len(self._distances) < MAX_NODES - 1:
            distance, _, entity = heapq.heappop(queue)
            if entity not in self._distances:
                self._distances[entity] = distance
                self._operands[entity] = _operands(graph, entity)
                for operand in self._operands[entity]:
                    heapq.heappush(queue, (distance + 1, next(order), operand))


def symbol(graph: Hypergraph, entity: EntityId) -> str:
    found = graph[entity]
    if found.form is Form.NUMBER or found.label == "OfNat.ofNat":
        digits = graph[(graph.arguments(entity) or (entity,))[0]]
        if digits.form is Form.NUMBER:
            return digits.label if len(digits.label) == 1 else f"{min(len(digits.label), 5)}.digits"
    return f"<{found.form}>" if found.form in _NAMELESS or not found.label else found.label


def _operands(graph: Hypergraph, entity: EntityId) -> tuple[EntityId, ...]:
    """A hypothesis is an edge over its statement, and a variable over its type's arguments."""
    if graph[entity].form not in (Form.VARIABLE, Form.BOUND):
        return () if graph.head(entity) == "OfNat.ofNat" else graph.arguments(entity)
    carrier = graph.type_of(entity)
    if graph.is_proof(entity) and graph[entity].roles != "c":
        return (carrier,)
    return graph.arguments(carrier) if graph.head(carrier) else ()


def _role(graph: Hypergraph, entity: EntityId) -> str:
    found = graph[entity]
    return "commutes" if found.commutes else "class" * (found.roles == "c")


@lru_cache(2**14)
def _symbol_words(name: str) -> tuple[int, ...]:
    return (word(f"symbol {name}"), *words("part", parts(name), 4))


@lru_cache(2**14)
def _type_words(name: str) -> tuple[int, ...]:
    return (word(f"type {name}"), *words("type part", parts(name), 2))


@lru_cache(2**12)
def _trait_words(
    kind: tuple[str, ...], places: tuple[bool, bool], distance: int, unfolded: str
) -> tuple[int, ...]:
    traits = (" ".join(kind), f"in {places}", f"at {distance}", f"unfolds to {unfolded}")
    return words("trait", traits, len(traits))
