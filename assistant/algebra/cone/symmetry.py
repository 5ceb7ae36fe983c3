"""Permutations of the unknowns that leave a problem as it is.

The solvers match only the sum of the coefficients over each orbit of monomials. Adding up the
images of their answer then makes it an identity.
"""

from collections import defaultdict
from itertools import chain, islice, permutations, product
from typing import NamedTuple

from assistant.algebra.cone.certificate import Certificate, Fact, Problem, Sign, Term
from assistant.algebra.cone.floats import FloatPolynomial
from assistant.algebra.polynomial import ONE, Polynomial, content

MAX_PERMUTATIONS = 800
MAX_CLASS = 6


class Symmetry(NamedTuple):
    unknowns: dict[int, int]
    facts: dict[Fact, tuple[Fact, int]]  # an equation may change sign


def identity(problem: Problem) -> Symmetry:
    facts = {fact: (fact, 1) for fact in problem.facts}
    return Symmetry({index: index for index in problem.unknowns}, facts)


def rotations(problem: Problem) -> list[Symmetry]:
    """The largest cyclic group found. A full group would only make certificates longer."""
    best = [identity(problem).unknowns]
    classes = _classes(problem)
    sources = list(chain(*classes))
    for choice in islice(product(*map(permutations, classes)), MAX_PERMUTATIONS):
        step = best[0] | dict(zip(sources, chain(*choice), strict=True))
        powers = [best[0]]
        while (following := {i: step[j] for i, j in powers[-1].items()}) != powers[0]:
            powers.append(following)
        if len(powers) > len(best) and _symmetry(problem, step):
            best = powers
    return [found for images in best if (found := _symmetry(problem, images))]


def _classes(problem: Problem) -> list[list[int]]:
    """Unknowns that the pivot treats alike."""
    exponents, coefficients = FloatPolynomial.of(problem.pivot.poly, problem.unknowns)
    classes = defaultdict(list)
    for unknown, powers in zip(problem.unknowns, exponents.T, strict=True):
        classes[tuple(sorted(zip(powers, coefficients, strict=True)))].append(unknown)
    return [members for members in classes.values() if len(members) <= MAX_CLASS]


def _symmetry(problem: Problem, images: dict[int, int]) -> Symmetry | None:
    if problem.pivot.poly.renamed(images) != problem.pivot.poly:
        return None
    facts = {problem.pivot: (problem.pivot, 1)}
    for fact in problem.others:
        image = fact.poly.renamed(images)
        matches = [
            (other, sign)
            for other in problem.others
            for sign in ((1, -1) if fact.sign is Sign.ZERO else (1,))
            if other.sign is fact.sign and other.poly * sign == image
        ]
        if not matches:
            return None
        facts[fact] = matches[0]
    return Symmetry(images, facts)


def symmetrised(terms: list[Term], group: list[Symmetry]) -> Certificate:
    """The sum of all images, with like terms merged and the bases made integral."""
    merged: dict[tuple[tuple[int, ...], Polynomial], Term] = {}
    for term, symmetry in product(terms, group):
        weight = term.weight.renamed(symmetry.unknowns)
        for fact in term.factors:
            weight *= symmetry.facts[fact][1]
        factors = tuple(symmetry.facts[fact][0] for fact in term.factors)
        base = term.base.renamed(symmetry.unknowns)
        scale = content(base) * (1 if base.leading > 0 else -1)
        base, weight = base / scale, weight * scale**2
        key = (tuple(sorted(map(id, factors))), base)
        merged[key] = Term(weight + (merged[key].weight if key in merged else 0), factors, base)
    return tuple(term.times(ONE / len(group)) for term in merged.values() if term.weight)
