"""The paper's Unify: the union of two sets of facts, in which equal hashes are one fact."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, permutations

from assistant.actions.goal import Namer
from assistant.actions.proof import Step
from assistant.search.evolution.facts import hasher_for
from assistant.search.evolution.individual import Individual
from lean_bridge.hypergraph.graph import Form
from lean_bridge.workers.state import State

MAX_DERIVATIONS = 12
_MAX_BRIDGES = 2
_NAME = re.compile(r"(?<![\w.'])[^\W\d][\w']*")

Run = Callable[[State, str], Step[State] | None]


def cross(one: Individual, other: Individual, run: Run) -> Individual:
    """`one`, with each fact of `other` that it lacks proved again in its context.

    Parents with different assumptions have no child, and that gives `one` itself.
    """
    if one.assumptions != other.assumptions:
        return one
    child = one
    for derivation in other.derivations:
        if len(child.derivations) < MAX_DERIVATIONS and not derivation.gives <= child.facts:
            child = _deriving(child, _reworded(derivation.step.tactic, other, child), run)
    if child is one:
        return one
    join = (one.facts - other.facts, other.facts - one.facts)
    for ends in list(islice(_chains(child, *join), _MAX_BRIDGES)):
        child = _deriving(child, _bridge(child, *ends), run)
    return replace(child, joins=one.joins | other.joins | {join})


def _deriving(individual: Individual, tactic: str, run: Run) -> Individual:
    step = run(individual.state, tactic)
    return (step and individual.after(step)) or individual


def _reworded(tactic: str, source: Individual, heir: Individual) -> str:
    """Points each name at the heir's local with the same hash, and lets no new name shadow one."""
    words = dict.fromkeys(_NAME.findall(tactic))
    names = {key: name for name, key in heir.context.keys.items()}
    fresh = Namer({*words, *heir.context.keys})
    renaming = {}
    for word in words:
        if (same := names.get(source.context.keys.get(word, ""))) is not None:
            renaming[word] = same
        elif word in heir.context.keys:
            renaming[word] = fresh(word)
    return _NAME.sub(lambda found: renaming.get(found[0], found[0]), tactic)


def _chains(
    child: Individual, one: frozenset[str], other: frozenset[str]
) -> Iterator[tuple[str, str, bool]]:
    """Proofs of `A → B` and `B → C` from different parents, and if both write `B` alike."""
    graph, keys = child.state.graphs[0], child.context.keys
    hasher = hasher_for(graph, child.context)
    arrows = {
        graph[local.entity].label: graph[fact].operands
        for local, fact in zip(graph.hypotheses, graph.facts, strict=True)
        if graph[fact].form is Form.ARROW
    }
    for first, second in permutations(arrows, 2):
        pair, reached, needed = {keys[first], keys[second]}, arrows[first][1], arrows[second][0]
        if pair & one and pair & other and hasher.of(reached) == hasher.of(needed):
            yield first, second, reached == needed


def _bridge(child: Individual, first: str, second: str, is_alike: bool) -> str:
    fresh = Namer(set(child.context.keys))
    name, given = fresh("h"), fresh("h")
    middle = f"{first} {given}" if is_alike else f"Eq.mp (by grind) ({first} {given})"
    return f"have {name} := fun {given} => {second} ({middle})"
