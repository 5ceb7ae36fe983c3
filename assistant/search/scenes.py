"""Gathers what the Brain is shown of a goal in search."""

from collections.abc import Callable

from assistant.actions.vocabulary import Vocabulary
from assistant.brain.scene import Offer, Scene, constants_in, definitions_offered
from assistant.premises.hit import Hit
from assistant.search.guidance import Guidance
from lean_bridge.protocol import Signature
from lean_bridge.state import State


class Scenes:
    """For one hole, whose goals all have one environment."""

    def __init__(
        self, vocabulary: Vocabulary, retrieve: Callable[[State], list[Hit]], guidance: Guidance
    ) -> None:
        self._operators, self._retrieve, self._guidance = vocabulary.operators, retrieve, guidance
        self._hits: dict[State, list[Hit]] = {}
        self._signatures: dict[str, Signature] = {}

    def hits(self, state: State) -> list[Hit]:
        if state not in self._hits:
            self._hits[state] = self._retrieve(state)
        return self._hits[state]

    def whole(self, state: State) -> Scene:
        graph, hits, known = state.graphs[0], self.hits(state), self._signatures
        names = dict.fromkeys([*(hit.name for hit in hits), *constants_in(graph)])
        if unknown := [name for name in names if name not in known]:
            known |= {name: Signature(name) for name in unknown}
            known |= {signature.name: signature for signature in state.signatures(unknown)}
        offers = [
            Offer(known[hit.name], hit.use.name.lower(), hit.place, hit.score) for hit in hits
        ]
        offers += definitions_offered(graph, known)
        witnesses = tuple(self._guidance.witnesses[state])
        return Scene(
            graph, tuple(offers), witnesses, self._guidance.known_energies(state), self._operators
        )
