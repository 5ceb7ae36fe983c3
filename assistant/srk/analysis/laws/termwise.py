"""Inequalities between sums of any length, from what holds at each index."""

import contextlib
from collections.abc import Iterator
from itertools import combinations_with_replacement

from assistant.algebra.polynomial import ONE, product
from assistant.algebra.terms.calculus import summands
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.laws.families import Terms, families, is_termwise
from assistant.srk.analysis.laws.sums import (
    INTERVALS,
    size,
    summed,
    total,
)
from assistant.srk.analysis.laws.tangents import tangents_at_the_mean
from assistant.srk.analysis.matching import signed
from assistant.srk.analysis.scene import Law, Scene, law


def add_points(scene: Scene) -> None:
    """The sums that Cauchy–Schwarz and the triangle inequality will need."""
    for atom in scene.having("abs") if is_termwise(scene) else ():
        if (inner := atom.args[0]).head == "∑":
            i = scene.index(inner.args[1])
            bound = total(inner.args[0], i, abs(inner.args[1](i)))
            scene.meet(bound)
            scene.extra.append(law(atom <= bound, "by exact Finset.abs_sum_le_sum_abs _ _"))
    for terms in families(scene):
        scene.meet(terms.total(terms.one))
        found = [law for body in terms.bodies for law in _between_extremes(terms, body)]
        found += _hypotheses(terms)
        with contextlib.suppress(DeclinedError):
            found += tangents_at_the_mean(terms)
        for each in found:
            scene.meet(each.claim)
        scene.extra += found
        for atom in scene.having("∑"):
            scene.extra += _reflection(scene, atom)
        for body in terms.bodies if terms.unknowns else ():
            cleared = scene.workspace.lifter.clear(scene.poly(body))
            if cleared.factors and cleared.numerator:
                _, powers = cleared.numerator.factor()
                root = product(factor ** -(-power // 2) for factor, power in powers)
                for part in (root, root**2 * cleared.multiplier / cleared.numerator):
                    scene.meet(terms.total(scene.term(part, body) if part != ONE else terms.one))


def laws(scene: Scene) -> Iterator[Law]:
    for terms in families(scene):
        for f, g in scene.pairs(terms.bodies):
            if terms.holds(f <= g) and scene.poly(f) != scene.poly(g):
                yield law(
                    terms.total(f) <= terms.total(g),
                    "Finset.sum_le_sum {}",
                    terms.everywhere(f <= g),
                )
        if terms.unknowns:
            yield from _cauchy_schwarz(terms)


def _hypotheses(terms: Terms) -> Iterator[Law]:
    """What a `∀`-hypothesis says of two or more terms, or strictly of one, added up."""
    one = terms.one
    for claim in terms.context.comparisons:
        if claim.args[0].type is one.type and claim.head != "≠" and terms.i in claim.free:
            parts = [(one.like(c), t) for c, t in summands(claim.args[1] - claim.args[0])]
            if not any(t in terms.bodies for _, t in parts):
                continue
            are_several = sum(terms.i in t.free for _, t in parts) > 1
            parts = [(c, t) if terms.i in t.free else (c * t, one) for c, t in parts]
            if are_several:
                yield summed(terms.indices, terms.i, parts, "=" if claim.head == "=" else "≤")
            if claim.head == "<":
                yield summed(terms.indices, terms.i, parts, "<")
                terms.scene.context.doubts.append(size(terms.indices) > 0)


def _reflection(scene: Scene, atom: Term) -> Iterator[Law]:
    indices, function = atom.args
    i = scene.index(function)
    for part in function(i).subterms() if indices.head == "Finset.range" else ():
        if (
            part.head == "-"
            and part.args[1] is i
            and signed(scene.workspace, indices.args[0] - part.args[0]).value == 1
        ):
            j = function.fresh()
            plain = scene.table.function(j, function(i).replace({part: j}))
            if i not in plain.free:
                is_flip = indices.args[0] is part.args[0] + 1
                lemma = "Finset.sum_flip {}" if is_flip else "Finset.sum_range_reflect {} _"
                yield law(atom.equals(atom.with_args(indices, plain)), f"by exact {lemma}", plain)


def _between_extremes(terms: Terms, body: Term) -> Iterator[Law]:
    for bound in dict.fromkeys(_extremes(terms, body)):
        yield from terms.summed([(terms.one, body), (-bound, terms.one)])
        yield from terms.summed([(-terms.one, body), (bound, terms.one)])


def _extremes(terms: Terms, body: Term) -> Iterator[Term]:
    """Its values at the ends of the range, and at the bounds that hypotheses put on its parts."""
    indices = terms.indices
    if not terms.unknowns and indices.head in INTERVALS:
        first = (
            indices.args[0] + (indices.head == "Finset.Ioc")
            if indices.args[1:]
            else terms.i.like(0)
        )
        yield from (body.replace({terms.i: end}) for end in (first, indices.args[-1]))
    for claim in terms.context.comparisons:
        for part, bound in (claim.args, claim.args[::-1]):
            is_bound = terms.i in part.free - bound.free and part.type is bound.type
            if is_bound and part is not terms.i:
                value = body.replace({part: bound})
                yield from [value] * (terms.i not in value.free)


def _cauchy_schwarz(terms: Terms) -> Iterator[Law]:
    bodies = [*terms.bodies, terms.one]
    positive = [f for f in bodies if f is terms.one or terms.holds(f >= 0)]
    for r in bodies:
        for f, g in combinations_with_replacement(positive, 2):
            if r not in (f, g) and f is not g and terms.holds((r**2).equals(f.apply("*", g))):
                claim = terms.total(r) ** 2 <= terms.total(f) * terms.total(g)
                premises = map(terms.everywhere, (f >= 0, g >= 0, r**2 <= f.apply("*", g)))
                yield law(claim, "Finset.sum_sq_le_sum_mul_sum_of_sq_le_mul _ {} {} {}", *premises)
