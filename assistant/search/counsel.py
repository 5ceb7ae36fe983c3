"""Brings the Brain into search. Its chances become weights, which add to those of the rules.

It gives three kinds of idea: the actions that it decodes, the plain uses of the lemmas that it
ranks high, and closers that are handed the best of those lemmas. A person's exact step is seldom
guessed, so the last two spread its chance over the steps that would do as well.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from assistant.actions.action import Action, Lemma, act, is_well_typed
from assistant.actions.goal import Goal
from assistant.actions.naming import named
from assistant.actions.rules.idea import Idea, closer
from assistant.actions.rules.lemmas import lemma_uses
from assistant.actions.vocabulary import Vocabulary
from assistant.brain.scene import DEFINITION, Ranker, Ranking, Scene
from assistant.premises.hit import Hit
from assistant.search.guidance import Guidance
from assistant.search.scenes import Scenes
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.state import State

BEAM_WIDTH = 16
_ACTION_WEIGHT, _LEMMA_SHARE, _CLOSER_WEIGHT = 1.5, 2.0, 0.5
_FLATTENING = 0.7  # Several steps often lead to a proof, where the data shows one.
_VALUE_SCALE = 0.12  # to the rules' values, for which exploration is tuned
_HANDED = (("simp", (1, 3)), ("simp_all", (2,)), ("grind", (2, 6)))
_UNMATCHED = 3
_LOOPING_DISCOUNT = 0.25  # With guessed lemmas `simp` often loops, and takes five times its due.


class Counsel:
    """For one search."""

    def __init__(
        self,
        brain: Ranker,
        vocabulary: Vocabulary,
        retrieve: Callable[[State], list[Hit]],
        guidance: Guidance,
    ) -> None:
        self._brain = brain
        self._scenes = Scenes(vocabulary, retrieve, guidance)
        self._values: dict[State, float] = {}
        self._is_awake = False  # Until it is asked for ideas, search does without it.
        guidance.extra_weights = self._witness_weights

    def ideas(self, state: State, goal: Goal) -> list[Idea]:
        with state.worker.warming_up():
            self._brain.load()
        self._is_awake = True
        scene = self._scenes.whole(state)
        (ranking,) = self._brain.rank([scene], BEAM_WIDTH)
        goal.vocabulary.look_up(name for name, _ in ranking.premises)
        shares = defaultdict(float, {n: _LEMMA_SHARE * p**_FLATTENING for n, p in ranking.premises})
        ideas = [*_decoded(ranking, goal), *lemma_uses(goal, self._scenes.hits(state), shares)]
        ideas += (*_handed(ranking, scene), *_unmatched(ranking, scene))
        return _summed(list(map(_discounted, ideas)))

    def foresee(self, states: Sequence[State]) -> None:
        if self._is_awake and (seen := [state for state in states if state.graph]):
            rankings = self._brain.rank([Scene(state.graphs[0]) for state in seen], 0)
            self._values.update(zip(seen, (ranking.value for ranking in rankings), strict=True))

    def value(self, state: State, otherwise: Callable[[State], float]) -> float:
        if state not in self._values:
            return otherwise(state)
        return _VALUE_SCALE * self._values[state] / len(state.graphs)

    def _witness_weights(self, state: State) -> dict[Action, float]:
        if not self._is_awake:
            return {}
        try:
            scene = self._scenes.whole(state)
        except (RequestError, WorkerLostError):
            return {}
        (ranking,) = self._brain.rank([scene], BEAM_WIDTH)
        return {action: _weight(chance) for action, chance in ranking.actions}


def _weight(chance: float) -> float:
    return float(_ACTION_WEIGHT * chance**_FLATTENING)


def _decoded(ranking: Ranking, goal: Goal) -> Iterator[Idea]:
    for bare, chance in ranking.actions:
        action, weight = named(bare, goal), _weight(chance)
        if action.name != "srk" and is_well_typed(action, goal.graph):
            if action.operator.must_close:
                yield closer(action, weight)
            elif action.operator.may_close:
                yield closer(action, weight, follow=weight / 2)
            else:
                yield Idea(action, weight, weight)


def _handed(ranking: Ranking, scene: Scene) -> Iterator[Idea]:
    """`simp` is not handed what it has already. Each closer is weighed by its lemmas' chances."""
    for operator, counts in _HANDED:
        usable = {
            offer.signature.name
            for offer in scene.offers
            if (offer.use in ("rewrite", DEFINITION) and not offer.signature.simp)
            or (operator == "grind" and offer.use != "rewrite_back")
        }
        fit = [premise for premise in ranking.premises if premise[0] in usable]
        for count in (count for count in counts if count <= len(fit)):
            names, chances = zip(*fit[:count], strict=True)
            weight = _CLOSER_WEIGHT * sum(chances) ** _FLATTENING
            follow = weight / (3 * count) * (operator != "grind")
            yield closer(act(operator, tuple(map(Lemma, names))), weight, follow)


def _unmatched(ranking: Ranking, scene: Scene) -> Iterator[Idea]:
    """Lean's `apply` sees through definitions, where retrieval's patterns do not."""
    hints = {o.signature.name for o in scene.offers if o.use == "hint"}
    hints -= {o.signature.name for o in scene.offers if o.use == "apply"}
    for name, chance in [p for p in ranking.premises if p[0] in hints][:_UNMATCHED]:
        weight = _CLOSER_WEIGHT * chance**_FLATTENING
        yield closer(act("apply", Lemma(name)), weight, follow=weight)


def _discounted(idea: Idea) -> Idea:
    action = idea.action
    may_loop = action.name.startswith("simp") and "only" not in action.name and action.operands[0]
    return replace(idea, weight=idea.weight * _LOOPING_DISCOUNT) if may_loop else idea


def _summed(ideas: list[Idea]) -> list[Idea]:
    alike: dict[Action, list[Idea]] = defaultdict(list)
    for idea in ideas:
        alike[idea.action].append(idea)
    return [
        replace(same[0], weight=sum(i.weight for i in same), follow=sum(i.follow for i in same))
        for same in alike.values()
    ]
