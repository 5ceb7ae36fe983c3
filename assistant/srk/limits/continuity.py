"""Continuity of an explicit function: `fun_prop`, with its side conditions proved first."""

from collections.abc import Iterator

from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context, Steps
from assistant.srk.analysis.prover import prove
from assistant.srk.analysis.workspace import mention


def proved(context: Context, claim: Term) -> str:
    if (steps := prove(context, claim)) is None:
        raise DeclinedError("a side condition was not proved")
    return context.have(claim, steps)


def continuity(context: Context, claim: Term) -> Steps:
    (function, *place), table = claim.args, claim.table
    x, names = function.fresh(), []
    for condition in dict.fromkeys(_conditions(function(x), x)):
        if claim.head in ("ContinuousAt", "ContinuousWithinAt"):
            condition = condition.replace({x: place[-1]})
        else:
            inside = (
                table.claim("→", table.claim("∈", place[0], x), condition) if place else condition
            )
            condition = table.for_all(x, inside)
        names.append(proved(context, condition))
    return [f"fun_prop{' (disch := assumption)' * bool(names)}{mention(*names)}"]


def _conditions(body: Term, x: Term) -> Iterator[Term]:
    for term in body.subterms():
        if term.head in ("/", "⁻¹", "Real.log") and x in term.args[-1].free:
            yield ~term.args[-1].equals(0)
        elif term.head == "^" and term.args[1].sort == "Real" and x in term.free:
            base, exponent = term.args
            yield ~base.equals(0) | (exponent > 0 if x in exponent.free else exponent >= 0)
