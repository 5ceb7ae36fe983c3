"""Hands the likeliest lemmas to a closing tactic, all at once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from assistant.actions.action import Action, Lemma, act
from assistant.actions.goal import Goal
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS
from lean_bridge.projects.modules import user_name
from lean_bridge.protocol import Signature

W = WEIGHTS["hammers"]
_SECONDS, _LATELY, _ENOUGH_LEMMAS = 0.1, 8, 4
_LEAST_CHANCE = 0.001
_SIZES = {
    "grind": (8, 32, 100),
    "simp": (8, 32),
    "simp_all": (8, 32, 100),
    "aesop_with": (8, 32, 100),
    "solve_by_elim_with": (8,),
}


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        assert leaf.goal is not None
        likeliest = dict.fromkeys(
            h.name for h in context.hits(leaf.state) if h.chance > _LEAST_CHANCE
        )
        found = context.relevant(leaf.state, leaf.goal, list(likeliest))
        lemmas = [lemma for lemma in found if lemma.is_lemma]
        return context.proposals(_hammers(leaf.goal, lemmas, context), share)

    share = leaf.lemma_discount * (1.0 if leaf.is_root else W["subgoal"])
    if leaf.goal:
        yield Deferred(find, W["find"] * share, _SECONDS)


def _hammers(goal: Goal, lemmas: Sequence[Signature], context: Context) -> Iterator[Candidate]:
    for_simp = [s for s in lemmas if not s.simp and s.conclusion != "Exists"]
    usable = {
        "grind": lemmas,
        "simp": for_simp,
        "simp_all": for_simp,
        "aesop_with": [s for s in lemmas if s.conclusion != "Iff"],
        "solve_by_elim_with": lemmas,
    }
    unfolded = _still_unfolded(goal, lemmas, context)
    definitions = {"grind": unfolded} | dict.fromkeys(("simp", "simp_all"), goal.for_simp(unfolded))
    for operator, sizes in _SIZES.items():
        own = definitions.get(operator, ())
        for rank, (size, smaller) in enumerate(zip(sizes, (0, *sizes), strict=False)):
            if len(usable[operator]) > 1.5 * smaller and (goal.facts or operator != "simp_all"):
                given = tuple(Lemma(lemma.name) for lemma in usable[operator][:size])
                action = replace(act(operator, own + given), is_hammer=True)
                yield closer(action, W[operator] * W["larger"] ** rank)


def _still_unfolded(goal: Goal, lemmas: Sequence[Signature], context: Context) -> tuple[Lemma, ...]:
    """Once a definition has its lemmas, people stop unfolding it, since that hides it from them."""
    lately = {name for each in context.retriever.above.citing[:_LATELY] for name in each.cited}
    about = Counter(name for lemma in lemmas for name in set().union(*lemma.regions))
    sealed = {
        definition.name
        for definition in goal.own_definitions
        if about[definition.name] >= _ENOUGH_LEMMAS and user_name(definition.name) not in lately
    }
    return goal.definitions_beneath(d for d in goal.own_definitions if d.name not in sealed)
