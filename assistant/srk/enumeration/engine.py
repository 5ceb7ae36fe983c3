"""Equations over ℕ and ℤ, least and greatest elements, and finite sets, by one method."""

import contextlib
from collections.abc import Iterator

from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context
from assistant.srk.engine import Query, Reading, Refutation, Witness
from assistant.srk.enumeration.cases import Enumerator
from assistant.srk.enumeration.sets import extreme_members, listed_sets, unfoldings
from assistant.srk.models.countermodel import by_negation
from assistant.srk.steps import focused


def read(query: Query) -> Reading:
    context, target = Context.of(query)
    if steps := unfoldings(context, target):
        opening = context.workspace.finished(steps)
        with query.after(opening) as goals:
            if not goals:
                raise DeclinedError("the set does not unfold")
            found = next(_witnesses(*Context.of(goals[0])), Witness((), closes=False))
        witness = Witness((*opening, *found.steps), found.closes, lossless=not found.closes)
        return Reading(0.0, (witness,))
    for witness in _witnesses(context, target):
        return Reading(0.0, (witness,))
    raise DeclinedError("the integers were not bounded")


def refute(query: Query) -> Refutation | None:
    """A wrong size of a set."""
    graph = query.graph
    is_counted = "Set.ncard" in map(graph.head, graph.visible(graph.target))
    return by_negation(query, read) if is_counted and not graph.context else None


def _witnesses(context: Context, target: Term) -> Iterator[Witness]:
    for method in (extreme_members, listed_sets, _by_cases):
        with contextlib.suppress(DeclinedError):
            steps, closes, is_lossless = method(context, target)
            yield Witness(
                focused(context.workspace.finished(context.close(steps))),
                closes,
                0.5 if "| grind" in steps[-1] or not closes else 1.0,
                is_lossless,
            )
        context.workspace.remaining()


def _by_cases(context: Context, target: Term) -> tuple[list[str], bool, bool]:
    enumerator = Enumerator()
    steps = enumerator.settle(context, target)
    return steps, not enumerator.leaves_goals, enumerator.is_lossless
