"""Counterexamples with irrational values in them. Floats find one, and intervals prove it."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import ORDERED, Term
from assistant.algebra.terms.text import bare
from assistant.algebra.universe import splits
from assistant.errors import DeclinedError
from assistant.srk.analysis import TRANSCENDENTAL
from assistant.srk.analysis.context import Context, Known, parts
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.instances import Rule
from assistant.srk.analysis.premises import Effort
from assistant.srk.analysis.prover import fact
from assistant.srk.analysis.samples import Samples
from assistant.srk.engine import Query, Refutation
from assistant.srk.models.countermodel import is_proof, negated

MAX_VARIABLES = 5
MAX_POINTS, MAX_PROOFS = 600, 5
_NUMBERS = "0 1 -1 2 1/2 -2 3 4 1/4 -1/2 3/2 1/3 -3 5 9 5/2 1/10 3/4 2/3 -4 7 10 1/100 100"
_TURNS = "1/2 1 -1/2 1/3 1/4 2 2/3 1/6 3/4 3/2"
_DENOMINATORS = (1, 2, 4, 10, 20, 100, 1000)

_Point = dict[Term, Term]


def refute(query: Query) -> Refutation | None:
    graph = query.graph
    reals = (
        e
        for e in graph.visible(graph.target, *graph.facts)
        if graph.head(graph.type_of(e)) == "Real"
    )
    if graph.head(graph.target) != "HasDerivAt" and not any(
        graph.head(e) in TRANSCENDENTAL | {"deriv"}
        or (
            graph.head(e) == "HPow.hPow"
            and graph.type_of(graph.arguments(e)[1]) == graph.type_of(e)
        )
        for e in reals
    ):
        return None
    with contextlib.suppress(DeclinedError), negated(query) as (negation, statement):
        context, target = Context.of(replace(query, state=negation, graph=statement.graph))
        rule = Rule.of(Known("claim", target.args[0]))
        for point in islice(_Search(context, rule).counterexamples(), MAX_PROOFS):
            with context.workspace.within(query.remaining() / 2):
                proof = _proof(context.child(), rule, point)
                if proof and is_proof(negation.run(query.kernel_check(proof, query.remaining()))):
                    values = ", ".join(f"{x.label} = {_shown(point[x])}" for x in rule.variables)
                    return Refutation(values or "the statement is false as it stands", proof)
    return None


def _shown(value: Term) -> str:
    return bare(value) if value.value is None else str(value.value)


def _proof(context: Context, rule: Rule, point: _Point) -> str | None:
    def proved(claim: Term) -> str | None:
        proof = fact(context, claim, Effort.FULL)
        return context.have(claim, proof) if proof and proof.startswith("by ") else proof

    instance = rule.at(point, proved)
    denial = instance and proved(context.table.claim("¬", instance.claim))
    if not (instance and denial):
        return None
    steps = context.root().close(
        context.close([f"exact fun claim => ({denial}) ({instance.proof})"])
    )
    return "\n".join(context.workspace.finished(steps))


class _Search:
    def __init__(self, context: Context, rule: Rule) -> None:
        self._workspace, self._floats = context.workspace, Floats.of(context.workspace)
        self._variables = rule.variables
        claims = [b for b in rule.binders if b not in self._variables]
        claims.append(context.table.claim("¬", rule.conclusion))
        self._claims = [part.claim for claim in claims for part in parts(Known("_", claim))]
        is_numeric = all(x.sort in ORDERED and x.sort != "Field" for x in self._variables)
        unknowns = set(self._floats.unknowns(self._claims))
        if (
            not is_numeric
            or len(self._variables) > MAX_VARIABLES
            or unknowns - set(self._variables)
        ):
            raise DeclinedError("the statement is not about a few numbers")

    def counterexamples(self) -> Iterator[_Point]:
        """The simplest first."""
        values: dict[Term, float] = {}
        for point in chain(islice(self._listed(), MAX_POINTS), self._descended()):
            self._workspace.remaining()
            point |= self._solved(point)
            for term in point.values():
                if term not in values:
                    values[term] = (
                        int(term.value or 0) if term.sort in INTEGERS else self._floats.at(term, {})
                    )
            at = {x.id: values[term] for x, term in point.items()}
            if all(self._floats.holds(claim, at, 1e-11) for claim in self._claims):
                yield point

    def _listed(self) -> Iterator[_Point]:
        lists = [self._values(x) for x in self._variables]
        caps = [len(values) - 1 for values in lists]
        for total in range(sum(caps) + 1):
            for ranks in splits(total, len(caps), caps):
                yield {x: v[rank] for x, v, rank in zip(self._variables, lists, ranks, strict=True)}

    def _values(self, x: Term) -> list[Term]:
        numbers = [Fraction(text) for text in _NUMBERS.split()]
        if x.sort in INTEGERS:
            whole = [int(n) for n in numbers if n.denominator == 1 and (n >= 0 or x.sort == "Int")]
            return [x.like(n) for n in dict.fromkeys([*whole, *range(30)])]
        values = [x.like(number) for number in numbers]
        heads = {term.head for claim in self._claims for term in claim.subterms()}
        if x.sort == "Real" and heads & {"Real.sin", "Real.cos", "Real.tan"}:
            pi = x.table.constant("Real.pi", of=x.type)
            for place, turn in enumerate(map(Fraction, _TURNS.split())):
                values.insert(1 + place + place // 3, turn.numerator * pi / turn.denominator)
        return values

    def _solved(self, point: _Point) -> _Point:
        """Each variable that an equation is linear in, from the others."""
        workspace, solved = self._workspace, dict[Term, Term]()
        for claim in self._claims:
            free = [x for x in self._variables if x in claim.free and x not in solved]
            if claim.head == "=" and claim.is_comparison and free and free[-1].sort == "Real":
                (unknown,), gap = workspace.poly(free[-1]).unknowns, workspace.gap(claim)
                if slope := gap.derivative(unknown).value:
                    value = workspace.term(Polynomial.unknown(unknown) - gap / slope, free[-1].type)
                    if free[-1] not in value.free:
                        exact = workspace.poly(value.replace(point | solved))
                        solved[free[-1]] = workspace.term(exact, value.type)
        return solved

    def _descended(self) -> Iterator[_Point]:
        claims = [claim for claim in self._claims if claim.is_comparison]
        samples = Samples(self._workspace, claims if self._variables else None)
        for limit in _DENOMINATORS:
            for point in samples.points:
                values = (
                    Fraction(point.get(x.id, 0)).limit_denominator(limit) for x in self._variables
                )
                yield {x: x.like(v) for x, v in zip(self._variables, values, strict=True)}
