"""The Brain's input as arrays, and the table that turns choices back into operands."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import starmap
from math import ceil
from struct import Struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.actions.action import Lemma, Operand, Pointer, Text
from assistant.brain.grammar import PROOFS, TERMS, ChoiceTable, Need, mask
from assistant.brain.lemmas import LEMMA_WORDS, TRAITS, LemmaFeatures, witness_traits
from assistant.brain.ranker import DEFINITION, BrainInput, PremiseMatch
from assistant.brain.view import NODE_WORDS, GoalView
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

# These engines' energies have inputs of their own, and the list is part of the weights' format. Any
# other engine's energy becomes a hashed word of the goal's node, so the network keeps its size.
ENERGY_INPUTS = ("geometry", "matrix", "ideal", "cone")
_ENERGY_LEVELS = 4

_LEMMA = PROOFS | TERMS | mask(Need.PREMISE)
_DEFINITION = _LEMMA | mask(Need.DEFINITION)
_VARIABLE = mask(Need.VARIABLE, Need.VARIABLES)
_HYPOTHESIS = PROOFS | mask(Need.HYPOTHESIS, Need.LOCATION)


class Observation(NamedTuple):
    """A candidate is a lemma or a witness."""

    node_words: NDArray[np.int16]  # [nodes, NODE_WORDS]
    links: NDArray[np.int16]  # [links, 3]
    lemma_words: NDArray[np.int16]  # [candidates, LEMMA_WORDS]
    traits: NDArray[np.float16]  # [candidates, TRAITS]
    places: NDArray[np.int16]  # [candidates]: the node that each fits
    admits: NDArray[np.int16]  # [symbols + nodes + candidates]: a bit for each need
    energies: NDArray[np.float16]  # [2 * ENERGY_INPUTS]: whether each is known, and its value


def observe(shown: BrainInput) -> tuple[Observation, ChoiceTable]:
    graph, view = shown.graph, GoalView(shown.graph)
    by_name: dict[str, list[PremiseMatch]] = defaultdict(list)
    for match in sorted(shown.premises, key=lambda match: -match.score):
        by_name[match.signature.name].append(match)
    lemmas, witnesses, fit = (
        list(by_name.values()),
        shown.witnesses,
        LemmaFeatures(view, shown.premises),
    )

    operands: list[Operand] = [Text(""), *map(Pointer, view.entities), *map(Lemma, by_name)]
    operands += (Text("\n".join(witness.steps)) for witness in witnesses)
    admits = [0, *(_admits(graph, entity) for entity in view.entities)]
    admits += (_DEFINITION if matches[0].use == DEFINITION else _LEMMA for matches in lemmas)
    table = ChoiceTable(operands, admits + [mask(Need.WITNESS)] * len(witnesses))

    read = [fit.read(matches, rank) for rank, matches in enumerate(lemmas)]
    words, traits = [row for row, _ in read], [row for _, row in read]
    places = [_node_of(view, matches[0].place) for matches in lemmas]
    energies = [(name in shown.energies, shown.energies.get(name, 0.0)) for name in ENERGY_INPUTS]
    others = [
        f"{name} energy {ceil(energy * _ENERGY_LEVELS)}"
        for name, energy in sorted(shown.energies.items())
        if name not in ENERGY_INPUTS
    ]
    observation = Observation(
        _array(view.node_words(others), "h", NODE_WORDS),
        _array(view.links(), "h", 3),
        _array(words + [(0,) * LEMMA_WORDS] * len(witnesses), "h", LEMMA_WORDS),
        _array([*traits, *map(witness_traits, witnesses)], "d", TRAITS).astype(np.float16),
        np.array(places + [0] * len(witnesses), np.int16),
        np.array(table.admits, np.int16),
        np.array(energies, np.float16).reshape(-1),
    )
    return observation, table


def _array(rows: Sequence[Sequence[float]], code: str, width: int) -> NDArray[Any]:
    """Several times as fast as `np.array`, which looks at each number to find its type."""
    packed = bytearray().join(starmap(Struct(f"{width}{code}").pack, rows))
    return np.frombuffer(packed, code).reshape(-1, width)


def _node_of(view: GoalView, place: int | None) -> int:
    graph = view.graph
    return view.nodes.get(graph.target if place is None else graph.context[place].entity, 0)


def _admits(graph: Hypergraph, entity: EntityId) -> int:
    if graph.free_bound[entity] or graph[entity].form is Form.METAVARIABLE:
        return 0
    found = TERMS | (_VARIABLE if graph[entity].form is Form.VARIABLE else 0)
    if graph.is_proof(entity):
        return found | _HYPOTHESIS
    return found | (mask(Need.PROPOSITION) if graph.is_proposition(entity) else 0)
