"""A scene as arrays, and the menu that turns choices back into operands."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.actions.action import Lemma, Operand, Pointer, Text
from assistant.brain.grammar import PROOFS, TERMS, Menu, Need, mask
from assistant.brain.lemmas import LEMMA_WORDS, TRAITS, Fit, witness_traits
from assistant.brain.scene import DEFINITION, Offer, Scene
from assistant.brain.view import View
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

ENGINES = ("geometry", "matrix", "ideal", "cone")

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
    energies: NDArray[np.float16]  # [2 * engines]: whether each is known, and its value


def observe(scene: Scene) -> tuple[Observation, Menu]:
    graph, view = scene.graph, View(scene.graph)
    by_name: dict[str, list[Offer]] = defaultdict(list)
    for offer in sorted(scene.offers, key=lambda offer: -offer.score):
        by_name[offer.signature.name].append(offer)
    lemmas, witnesses, fit = list(by_name.values()), scene.witnesses, Fit(view, scene.offers)

    operands: list[Operand] = [Text(""), *map(Pointer, view.entities), *map(Lemma, by_name)]
    operands += (Text("\n".join(witness.steps)) for witness in witnesses)
    admits = [0, *(_admits(graph, entity) for entity in view.entities)]
    admits += (_DEFINITION if offers[0].use == DEFINITION else _LEMMA for offers in lemmas)
    menu = Menu(operands, admits + [mask(Need.WITNESS)] * len(witnesses))

    read = [fit.read(offers, rank) for rank, offers in enumerate(lemmas)]
    words, traits = [row for row, _ in read], [row for _, row in read]
    places = [_node_of(view, offers[0].place) for offers in lemmas]
    energies = [(name in scene.energies, scene.energies.get(name, 0.0)) for name in ENGINES]
    observation = Observation(
        np.array(view.node_words(), np.int16),
        np.array(view.links(), np.int16),
        np.array(words + [(0,) * LEMMA_WORDS] * len(witnesses), np.int16).reshape(-1, LEMMA_WORDS),
        np.array([*traits, *map(witness_traits, witnesses)], np.float16).reshape(-1, TRAITS),
        np.array(places + [0] * len(witnesses), np.int16),
        np.array(menu.admits, np.int16),
        np.array(energies, np.float16).reshape(-1),
    )
    return observation, menu


def _node_of(view: View, place: int | None) -> int:
    graph = view.graph
    return view.nodes.get(graph.target if place is None else graph.context[place].entity, 0)


def _admits(graph: Hypergraph, entity: EntityId) -> int:
    if graph.free_bound[entity] or graph[entity].form is Form.METAVARIABLE:
        return 0
    found = TERMS | (_VARIABLE if graph[entity].form is Form.VARIABLE else 0)
    if graph.is_proof(entity):
        return found | _HYPOTHESIS
    return found | (mask(Need.PROPOSITION) if graph.is_proposition(entity) else 0)
