"""Fuses a candidate's signals into the chance that a proof cites it, and keeps the likeliest."""

from functools import cache

import numpy as np

from assistant.perceptron import Perceptron, sigmoid
from assistant.premises.block import Block
from assistant.premises.hit import Hit, Neighbour, Retrieval, Use
from assistant.premises.index import PremiseIndex, Scores, best, positions
from assistant.premises.patterns import FITTING_USES, IN_TARGET, Indices
from assistant.premises.retrieval import Above
from assistant.premises.signals import SIGNALS, Comparison, History, candidates
from assistant.tensor_files import shipped
from lean_bridge.protocol import GoalPatterns

WEIGHTS = "premises.safetensors"
LIKELIEST = 128
# A lemma that fits can be tried at once, so the likeliest for each use are kept in any case.
_KEPT = {Use.APPLY: 16, Use.REWRITE: 20, Use.REWRITE_BACK: 4, Use.FORWARD: 8}
_KEPT_SPLITTERS, _NEIGHBOURS = 2, 12


@cache
def _shipped() -> Perceptron:
    return Perceptron.read(shipped(WEIGHTS), SIGNALS)


class LemmaRanker:
    """For the goals beneath one hole."""

    def __init__(self, library: PremiseIndex, above: Above) -> None:
        self._library, self._history = library, History(above.citing)
        blocks: list[tuple[str, Block]] = [("", block) for block in above.blocks]
        self._file = PremiseIndex(blocks, library)

    def __call__(self, goal: GoalPatterns) -> Retrieval:
        found = candidates(self._library, self._file, self._history, goal)
        chances = sigmoid(_shipped()(np.concatenate([each.signals for each in found]))[:, 0])
        is_kept = np.zeros(len(chances), bool)
        is_kept[best(chances, LIKELIEST)] = True
        for column, use in enumerate(FITTING_USES):
            fits = np.concatenate([each.signals[:, column] for each in found]) > 0
            is_kept[best(chances * fits, _KEPT.get(use, _KEPT_SPLITTERS))] = True
        hits, neighbours, start = list[Hit](), list[Neighbour](), 0
        for comparison, lemmas, _ in found:
            own, start = slice(start, start + len(lemmas)), start + len(lemmas)
            hits += _hits(comparison, lemmas[is_kept[own]], chances[own][is_kept[own]])
            neighbours += _neighbours(comparison)
        hits.sort(key=lambda hit: (-hit.chance, -hit.score))
        neighbours.sort(key=lambda neighbour: -neighbour.similarity)
        return Retrieval(goal, tuple(hits), tuple(neighbours))


def _hits(comparison: Comparison, lemmas: Indices, chances: Scores) -> list[Hit]:
    index, scores = comparison.index, comparison.fit(lemmas).tolist()
    uses: list[list[tuple[Use, int, int]]] = [[] for _ in lemmas]
    for use, fits in comparison.fits.items():
        at = positions(fits.lemmas, lemmas)
        for row in np.flatnonzero(at < len(fits.lemmas)).tolist():
            uses[row].append((use, int(fits.places[at[row]]), int(fits.specificity[at[row]])))
    traits = index.traits[lemmas][["hypotheses", "loose"]].tolist()
    rows = zip(
        map(index.name, lemmas.tolist()), uses, scores, chances.tolist(), traits, strict=True
    )
    return [
        Hit(name, use, None if place == IN_TARGET else place, score + specificity, chance, *own)
        for name, ways, score, chance, own in rows
        for use, place, specificity in ways or [(Use.HINT, IN_TARGET, 0)]
    ]


def _neighbours(comparison: Comparison) -> list[Neighbour]:
    index, near = comparison.index, comparison.nearest(_NEIGHBOURS)
    pairs = zip(near.tolist(), comparison.likeness(near).tolist(), strict=True)
    return [Neighbour(index.name(lemma), index.module(lemma), score) for lemma, score in pairs]
