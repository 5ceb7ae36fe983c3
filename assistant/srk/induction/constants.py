"""Finds the constants of a formula that is to hold for every number."""

from fractions import Fraction

from assistant.algebra.linear import solve
from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.polynomial import fraction
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context


def coefficients(context: Context, target: Term) -> list[Term]:
    """For `∃ a b …, ∀ n, …` with an equation that is linear in them: by its first instances."""
    unknowns, exact = [], PartialEvaluator(context.table.graph, context.workspace.remaining)
    while target.head == "∃":
        unknowns.append(target.args[0].fresh())
        target = target.args[0](unknowns[-1])
    if target.head != "∀" or (n := target.args[0].fresh()).sort != "Nat":
        raise DeclinedError("the claim is not about every number")
    equation = target.args[0](n)
    equation = equation.args[1] if equation.head == "→" else equation
    zeros, points = dict.fromkeys((x.id for x in unknowns), 0), range(3, 5 + 2 * len(unknowns))
    gaps = [
        {k: [exact.at(side.id, zeros | {n.id: k} | unit) for side in equation.args] for k in points}
        for unit in ({}, *({x.id: 1} for x in unknowns))
    ]
    if equation.head != "=" or not all(
        isinstance(v, int | Fraction) for g in gaps for pair in g.values() for v in pair
    ):
        raise DeclinedError("the claim has no exact values")
    base, *moved = ({k: Fraction(a - b) for k, (a, b) in gap.items()} for gap in gaps)
    found = solve([{k: base[k] - gap[k] for k in points} for gap in moved], base)
    if found is None:
        raise DeclinedError("no constants fit")
    return [x.like(fraction(found[i]) if i in found else 0) for i, x in enumerate(unknowns)]
