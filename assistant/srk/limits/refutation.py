"""A limit of an explicit function that its values deny is refuted by proving its negation."""

import contextlib
from itertools import product

from assistant.algebra.terms.term import ORDERED, Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context, Known
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.instances import Rule
from assistant.srk.engine import Query, Refutation
from assistant.srk.limits.engine import read
from assistant.srk.limits.game import all_parts
from assistant.srk.limits.unfolding import meanings, own_definitions, unfolded
from assistant.srk.models.countermodel import by_negation

_TOLERANCE, _NEAR, _FAR = 0.01, 1e-7, 10**5


def refute(query: Query) -> Refutation | None:
    if query.graph.context:
        return None
    with contextlib.suppress(DeclinedError):
        with unfolded(query, own_definitions(query) + meanings(query.graph)) as (_, plain):
            if not _looks_false(*Context.of(plain)):
                return None
        return by_negation(query, read)
    return None


def _looks_false(context: Context, claim: Term) -> bool:
    """Whether, at one tolerance, neither a far threshold nor a small radius will do."""
    outer, floats = Rule.of(Known("_", claim)), Floats.of(context.workspace)
    if len(outer.variables) != 1 or outer.conclusion.head != "∃":
        return False
    function = outer.conclusion.args[0]
    body = function(chosen := function.fresh())
    inner = Rule.of(Known("_", body.args[1] if body.head == "∧" else body))
    if len(inner.variables) > 2 or any(x.sort not in ORDERED for x in inner.variables):
        return False
    guards = [binder for binder in inner.binders if binder not in inner.variables]
    places: list[float] = [2 * _FAR, 2 * _FAR + 1]
    is_radius = body.head == "∧"
    if is_radius:
        centres = {0, *(t.value for guard in guards for t in all_parts(guard))} - {None}
        places = [float(c or 0) + side * _NEAR / 2 for c in centres for side in (1, -1)]
    fixed = {outer.variables[0].id: _TOLERANCE, chosen.id: _NEAR if is_radius else _FAR}
    for values in product(places, repeat=len(inner.variables)):
        point = fixed | {x.id: value for x, value in zip(inner.variables, values, strict=True)}
        is_within = all(floats.holds(guard, point) for guard in guards)
        if is_within and floats.holds(inner.conclusion, point) is False:
            return True
    return False
