"""Which result is predicted from which anchor, and what may be seen meanwhile."""

import math
import random
from collections import Counter
from dataclasses import dataclass

from assistant.compose.corpus import DEFINITION, KINDS, Corpus, Paper, Result


@dataclass(frozen=True)
class CorpusView:
    """The corpus before a time, without a target and whatever would give it away."""

    corpus: Corpus
    before: float = math.inf
    target: Result | None = None

    def shows(self, name: str) -> bool:
        item, target = self.corpus[name], self.target
        if item.time >= self.before or (isinstance(item, Result) and not self.shows(item.paper)):
            return False
        return target is None or not (
            name == target.paper
            or target.text in item.text
            or any(citation.target == target.id for citation in item.cites)
        )

    def results_of(self, paper: Paper) -> list[Result]:
        return [r for r in self.corpus.results_of[paper.id] if r.text and self.shows(r.id)]


@dataclass(frozen=True)
class Example:
    anchor: str  # a paper or a result that the target cites
    target: Result
    view: CorpusView


@dataclass(frozen=True)
class Split:
    """The examples are in a seeded order, so that the first few are a fair sample."""

    past: list[Example]
    future: list[Example]
    pool: list[Result]  # every claim of the future, with an anchor or not


def split(corpus: Corpus, future: float, seed: int) -> Split:
    """The latest claims are the future. No example's input has any of it, a future one's too."""
    claims = [r for r in corpus.results.values() if r.kind != DEFINITION and r.text]
    times = sorted(claim.time for claim in claims)
    held_out = round(future * len(claims))
    cutoff = times[-held_out] if held_out else math.inf
    random.Random(seed).shuffle(claims)
    found = Split([], [], [claim for claim in claims if claim.time >= cutoff])
    for claim in claims:
        view = CorpusView(corpus, min(claim.time, cutoff), claim)
        if anchor := _anchor(claim, view):
            (found.past if claim.time < cutoff else found.future).append(
                Example(anchor, claim, view)
            )
    return found


def importance(result: Result) -> tuple[bool, int]:
    """Lower for a paper's main claim."""
    return not result.is_main, KINDS.index(result.kind)


def _anchor(claim: Result, view: CorpusView) -> str | None:
    """The latest result of another paper that it uses, or else the paper that it cites most."""
    corpus, cites = view.corpus, claim.cites
    if claim.is_main or claim is min(corpus.results_of[claim.paper], key=importance):
        cites += corpus.papers[claim.paper].cites
    weights = Counter[str]()
    for citation in cites:
        if view.shows(citation.target):
            weights[citation.target] += citation.weight
    used = [name for name in weights if name in corpus.results and corpus[name].text]
    if used:
        return max(used, key=lambda name: corpus[name].time)
    return next((name for name, _ in weights.most_common() if name in corpus.papers), None)
