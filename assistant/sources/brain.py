"""Brings the Brain into search. Its chances become weights, which add to those of the rules.

It gives three kinds of candidate: the actions that it decodes, the plain uses of the lemmas that it
ranks high, and closers that are handed the best of those lemmas. A person's exact step is seldom
guessed, so the last two spread its chance over the steps that would do as well.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from assistant.actions.action import Action, Lemma, act, is_well_typed
from assistant.actions.goal import Goal
from assistant.brain.ranker import DEFINITION, BrainInput, Ranking
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.naming import named
from assistant.sources.rules.lemmas import lemma_uses
from assistant.weights import WEIGHTS
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

BEAM_WIDTH = 16
W = WEIGHTS["brain"]
_HANDED = (("simp", (1, 3)), ("simp_all", (2,)), ("grind", (2, 6)))
_UNMATCHED = 3


def brain_candidates(state: State, goal: Goal, context: Context) -> list[Candidate]:
    assert context.brain is not None
    with state.worker.warming_up():
        context.brain.load()
    context.uses_brain = True
    shown = context.brain_input(state)
    (ranking,) = context.brain.rank([shown], BEAM_WIDTH)
    goal.vocabulary.look_up(name for name, _ in ranking.premises)
    shares = defaultdict(float, {n: W["lemma"] * p ** W["flattening"] for n, p in ranking.premises})
    found = [*_decoded(ranking, goal), *lemma_uses(goal, context.hits(state), shares)]
    found += (*_handed(ranking, shown), *_unmatched(ranking, shown))
    return _summed(list(map(_discounted, found)))


def witness_weights(state: State, context: Context) -> dict[Action, float]:
    """What the Brain adds to the weights of the engines' witnesses."""
    if context.brain is None or not context.uses_brain:
        return {}
    try:
        (ranking,) = context.brain.rank([context.brain_input(state)], BEAM_WIDTH)
    except (RequestError, WorkerLostError):
        return {}
    return {action: _weight(chance) for action, chance in ranking.actions}


def _weight(chance: float) -> float:
    return float(W["action"] * chance ** W["flattening"])


def _decoded(ranking: Ranking, goal: Goal) -> Iterator[Candidate]:
    for bare, chance in ranking.actions:
        action, weight = named(bare, goal), _weight(chance)
        if action.name != "srk" and is_well_typed(action, goal.graph):
            if action.operator.must_close:
                yield closer(action, weight)
            elif action.operator.may_close:
                yield closer(action, weight, follow=weight / 2)
            else:
                yield Candidate(action, weight, weight)


def _handed(ranking: Ranking, shown: BrainInput) -> Iterator[Candidate]:
    """`simp` is not handed what it has already. Each closer is weighed by its lemmas' chances."""
    for operator, counts in _HANDED:
        usable = {
            match.signature.name
            for match in shown.premises
            if (match.use in ("rewrite", DEFINITION) and not match.signature.simp)
            or (operator == "grind" and match.use != "rewrite_back")
        }
        fit = [premise for premise in ranking.premises if premise[0] in usable]
        for count in (count for count in counts if count <= len(fit)):
            names, chances = zip(*fit[:count], strict=True)
            weight = W["closer"] * sum(chances) ** W["flattening"]
            follow = weight / (3 * count) * (operator != "grind")
            yield closer(act(operator, tuple(map(Lemma, names))), weight, follow)


def _unmatched(ranking: Ranking, shown: BrainInput) -> Iterator[Candidate]:
    """Lean's `apply` sees through definitions, where retrieval's patterns do not."""
    hints = {m.signature.name for m in shown.premises if m.use == "hint"}
    hints -= {m.signature.name for m in shown.premises if m.use == "apply"}
    for name, chance in [p for p in ranking.premises if p[0] in hints][:_UNMATCHED]:
        weight = W["closer"] * chance ** W["flattening"]
        yield closer(act("apply", Lemma(name)), weight, follow=weight)


def _discounted(candidate: Candidate) -> Candidate:
    action = candidate.action
    may_loop = action.name.startswith("simp") and "only" not in action.name and action.operands[0]
    return replace(candidate, weight=candidate.weight * W["may_loop"]) if may_loop else candidate


def _summed(candidates: list[Candidate]) -> list[Candidate]:
    alike: dict[Action, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        alike[candidate.action].append(candidate)
    return [
        replace(same[0], weight=sum(i.weight for i in same), follow=sum(i.follow for i in same))
        for same in alike.values()
    ]
