"""States the likeliest lemmas at the goal's own terms, and hands those facts to a closer."""

import re
from collections.abc import Iterator, Sequence

from assistant.actions.action import Action, Text, act
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.srk.programs.tactics import with_definitions
from assistant.weights import WEIGHTS

W = WEIGHTS["instances"]
_SECONDS, _GRIND_SECONDS, _LIMIT = 0.1, 0.15, 0.6
_LEMMAS, _SIZES, _NEAREST = 16, (5, 14), 4


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        assert leaf.goal is not None
        fits = {hit.name: hit.score for hit in context.hits(leaf.state)}
        relevant = context.relevant(leaf.state, leaf.goal, list(fits)[: 2 * _LEMMAS])
        lemmas = [s.name for s in relevant if s.is_lemma]
        facts = [f"have := {term}" for term in leaf.state.instances(lemmas[:_LEMMAS])]
        terms = leaf.state.instances(sorted(lemmas, key=lambda name: -fits[name])[:_NEAREST])
        weights: dict[str, float] = {}
        closers = {with_definitions("grind", leaf.goal): W["unfolding"], "grind": 1.0}
        for rank, size in enumerate(_SIZES if facts else ()):
            for last, weight in closers.items():
                weights.setdefault("\n".join([*facts[:size], last]), weight * W["more"] ** rank)
        together = [
            Proposal(act("proposed", Text(text)), W["grind"] * w * share, 0, _GRIND_SECONDS, _LIMIT)
            for text, w in weights.items()
        ]
        return [*together, *context.proposals(_special_cases(terms), share)]

    share = leaf.lemma_discount * (1.0 if leaf.is_root else W["subgoal"])
    if leaf.goal:
        yield Deferred(find, W["find"] * share, _SECONDS)


def _special_cases(terms: Sequence[str]) -> Iterator[Candidate]:
    """The goal may be what one instance simplifies to, perhaps with 1 or 0 for a free argument."""
    for rank, term in enumerate(terms, 1):
        texts = [term]
        if general := re.fullmatch(r"fun (\S+) => (.*)", term):
            words = general[2].split(" ")
            texts = [" ".join(unit if w == general[1] else w for w in words) for unit in "10"]
        for text in texts:
            yield closer(act("simpa", Text(text)), W["simpa"] / rank / len(texts))
