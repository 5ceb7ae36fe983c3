"""What the Brain is shown and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, Protocol

from pydantic import Field

from assistant.actions.action import Action
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.projects.modules import user_name
from lean_bridge.protocol import Signature

DEFINITION = "definition"  # the use of a definition that the goal mentions


class PremiseMatch(NamedTuple):
    """A lemma that retrieval found. It has a match for each way in which it fits the goal."""

    signature: Signature
    use: str
    place: int | None = None
    score: float = 0.0


@dataclass(frozen=True)
class BrainInput:
    graph: Hypergraph
    premises: Annotated[tuple[PremiseMatch, ...], Field(alias="offers")] = ()  # its key in JSON
    witnesses: tuple[Witness, ...] = ()
    energies: Mapping[str, float] = field(default_factory=dict)  # by engine, where known
    operators: frozenset[str] | None = None  # those that the environment has; None for all


@dataclass(frozen=True)
class Ranking:
    """Both lists have the likeliest first. An action's slots for new names are left empty."""

    value: float
    actions: tuple[tuple[Action, float], ...] = ()
    premises: tuple[tuple[str, float], ...] = ()


class Ranker(Protocol):
    @property
    def is_loaded(self) -> bool: ...

    def load(self) -> None: ...

    def rank(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking]:
        """At most `width` actions for each goal."""


def definition_matches(
    graph: Hypergraph, signatures: Mapping[str, Signature]
) -> list[PremiseMatch]:
    found = (
        signatures.get(name) or signatures.get(user_name(name)) for name in constants_in(graph)
    )
    return [PremiseMatch(s, DEFINITION) for s in found if s and s.kind == "definition"]


def constants_in(graph: Hypergraph) -> list[str]:
    heads = dict.fromkeys(map(graph.head, graph.visible(graph.target, *graph.facts)))
    return [name for name in heads if name]
