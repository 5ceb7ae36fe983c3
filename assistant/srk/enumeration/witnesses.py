"""Proves that numbers exist by finding small ones."""

import math
from collections.abc import Iterator
from itertools import count, islice

from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import ORDERED, Term
from assistant.algebra.terms.text import bare
from assistant.algebra.universe import splits
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context, Steps
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.prover import prove
from assistant.srk.enumeration.decisions import is_decidable

_WITNESSES = 20_000


def by_witness(context: Context, claim: Term) -> Steps:
    unknowns = []
    while claim.head == "∃" and claim.args[0].args[0].sort in ORDERED:
        unknowns.append(claim.args[0].fresh())
        claim = claim.args[0](unknowns[-1])
    if not claim.free <= set(unknowns):
        return _by_euclid(context, unknowns, claim)
    floats = Floats.of(context.workspace)
    for values in islice(_small_points(unknowns), _WITNESSES):
        if not values[0]:
            context.workspace.remaining()
        point = {
            x.id: v if x.sort in INTEGERS else float(v)
            for x, v in zip(unknowns, values, strict=True)
        }
        if floats.holds(claim, point):
            rest = claim.replace({x: x.like(v) for x, v in zip(unknowns, values, strict=True)})
            steps = ["decide +kernel"] if is_decidable(rest, []) else prove(context, rest)
            if steps:
                return [f"refine ⟨{', '.join(map(str, values))}, ?_⟩", *steps]
    raise DeclinedError("no small witness was found")


def _small_points(unknowns: list[Term]) -> Iterator[tuple[int, ...]]:
    for total in count():
        for ranks in splits(total, len(unknowns)):
            signed = ((r + 1) // 2 * (1 if r % 2 else -1) for r in ranks)
            yield tuple(
                r if x.sort == "Nat" else s for x, r, s in zip(unknowns, ranks, signed, strict=True)
            )


def _by_euclid(context: Context, unknowns: list[Term], claim: Term) -> Steps:
    """`n = a x + b y` has a solution with `y` a remainder by `a`, if it has any."""
    workspace = context.workspace
    if len(unknowns) != 2 or claim.head != "=" or claim.args[0].sort not in INTEGERS:
        raise DeclinedError("the claim is no equation in two unknowns")
    n, form = claim.args if claim.args[0].free.isdisjoint(unknowns) else claim.args[::-1]
    poly = workspace.poly(form)
    a, b = (int(poly.derivative(*workspace.poly(x).unknowns).value or 0) for x in unknowns)
    if min(a, b) < 2 or math.gcd(a, b) > 1 or len(poly) > 2 or not n.free.isdisjoint(unknowns):
        raise DeclinedError("the equation is not linear")
    y = (pow(b, -1, a) * n).apply("%", a)
    return [f"exact ⟨{bare((n - b * y).apply('/', a))}, {bare(y)}, by omega⟩"]
