"""Model finding: counterexamples, witnesses for `∃`, and hypotheses that cannot hold together."""

import contextlib

from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Refutation
from assistant.srk.models.problem import Problem
from assistant.srk.models.refutation import Refuter
from assistant.srk.models.search import Search
from assistant.srk.models.statement import Statement
from assistant.srk.models.witnesses import find_witnesses
from lean_bridge.errors import RequestError, WorkerLostError

PRUNING_ROUNDS = 4
CONSISTENCY_ROUNDS = 16

_NO_ANSWER = (DeclinedError, RequestError, WorkerLostError, RecursionError)


def refute(query: Query) -> Refutation | None:
    """A counterexample that Lean's kernel has checked. Runs tactics, within the deadline."""
    with contextlib.suppress(*_NO_ANSWER):
        query.remaining()
        negation = query.state.negated()
        try:
            return Refuter(query, negation).run()
        finally:
            negation.free([negation])
    return None


def find_countermodel(query: Query) -> bool:
    """Whether exact evaluation makes every hypothesis true and the target false somewhere."""
    with contextlib.suppress(*_NO_ANSWER):
        statement = Statement(query, query.graph, query.graph.target)
        problem = Problem.of_hypotheses(statement)
        problem.require(statement.conclusion, False)
        return problem.is_exact and _has_model(problem, PRUNING_ROUNDS)
    return False


def hypotheses_look_contradictory(query: Query) -> bool:
    """Whether every hypothesis is understood and no model of them was found in time. A hint."""
    with contextlib.suppress(*_NO_ANSWER):
        problem = Problem.of_hypotheses(Statement(query, query.graph, query.graph.target))
        if problem.conditions and problem.is_exact and all(problem.values()):
            with contextlib.suppress(DeclinedError):
                return not _has_model(problem, CONSISTENCY_ROUNDS)
            return True
    return False


def read(query: Query) -> Reading:
    try:
        return find_witnesses(query)
    except _NO_ANSWER as error:
        raise DeclinedError(str(error)) from error


def _has_model(problem: Problem, rounds: int) -> bool:
    return next(Search(problem).models(rounds), None) is not None
