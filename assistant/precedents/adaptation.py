"""Rewrites a remembered step for the goal at hand.

Each local that it names becomes the one of ours that is most like it. Each lemma may become its
analogue.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import count

from assistant.precedents.steps import Name, Remembered
from lean_bridge.protocol import Sketch, SketchedLocal
from lean_bridge.text.brackets import join_list, split_list

_ABSENT = "⁇"  # stands for a hypothesis that the goal has nothing like
_SIMP = re.compile(r"simp (only )?\[[^;\n]*\]")  # What served the target may serve the facts.
_MATCHINGS = 3
_SAME_NAME, _SAME_PLACE, _LEAST_LIKENESS = 0.25, 0.3, 0.2
_TARGET_SHARE = 0.7


def overlap(one: Set[int], other: Set[int]) -> float:
    shared = len(one & other)
    return (shared + 0.5) / (len(one) + len(other) - shared + 0.5)


def facts_of(goal: Sketch) -> frozenset[int]:
    return frozenset().union(*(local.features for local in goal.locals if local.is_proof))


def likeness(old: Sketch, new: Sketch) -> float:
    facts = overlap(facts_of(old), facts_of(new))
    return _TARGET_SHARE * overlap(old.target, new.target) + (1 - _TARGET_SHARE) * facts


def adaptations(
    step: Remembered, goal: Sketch, analogy: Callable[[str], str]
) -> Iterator[tuple[str, float]]:
    """Each with how well it fits, at most 1."""
    roots = dict.fromkeys(name.written.partition(".")[0] for name in step.names)
    old = {local.name: local for local in step.goal.locals if local.name in roots}
    taken = {local.name for local in goal.locals}
    fresh = {root: _fresh(root, taken | set(roots)) for root in roots if root in taken - set(old)}
    has_facts = any(local.is_proof for local in goal.locals)
    for rank, (matching, fit) in enumerate(_matchings(list(old.values()), goal)):
        renaming = {name: _renamed(name, fresh | matching) for name in step.names}
        options = [(renaming, fit)]
        if rank == 0:
            analogues = {n: t if n.written in old else analogy(t) for n, t in renaming.items()}
            if analogues != renaming:
                options = [(analogues, fit), (renaming, fit / 2)]
        for names, share in options:
            if text := _without_absent(step.text(names)):
                yield text, share
                if has_facts and rank == 0 and not step.is_script and _SIMP.fullmatch(text):
                    yield f"{text} at *", share / 2


def _renamed(name: Name, locals_: Mapping[str, str]) -> str:
    root, dot, fields = name.written.partition(".")
    return locals_[root] + dot + fields if root in locals_ else name.at_hole


def _fresh(name: str, taken: Set[str]) -> str:
    names = (f"{name.rstrip('0123456789')}{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def _matchings(old: list[SketchedLocal], goal: Sketch) -> list[tuple[dict[str, str], float]]:
    """The best few, by a beam search. Each has its fit beside that of the best."""
    beam: list[tuple[dict[str, str], float]] = [({}, 1.0)]
    for local in old:
        options = [
            (new.name, alike + _bonus(local, new))
            for new in goal.locals[::-1]
            if new.is_proof == local.is_proof
            and (alike := overlap(local.features, new.features)) + _bonus(local, new) / 2
            >= _LEAST_LIKENESS
        ]
        longer = [
            (chosen | {local.name: name}, fit * score * (0.4 if name in chosen.values() else 1))
            for chosen, fit in beam
            for name, score in options or [(_ABSENT, 1.0)]
        ]
        beam = sorted(longer, key=lambda entry: -entry[1])[:_MATCHINGS]
    return [(chosen, fit / beam[0][1] / (1 + rank)) for rank, (chosen, fit) in enumerate(beam)]


def _bonus(old: SketchedLocal, new: SketchedLocal) -> float:
    is_in_place = old.place is not None and old.place == new.place
    return _SAME_NAME * (old.name == new.name) + _SAME_PLACE * is_in_place


def _without_absent(text: str) -> str | None:
    """An item of a list can be left out. Anything else needs its hypothesis."""
    if _ABSENT in text and (cut := split_list(text)):
        text = join_list(cut[0], [item for item in cut[1] if _ABSENT not in item], cut[2])
    return None if _ABSENT in text else text
