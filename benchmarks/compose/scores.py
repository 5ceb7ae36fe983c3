"""How well a text finds the future result that it was to predict, and how well alignment does."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from assistant.compose.alignment import Match
from assistant.compose.corpus import Corpus, Result
from assistant.compose.embedder import Embedder
from assistant.compose.examples import Example

_NEGATIVES = 500


def retrieval(
    texts: Sequence[str],
    examples: Sequence[Example],
    pool: Sequence[Result],
    corpus: Corpus,
    embedder: Embedder,
) -> dict[str, float]:
    """H@k wants the target itself. `any H@k`, as in the paper, takes whatever cites the anchor."""
    similarities = embedder.informal(texts) @ embedder.informal([each.text for each in pool]).T
    domains = [corpus.paper_of(each.id).domain for each in pool]
    cited = [{citation.target for citation in each.cites} for each in pool]
    index = {each.id: at for at, each in enumerate(pool)}
    rows = []
    for row, example in zip(similarities, examples, strict=True):
        own = index[example.target.id]
        related = [own, *(at for at, names in enumerate(cited) if example.anchor in names)]
        near = {corpus.paper_of(example.anchor).domain, *(domains[at] for at in related)}
        far = [at for at, domain in enumerate(domains) if domain not in near]
        negatives = random.Random(own).sample(far, min(_NEGATIVES, len(far)))
        target, other = float(row[own]), float(row[negatives].mean())
        scores = {"Tgt-Sim": target, "Neg-Sim": other, "Gap": target - other}
        for name, best in (("H", target), ("any H", row[related].max())):
            scores |= {f"{name}@{k}": float(np.sum(row > best) < k) for k in (10, 100)}
        rows.append(scores)
    return {name: round(fmean(row[name] for row in rows), 4) for name in rows[0]}


def alignment(
    ranked: Mapping[str, list[Match]], truth: Mapping[str, list[str]], thresholds: Sequence[float]
) -> dict[str, Any]:
    """A match is right if it is any of the declarations that have the result's tag."""

    def accuracy(tags: Sequence[str], count: int) -> float | None:
        hits = [any(match.name in truth[tag] for match in ranked[tag][:count]) for tag in tags]
        return round(fmean(hits), 3) if hits else None

    found: dict[str, Any] = {f"top {k}": accuracy(list(ranked), k) for k in (1, 5, 10)}
    for threshold in thresholds:
        kept = [tag for tag, matches in ranked.items() if matches[0].similarity >= threshold]
        found[f"at {threshold}"] = {"kept": len(kept), "precision": accuracy(kept, 1)}
    return {"tags": len(ranked)} | found
