"""The rule-based policy and value, and the place of the Brain's counsel among the rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt

from assistant.actions.action import Action, Text, act, is_well_typed
from assistant.actions.goal import Goal
from assistant.actions.rules import closers, hints, induction, logic, quantifiers, rewriting
from assistant.actions.rules.idea import Idea, closer
from assistant.actions.rules.lemmas import lemma_uses
from assistant.actions.rules.printed import printed_ideas
from assistant.actions.vocabulary import Vocabulary
from assistant.premises.hit import Hit
from assistant.search.costs import Costs, typical_seconds
from assistant.search.counsel import Counsel
from assistant.search.guidance import Guidance
from assistant.search.proposal import Deferred, Proposal
from assistant.search.puct import SECONDS_PER_GOAL
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.printed_goal import goals_in
from lean_bridge.state import State

RULES: tuple[Callable[[Goal], Iterator[Idea]], ...] = (
    closers.general_closers,
    closers.arithmetic_closers,
    logic.introductions,
    logic.eliminations,
    logic.case_splits,
    logic.hypothesis_applications,
    induction.inductions,
    induction.bounded_cases,
    quantifiers.witnesses,
    quantifiers.instances,
    rewriting.hypothesis_rewrites,
    rewriting.unfoldings,
    rewriting.normal_forms,
    hints.nonlinear_hints,
    hints.root_facts,
    hints.absolute_values,
)

# Mathesis is never worse than typing one of these, so at the root each gets a long, early turn.
PROMISED = (act("omega"), act("grind"), act("library_search"))

_CHEAP_SECONDS = 0.15
_FIRST_TURN = 1.5  # so that a hopeless `grind` does not keep the engines waiting
_LIMIT_PER_COST = 8.0
_SHORTEST_LIMIT = 0.4
_BESIDE_A_SAFE_STEP = 0.06
_RETRIEVAL_WEIGHT, _RETRIEVAL_SECONDS = 0.35, 0.15
_COUNSEL_WEIGHT = 2.0
_TRY, _TRY_WEIGHT, _TRY_SECONDS = act("proposed", Text("try?")), 1.0, 1.0


class RulePolicy:
    def __init__(
        self,
        vocabulary: Vocabulary,
        retrieve: Callable[[State], list[Hit]],
        guidance: Guidance,
        costs: Costs,
        budget: float,
        counsel: Counsel | None = None,
    ) -> None:
        self._counsel = counsel
        self._vocabulary = vocabulary
        self._retrieve = retrieve
        self._guidance = guidance
        self._costs = costs
        self._budget = budget

    def __call__(
        self, state: State, is_root: bool
    ) -> Sequence[Proposal[Action] | Deferred[Action]]:
        if state.graph is None:
            return self._from_print(state, is_root)
        if not is_root and self._guidance.is_false(state):
            return []
        goal = Goal(state.graph, self._vocabulary)
        ideas = [idea for rule in RULES for idea in rule(goal)]
        ideas = [idea for idea in ideas if is_well_typed(idea.action, goal.graph)]
        scale = _scale_among(ideas)
        proposals = self._proposals(ideas, scale)

        # To introduce through a definition hides it from the lemmas about it.
        counsel_scale = sqrt(scale) if goal.form == goal.target else 1.0

        def with_lemmas(_: float) -> list[Proposal[Action]]:
            try:
                if self._counsel:
                    return self._proposals(self._counsel.ideas(state, goal), counsel_scale)
                return self._proposals(lemma_uses(goal, self._retrieve(state)), scale)
            except (RequestError, WorkerLostError):
                return []

        weight = _COUNSEL_WEIGHT * counsel_scale if self._counsel else _RETRIEVAL_WEIGHT * scale
        lemmas = Deferred(with_lemmas, weight, _RETRIEVAL_SECONDS)
        deferred = [lemmas, *self._guidance.engines(state, goal, scale)]
        if is_root:
            return [*self._opening(proposals), *deferred, *self._guidance.refutations(state, goal)]
        return [*proposals, *deferred]

    def _from_print(self, state: State, is_root: bool) -> list[Proposal[Action]]:
        ideas = list(printed_ideas(goals_in(state.printed())[0], self._vocabulary))
        proposals = self._proposals(ideas, _scale_among(ideas))
        if not is_root:
            return proposals
        # These rules are few, so `try?` knows some things that they do not.
        attempt = Proposal(_TRY, _TRY_WEIGHT, 0.0, _TRY_SECONDS, self._budget / 3)
        return [*self._opening(proposals), attempt]

    def _proposals(self, ideas: Iterable[Idea], scale: float) -> list[Proposal[Action]]:
        found: dict[Action, Proposal[Action]] = {}
        for idea in sorted(ideas, key=lambda idea: -idea.weight):
            action = idea.action
            if action not in found and self._vocabulary.allows(action):
                factor = 1.0 if idea.safe else scale
                limit = min(_LIMIT_PER_COST * typical_seconds(action), self._budget / 10)
                limit = max(_SHORTEST_LIMIT, limit)
                cost = self._costs.expected(action) + (0 if idea.may_close else SECONDS_PER_GOAL)
                found[action] = Proposal(
                    action, idea.weight * factor, idea.follow * factor, cost, limit
                )
        return list(found.values())

    def _opening(self, proposals: list[Proposal[Action]]) -> list[Proposal[Action]]:
        """At the root, cheap closers go first, so the easiest goals get the plainest proofs."""
        opening = [
            replace(p, first=closers.is_closer(p.action) and p.cost <= _CHEAP_SECONDS)
            for p in proposals
            if p.action not in PROMISED
        ]
        for promised in self._proposals((closer(action, 1.0) for action in PROMISED), 1.0):
            is_cheap, long = promised.cost <= _CHEAP_SECONDS, self._budget / 3
            limit = min(long, _FIRST_TURN) if is_cheap else long
            opening.append(replace(promised, limit=limit, first=is_cheap, assured=long))
        return opening


def _scale_among(ideas: Iterable[Idea]) -> float:
    return _BESIDE_A_SAFE_STEP if any(idea.safe for idea in ideas) else 1.0


def rule_value(state: State) -> float:
    """Small goals are likelier to fall, and goals tied by a metavariable much less so."""
    if state.graph is None:
        return 0.01
    size = sum(1 for _ in state.graph.visible(state.graph.target, *state.graph.facts))
    return 0.08 / (1 + size / 60) / len(state.graphs)
