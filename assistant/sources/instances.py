"""States the likeliest lemmas at the goal's own terms, and hands those facts to `grind`."""

from collections.abc import Iterator

from assistant.actions.action import Action, Text, act
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.srk.programs.tactics import with_definitions
from assistant.weights import WEIGHTS

W = WEIGHTS["instances"]
_SECONDS, _GRIND_SECONDS, _LIMIT = 0.1, 0.15, 0.6
_LEMMAS, _SIZES = 16, (5, 14)


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        assert leaf.goal is not None
        likeliest = list(dict.fromkeys(hit.name for hit in context.hits(leaf.state)))
        relevant = context.relevant(leaf.state, leaf.goal, likeliest[: 2 * _LEMMAS])
        lemmas = [s.name for s in relevant if s.kind == "theorem"][:_LEMMAS]
        facts = [f"have := {term}" for term in leaf.state.instances(lemmas)]
        weights: dict[str, float] = {}
        closers = {with_definitions("grind", leaf.goal): W["unfolding"], "grind": 1.0}
        for rank, size in enumerate(_SIZES if facts else ()):
            for closer, weight in closers.items():
                weights.setdefault("\n".join([*facts[:size], closer]), weight * W["more"] ** rank)
        return [
            Proposal(act("proposed", Text(text)), W["grind"] * w * share, 0, _GRIND_SECONDS, _LIMIT)
            for text, w in weights.items()
        ]

    share = leaf.lemma_discount * (1.0 if leaf.is_root else W["subgoal"])
    if leaf.goal:
        yield Deferred(find, W["find"] * share, _SECONDS)
