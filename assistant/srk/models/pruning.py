"""Quick verdicts by evaluation alone. Lean is not asked, so they are only hints."""

import contextlib

from assistant.errors import DeclinedError
from assistant.srk.engine import Query
from assistant.srk.models.constraints import Constraints
from assistant.srk.models.finder import ModelFinder
from assistant.srk.models.statement import Statement

PRUNING_ROUNDS, CONSISTENCY_ROUNDS = 4, 16


def has_countermodel(query: Query) -> bool:
    """Whether exact evaluation makes every hypothesis true and the target false somewhere."""
    with contextlib.suppress(DeclinedError):
        statement = Statement(query, query.graph, query.graph.target)
        constraints = Constraints.of_hypotheses(statement)
        constraints.require(statement.conclusion, False)
        return constraints.is_exact and ModelFinder(constraints).has_model(PRUNING_ROUNDS)
    return False


def hypotheses_look_contradictory(query: Query) -> bool:
    """Whether every hypothesis is understood and no model of them was found in time."""
    with contextlib.suppress(DeclinedError):
        constraints = Constraints.of_hypotheses(Statement(query, query.graph, query.graph.target))
        if constraints.conditions and constraints.is_exact and all(constraints.values()):
            with contextlib.suppress(DeclinedError):
                return not ModelFinder(constraints).has_model(CONSISTENCY_ROUNDS)
            return True
    return False
