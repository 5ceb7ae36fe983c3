"""Has Lean unfold a goal to its ε's and δ's, and then plays the game that they define."""

import contextlib
from collections.abc import Iterator, Sequence

from assistant.actions.goal import Goal
from assistant.algebra.printing import bullet, indented
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis import TRANSCENDENTAL
from assistant.srk.analysis.context import Context
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.limits import NOTIONS
from assistant.srk.limits.explicit import by_rules
from assistant.srk.limits.filters import as_tendsto
from assistant.srk.limits.plans import win
from assistant.srk.limits.quantifiers import sources
from lean_bridge.hypergraph.graph import Hypergraph

_MEANINGS = {
    "Continuous": "Metric.continuous_iff",
    "ContinuousAt": "Metric.continuousAt_iff",
    "ContinuousOn": "Metric.continuousOn_iff",
    "ContinuousWithinAt": "Metric.continuousWithinAt_iff",
    "UniformContinuous": "Metric.uniformContinuous_iff",
    "UniformContinuousOn": "Metric.uniformContinuousOn_iff",
    "CauchySeq": "Metric.cauchySeq_iff",
}
_TENDS_TO = {
    "nhds": "Metric.tendsto_nhds",
    "Filter.atTop": "Filter.tendsto_atTop",
    "Filter.atBot": "Filter.tendsto_atBot",
}
_EVENTUALLY = {
    "nhds": ["Metric.eventually_nhds_iff"],
    "nhdsWithin": ["eventually_nhdsWithin_iff", "Metric.eventually_nhds_iff"],
    "Filter.atTop": ["Filter.eventually_atTop"],
    "Filter.atBot": ["Filter.eventually_atBot"],
}


def read(query: Query) -> Reading:
    goal = Goal(query.graph, query.vocabulary)
    layers = goal.for_simp(goal.definitions_beneath(goal.own_definitions))
    with _unfolded(query, [layer.name for layer in layers]) as (opening, plain):
        steps = _by_rules(plain) or _through_filters(plain) or _by_definition(plain)
    return Reading(0.0, (Witness((*opening, *steps)),))


def _through_filters(query: Query) -> Sequence[str] | None:
    """For a limit of roots, quotients of unknown sequences or transcendental functions."""
    context, target = Context.of(query)
    is_filter = target.head == "Filter.Tendsto"
    claim, namer = None if is_filter else as_tendsto(target), query.namer()
    known = (c for _, c in sources(context) if c.free & target.free)
    given = [statement for c in known if (statement := as_tendsto(c))]
    if not (_is_hard(target) and (given if is_filter else claim)):
        return None
    with contextlib.suppress(DeclinedError):
        brief, steps = query.within(query.remaining() * 0.7), list[str]()
        for statement in (*given, *filter(None, [claim])):
            entry = f"have {namer('h')} : {statement} :="
            with brief.after([*(_assumed(steps)), f"{entry} ?_"]) as goals:
                proof = goals and (_by_rules if statement is claim else _by_definition)(goals[1])
            if not proof:
                return None
            steps += [f"{entry} by", *indented(proof)]
        with brief.after(_assumed(steps)) as goals:
            rest = goals and (_by_rules if is_filter else _by_definition)(goals[0])
        return [*steps, *rest] if rest else None
    return None


def _assumed(steps: list[str]) -> list[str]:
    """The same facts without their proofs, which Lean need not check yet."""
    return [step.removesuffix("by") + "?_" for step in steps if step.startswith("have ")]


def _is_hard(term: Term) -> bool:
    is_divided = term.head in ("/", "⁻¹") and _has_call(term.args[-1])
    is_own = term.head == "√" or (term.head in TRANSCENDENTAL and bool(term.args))
    return is_divided or is_own or any(map(_is_hard, term.args))


def _has_call(term: Term) -> bool:
    return term.head == "call" or any(map(_has_call, term.args))


def _by_rules(query: Query) -> Sequence[str] | None:
    """What the rules leave of a limit are simpler limits, which are proved by definition."""
    if query.graph.head(query.graph.target) not in NOTIONS:
        return None
    with contextlib.suppress(DeclinedError):
        brief = query.within(query.remaining() * 0.7)
        context, target = Context.of(brief)
        steps = list(context.workspace.finished(context.close(by_rules(context, target))))
        with brief.after(steps, 2.0) as goals:
            if goals is not None:
                proofs = [list(_by_definition(goal)) for goal in goals]
                return steps + [line for p in proofs for line in (bullet(p) if proofs[1:] else p)]
    return None


def _by_definition(query: Query) -> Sequence[str]:
    with _unfolded(query, _meanings(query.graph)) as (opening, plain):
        context, target = Context.of(plain)
        return (*opening, *context.workspace.finished(context.close(win(context, target))))


@contextlib.contextmanager
def _unfolded(query: Query, names: list[str]) -> Iterator[tuple[list[str], Query]]:
    query.vocabulary.look_up(names)
    known = [constant.spelling for name in names if (constant := query.vocabulary.constant(name))]
    if not known:
        yield [], query
        return
    steps = [f"simp only [{', '.join(known)}] at *"]
    with query.after(steps) as goals:
        if not goals:
            raise DeclinedError("the definitions do not unfold")
        yield steps, goals[0]


def _meanings(graph: Hypergraph) -> list[str]:
    found: list[str] = []
    has_distance = False
    for term in graph.visible(graph.target, *graph.facts):
        head, filters = graph.head(term), list(map(graph.head, graph.arguments(term)[1:]))
        if head in _MEANINGS:
            found.append(_MEANINGS[head])
        elif head in ("Filter.Tendsto", "Filter.Eventually") and filters:
            found += [_TENDS_TO[f] for f in filters[1:] if f in _TENDS_TO]
            found += _EVENTUALLY.get(filters[0], [])
        has_distance |= head in (*_MEANINGS, "nhds", "nhdsWithin")
    return list(dict.fromkeys(found + ["Real.dist_eq"] * has_distance))
