"""A goal as arrays: the Brain's observation of its hypergraph, its moves and their mask."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from assistant.actions.action import Action
from assistant.brain.grammar import MAX_TOKENS, OPERATOR_NAMES
from assistant.brain.observation import Observation, observe
from assistant.brain.ranker import BrainInput
from lean_bridge.hypergraph.graph import Entity, Form, Hypergraph

ABSENT = -1

Arrays = dict[str, Any]

_PROP = Entity(Form.SORT, "Prop", (), None, "", "", False)
_TRUE = Entity(Form.CONSTANT, "True", (), 0, "", "", False)
NO_GOAL = BrainInput(Hypergraph((_PROP, _TRUE), (), 1))
_BLANK, _ = observe(NO_GOAL)


def arrays_of(shown: BrainInput, actions: Sequence[Action], size: int, undo: bool) -> Arrays:
    """Move `i` is the environment's action `i`, or `i + 1` if action 0 is undo."""
    observation, table = observe(shown)
    operators = np.zeros(len(actions), np.int16)
    tokens = np.full((len(actions), MAX_TOKENS, 2), ABSENT, np.int16)
    for at, action in enumerate(actions):
        operator, spelt = table.spell(action)
        operators[at] = OPERATOR_NAMES.index(operator)
        if spelt:
            tokens[at, : len(spelt)] = spelt[:MAX_TOKENS]
    mask = [True] * undo + [at < len(actions) for at in range(size)]
    arrays = observation._asdict() | {"operators": operators, "tokens": tokens}
    tables = {name: array[:, None] if array.ndim == 1 else array for name, array in arrays.items()}
    return tables | {"action_mask": np.array(mask, np.int8)}


def observation_in(arrays: Arrays) -> Observation:
    """Gymnasium's rows are arrays, so there a list is one column."""
    blanks = _BLANK._asdict().items()
    return Observation(*(arrays[name].reshape(-1, *blank.shape[1:]) for name, blank in blanks))


def observation_space(actions: int) -> spaces.Dict:
    """Each array but the mask has any number of rows."""
    rows = {
        name: spaces.Sequence(_row(array), stack=True)
        for name, array in arrays_of(NO_GOAL, (), 0, False).items()
        if name != "action_mask"
    }
    return spaces.Dict({**rows, "action_mask": spaces.MultiBinary(actions)})


def _row(array: Any) -> spaces.Box:
    limits = (np.iinfo if array.dtype.kind in "iu" else np.finfo)(array.dtype)
    return spaces.Box(float(limits.min), float(limits.max), array.shape[1:], array.dtype)
