"""Hands the likeliest lemmas to a closing tactic, all at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant.actions.action import Action, Lemma, act
from assistant.actions.goal import Goal
from assistant.premises.origin import is_logic
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS

W = WEIGHTS["hammers"]
_SECONDS = 0.1
_SIZES = {
    "grind": (8, 32, 100),
    "simp_all": (8, 32, 100),
    "aesop_with": (8, 32, 100),
    "solve_by_elim_with": (8,),
}


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        assert leaf.goal is not None
        likeliest = list(dict.fromkeys(hit.name for hit in context.hits(leaf.state)))
        return context.proposals(_hammers(leaf.goal, likeliest, context), share)

    share = leaf.lemma_discount * (1.0 if leaf.is_root else W["subgoal"])
    if leaf.goal:
        yield Deferred(find, W["find"] * share, _SECONDS)


def _hammers(goal: Goal, likeliest: Sequence[str], context: Context) -> Iterator[Candidate]:
    goal.vocabulary.look_up(likeliest)
    described = ((name, goal.vocabulary.constant(name)) for name in likeliest)
    signatures = context.signatures([n for n, c in described if c and not is_logic(c.origin)])
    lemmas = [s for s in signatures if s.kind != "definition" and s.regions and s.regions[0]]
    equations = [s for s in lemmas if s.regions[0][0] in ("Eq", "Iff")]
    usable = {
        "grind": lemmas,
        "simp_all": [
            s for s in lemmas if not s.simp and (s in equations or s.regions[0][0] != "Exists")
        ],
        "aesop_with": [s for s in lemmas if s not in equations or s.regions[3]],
        "solve_by_elim_with": lemmas,
    }
    for operator, sizes in _SIZES.items():
        own = goal.layered_definitions if operator in ("grind", "simp_all") else ()
        for rank, (size, smaller) in enumerate(zip(sizes, (0, *sizes), strict=False)):
            if len(usable[operator]) > smaller:
                given = tuple(Lemma(lemma.name) for lemma in usable[operator][:size])
                action = replace(act(operator, own + given), is_hammer=True)
                yield closer(action, W[operator] * W["larger"] ** rank)
