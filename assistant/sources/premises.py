"""Retrieved lemmas as a source of actions: one at a time, or a few handed to a closer.

A lemma's share is retrieval's chance that the proof cites it, and the Brain's that this step does.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from assistant.actions.action import Action, Lemma, act, backwards, built
from assistant.actions.goal import Goal
from assistant.brain.ranker import Ranking
from assistant.premises.hit import Hit, Use
from assistant.sources.brain import decoded, ranking_for
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.proposal import Deferred, Proposal
from assistant.sources.rules.lemmas import lemma_uses
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS
from lean_bridge.workers.state import State

W = WEIGHTS["premises"]
_SECONDS = 0.15
_HANDED = (("simp", 3), ("simp_all", 2))
_FITTING, _FOR_THIS_STEP = 4, (2, 6)  # how many lemmas `grind` is handed
_GOOD_FIT = 10.0  # Mathlib's authors cite the best-fitting lemma one time in five at this score.
_SINGLE, _REVERSED, _UNMATCHED = 6, 3, 8  # how many lemmas are tried in each of these ways


def propose(leaf: Leaf, context: Context) -> Iterator[Deferred[Action]]:
    def find(_: float) -> list[Proposal[Action]]:
        assert leaf.goal is not None
        found = lemma_candidates(leaf.state, leaf.goal, context)
        return context.proposals(_summed(map(_discounted, found)), leaf.lemma_discount)

    if leaf.goal:
        yield Deferred(find, W["find"] * leaf.lemma_discount, _SECONDS)


def lemma_candidates(state: State, goal: Goal, context: Context) -> Iterator[Candidate]:
    hits = context.hits(state)
    chances = {hit.name: hit.chance for hit in hits}
    total = sum(chances.values()) + 1e-9
    chances = {name: chance / total for name, chance in chances.items()}
    yield from _fitting_best(hits)
    if ranking := ranking_for(state, context):
        yield from decoded(ranking, goal)
        yield from _for_this_step(ranking, hits)
        chances = {n: p + W["cited"] * (chances.get(n, 0.0) - p) for n, p in ranking.premises}
    relevant = context.relevant(state, goal, sorted(chances, key=lambda name: -chances[name]))
    shares = {lemma.name: chances[lemma.name] ** W["flattening"] for lemma in relevant}
    hits = tuple(hit for hit in hits if hit.name in shares)
    yield from lemma_uses(goal, hits, shares)
    yield from _handed(state, shares, context)
    if goal.graph.head(goal.form) == "Exists":  # The lemma may fix the witness.
        for name, proof in product(list(shares)[:_SINGLE], ("{} ..", "({} ..).symm")):
            action = act("unified_witness", built(proof, Lemma(name)))
            yield closer(action, W["witness"] * shares[name])
    # Lean's `apply` sees through definitions, where retrieval's patterns do not.
    hints = {hit.name for hit in hits} - {hit.name for hit in hits if hit.use is Use.APPLY}
    for name in [name for name in shares if name in hints][:_UNMATCHED]:
        weight = W["unmatched"] * shares[name]
        yield closer(act("apply", Lemma(name)), weight, follow=weight)


def _fitting_best(hits: Sequence[Hit]) -> Iterator[Candidate]:
    """The likeliest lemmas are much the same all through a proof. These are this goal's own."""
    best = dict.fromkeys(hit.name for hit in sorted(hits, key=lambda hit: -hit.score))
    lemmas = tuple(map(Lemma, best))[:_FITTING]
    yield closer(replace(act("grind", lemmas), is_hammer=True), W["fitting"])
    applicable = [hit for hit in hits if hit.use is Use.APPLY and not hit.loose]
    for rank, hit in enumerate(sorted(applicable, key=lambda hit: -hit.score)[:_FITTING], 1):
        weight = W["fitting_apply"] / rank * min(max(hit.score / _GOOD_FIT, 0.1), 1.5)
        yield closer(act("apply", Lemma(hit.name)), weight, follow=weight)


def _for_this_step(ranking: Ranking, hits: Sequence[Hit]) -> Iterator[Candidate]:
    backwards_only = {h.name for h in hits} - {
        h.name for h in hits if h.use is not Use.REWRITE_BACK
    }
    usable = [premise for premise in ranking.premises if premise[0] not in backwards_only]
    for count in (count for count in _FOR_THIS_STEP if count <= len(usable)):
        names, chances = zip(*usable[:count], strict=True)
        action = replace(act("grind", tuple(map(Lemma, names))), is_hammer=True)
        yield closer(action, W["for_this_step"] * sum(chances) ** W["flattening"])


def _handed(state: State, shares: Mapping[str, float], context: Context) -> Iterator[Candidate]:
    """`simp` is not handed what it has already. Each closer is weighed by its lemmas' shares."""
    uses: dict[str, set[Use]] = defaultdict(set)
    for hit in context.hits(state):
        uses[hit.name].add(hit.use)
    signatures = context.signatures(list(shares))
    equations = [s for s in signatures if s.conclusion in ("Eq", "Iff") or s.kind == "definition"]
    for_simp = [s.name for s in equations if not s.simp]
    for name in for_simp[:_SINGLE]:
        is_matched = Use.REWRITE in uses[name] or not uses[name]
        weight = W["closer"] * shares[name] * (1.0 if is_matched else W["unmatched"])
        yield closer(act("simp", (Lemma(name),)), weight, weight / 3)
    for name in [s.name for s in equations if Use.REWRITE_BACK in uses[s.name]][:_REVERSED]:
        yield closer(act("simp", (backwards(Lemma(name)),)), W["reversed"] * shares[name])
    for name in list(shares)[:_REVERSED]:
        yield closer(act("simpa", Lemma(name)), W["simpa"] * shares[name])
    for operator, count in _HANDED:
        if len(names := for_simp[:count]) == count:
            chance = sum(shares[name] ** (1 / W["flattening"]) for name in names)
            weight = W["closer"] * chance ** W["flattening"]
            follow = weight / (3 * count)
            yield closer(act(operator, tuple(map(Lemma, names))), weight, follow)


def _discounted(candidate: Candidate) -> Candidate:
    action = candidate.action
    may_loop = action.name.startswith("simp") and "only" not in action.name and action.operands[0]
    return replace(candidate, weight=candidate.weight * W["may_loop"]) if may_loop else candidate


def _summed(candidates: Iterator[Candidate]) -> list[Candidate]:
    found: dict[Action, Candidate] = {}
    for new in candidates:
        old = found.get(new.action)
        found[new.action] = (
            replace(old, weight=old.weight + new.weight, follow=old.follow + new.follow)
            if old
            else new
        )
    return list(found.values())
