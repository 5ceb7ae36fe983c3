"""Brings the Brain into search. Its chances become weights, which add to those of the rules."""

from collections.abc import Iterator

from assistant.actions.action import Action, is_well_typed
from assistant.actions.goal import Goal
from assistant.brain.ranker import Ranking
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.naming import named
from assistant.weights import WEIGHTS
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.workers.state import State

BEAM_WIDTH = 16
W = WEIGHTS["brain"]


def ranking_for(state: State, context: Context) -> Ranking | None:
    if context.brain is None:
        return None
    with state.worker.warming_up():
        context.brain.load()
    context.uses_brain = True
    return context.brain.rank([context.brain_input(state)], BEAM_WIDTH)[0]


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


def decoded(ranking: Ranking, goal: Goal) -> Iterator[Candidate]:
    for bare, chance in ranking.actions:
        action, weight = named(bare, goal), _weight(chance)
        if action.name != "srk" and is_well_typed(action, goal.graph):
            if action.operator.must_close:
                yield closer(action, weight)
            elif action.operator.may_close:
                yield closer(action, weight, follow=weight / 2)
            else:
                yield Candidate(action, weight, weight)
