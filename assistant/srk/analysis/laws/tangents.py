"""The tangent-line method, which gives Jensen's and Hölder's inequalities and AM-GM.

The case of equality is found as if all terms were the same, and Lagrange's multipliers there give
the bound to sum.
"""

import contextlib
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement
from operator import add

import numpy as np

from assistant.algebra.linear import simplest
from assistant.algebra.terms.calculus import derivative
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.laws.families import Terms, families
from assistant.srk.analysis.laws.sums import (
    size,
)
from assistant.srk.analysis.samples import Samples
from assistant.srk.analysis.scene import Law, Scene


def add_tangents(scene: Scene) -> None:
    for terms in families(scene):
        with contextlib.suppress(DeclinedError):
            for tangent in _tangents(terms) if terms.unknowns else ():
                scene.meet(tangent.claim)
                scene.extra.append(tangent)


def _tangents(terms: Terms) -> Iterator[Law]:
    scene, count = terms.scene, size(terms.indices)
    alike = {
        atom: count.cast(atom.type) * atom.args[1](terms.i)
        if atom.head == "∑"
        else atom.args[1](terms.i) ** count
        for atom in scene.having("∑", "∏")
        if atom.args[0] is terms.indices
    }
    if not scene.goal.is_comparison:
        return
    claims = [c.replace(alike) for c in terms.context.comparisons if c.args[0].type is scene.ring]
    samples = Samples(scene.workspace, claims)
    if not (tight := samples.tightest(scene.goal.replace(alike))):
        return
    values = [simplest(tight.get(x.id, 1), 1e-3, 60) for x in terms.unknowns]
    point = {x: x.like(v) for x, v in zip(terms.unknowns, values, strict=True) if v is not None}
    if len(point) < len(values):
        return
    bodies = [f for f in terms.bodies if terms.total(f) not in scene.defined]
    slopes = [[scene.floats.at(derivative(f, x).replace(point), {}) for x in point] for f in bodies]
    bodies, slopes = (
        [f for f, s in zip(bodies, slopes, strict=True) if None not in s],
        [s for s in slopes if None not in s],
    )
    for count_, body in enumerate(bodies):
        for others in _spanning([k for k in range(len(bodies)) if k != count_], len(point)):
            matrix = np.array([slopes[k] for k in others], float).T
            found = np.linalg.lstsq(matrix, np.array(slopes[count_], float))[0]
            weights = [simplest(-w, 1e-9, 1000) for w in found]
            if np.allclose(matrix @ found, slopes[count_]) and None not in weights:
                parts = [
                    (body.like(w), bodies[k]) for w, k in zip(weights, others, strict=True) if w
                ]
                yield from _both_sides(terms, [(terms.one, body), *parts], point)


def _spanning(places: list[int], dimension: int) -> Iterator[tuple[int, ...]]:
    for length in range(1, min(dimension, len(places)) + 1):
        yield from (
            c for c in combinations_with_replacement(places, length) if len(set(c)) == length
        )


def tangents_at_the_mean(terms: Terms) -> Iterator[Law]:
    """The mean is the goal's own term for it, or what a hypothesis makes of it."""
    if len(terms.unknowns) != 1 or (x := terms.unknowns[0]) not in terms.bodies:
        return
    whole, count = terms.total(x), size(terms.indices).cast(x.type)
    known = (c.args[1] for c in terms.scene.hypotheses if c.head == "=" and c.args[0] is whole)
    mean = next(known, whole) / count
    if len({round(value, 9) for value in terms.samples.values(mean) if value}) == 1:
        return  # It is a number, and so the tangent at the case of equality is the same.
    signs = [claim for claim in (x > 0, x >= 0, x < 1) if terms.samples.confirm(claim)]
    general = [
        mean,
        *(
            claim.replace({x: mean})
            for claim in signs
            if claim is not (x >= 0) or (x > 0) not in signs
        ),
    ]
    claims = [
        c for c in terms.context.comparisons if whole not in c.subterms() or x in c.subterms()
    ]
    terms.samples = Samples(
        terms.scene.workspace, [*claims, *(c.replace({x: mean}) for c in claims)]
    )
    for body in terms.bodies:
        if body is not x:
            slope = derivative(body, x).replace({x: mean})
            yield from _both_sides(terms, [(terms.one, body), (-slope, x)], {x: mean}, general)


def _both_sides(
    terms: Terms,
    parts: list[tuple[Term, Term]],
    point: dict[Term, Term],
    general: Sequence[Term] = (),
) -> Iterator[Law]:
    level = reduce(add, (c * f.replace(point) for c, f in parts))
    level = level if level.value is None else level.like(level.value)
    parts = [*parts, *[(-level, terms.one)] * (level.value != 0)]
    yield from terms.summed(parts, general)
    yield from terms.summed(
        [(c.like(-c.value) if c.value is not None else -c, f) for c, f in parts], general
    )
