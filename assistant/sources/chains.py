"""Proves a relation by a `calc` through a middle term, which a hypothesis or a lemma suggests."""

from collections.abc import Iterator

from assistant.actions.action import Action, Text, act
from assistant.sources.candidate import step
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS

W = WEIGHTS["chains"]
_SECONDS, _LEMMAS, _CHAINS = 0.06, 24, 10
_NO_RELATIONS = {"", "Eq", "Iff", "And", "Or", "Ne"}


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        chances = {hit.name: hit.chance for hit in context.hits(leaf.state)}
        chains = leaf.state.middles(list(chances)[:_LEMMAS])
        found = []
        for fact, first, second in chains:
            share = chances[fact] ** W["flattening"] if fact in chances else W["hypothesis"]
            text = f"calc\n  {first} := ?_\n  {second} := ?_"
            found.append(step(act("proposed", Text(text)), W["chain"] * share))
        return context.proposals(sorted(found, key=lambda c: -c.weight)[:_CHAINS], leaf.discount)

    goal = leaf.goal
    sides = goal and goal.graph.head(goal.target) not in _NO_RELATIONS and goal.sides(goal.target)
    if goal and sides and goal.graph.type_of(sides[0]) == goal.graph.type_of(sides[1]):
        yield Deferred(find, W["find"] * leaf.discount, _SECONDS)
