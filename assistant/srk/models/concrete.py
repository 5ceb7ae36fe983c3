"""Has Lean's kernel judge countermodels that the geometry and matrix engines find."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Refutation
from assistant.srk.models.connectives import Condition, Holds, by_connective, truth
from assistant.srk.models.refutation import is_proof
from assistant.srk.models.statement import Binder, Role, Statement
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

MAX_CHECKS = 3
_SEARCH_SECONDS = 1.5  # A true statement uses all of it. The rest is for Lean's check.


@dataclass(frozen=True)
class Countermodel:
    arguments: dict[Binder, str]  # for each type and variable, and for instances that need one
    holds: Holds  # for statements with no connective
    tactic: Callable[[EntityId], str]  # proves such a statement or its negation
    preamble: tuple[str, ...] = ()  # steps that state what the tactics use


def refute_with(
    query: Query, countermodels: Callable[[Query, Statement], Iterator[Countermodel]]
) -> Refutation | None:
    negation = query.state.negated()
    try:
        if (graph := negation.graph) is None:
            return None
        with contextlib.suppress(DeclinedError):
            statement = Statement(query, graph, graph.arguments(graph.target)[0])
            for model in islice(
                countermodels(query.within(_SEARCH_SECONDS), statement), MAX_CHECKS
            ):
                proof = _proof(statement, model)
                if is_proof(negation.run(query.kernel_check(proof, query.remaining()))):
                    return Refutation(_described(statement, model), proof)
        return None
    finally:
        negation.free([negation])


def _described(statement: Statement, model: Countermodel) -> str:
    return ", ".join(
        f"{statement.graph[binder.variable].label} = {model.arguments[binder]}"
        for binder in statement.binders
        if binder.variable is not None and binder.role in (Role.TYPE, Role.VARIABLE)
    )


def _proof(statement: Statement, model: Countermodel) -> str:
    graph = statement.graph

    def holds(part: EntityId) -> bool:
        return truth(graph, part, model.holds)

    def settle(part: EntityId, wanted: bool) -> str:
        term = by_connective(graph, Condition(part, wanted), holds, settle)
        return f"({term or f'by {model.tactic(part)}'})"

    arguments = [
        settle(binder.type, True)
        if binder.role is Role.HYPOTHESIS
        else argument(model.arguments.get(binder, "inferInstance"))
        for binder in statement.binders
    ]
    denial = settle(statement.conclusion, False)
    last = f"exact fun claim => absurd (@claim {' '.join(arguments)}) {denial}"
    return "\n".join([*model.preamble, last])
