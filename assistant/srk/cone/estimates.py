"""Classical bounds on sums of fractions or roots, each as the sum of squares that proves it.

They give up some strength for a far lower degree, or for a pivot with no root in it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from assistant.algebra.cone.certificate import Fact, Problem, Sign, Term, derive
from assistant.algebra.cone.solver import side_fact
from assistant.algebra.polynomial import ONE, ZERO, Polynomial, product
from assistant.srk.cone.atoms import Atoms
from assistant.srk.cone.reformulate import raised, reduced, rid_of

MAX_SUMMANDS = 6


class _Summand(NamedTuple):
    weight: Polynomial
    atoms: Polynomial  # a monomial


def estimates(problem: Problem, atoms: Atoms) -> Iterator[Problem]:
    equations = {i: atom.equation for i, atom in (atoms.roots | atoms.reciprocals).items()}
    for bound in (_engel, _root_mean_square, _hoelder):
        for pivot in bound(problem, atoms):
            # The first pass parts products of reciprocals; only then can the rest cancel.
            plain = reduced(reduced(pivot, equations), equations)
            yield rid_of(problem, plain, set(equations))


def _grouped(poly: Polynomial, unknowns: set[int]) -> tuple[Polynomial, list[_Summand]]:
    """The part that is free of `unknowns`, and the rest by monomials in them."""
    groups = poly.collect(unknowns)
    free = groups.pop((), ZERO)
    parts = [_Summand(weight, Polynomial([(key, 1)])) for key, weight in groups.items()]
    return free, parts if 2 <= len(parts) <= MAX_SUMMANDS else []


def _signs(
    problem: Problem, polys: Sequence[Polynomial], sign: Sign = Sign.NONNEGATIVE
) -> list[Fact]:
    """Empty unless all can be shown."""
    found = []
    for poly in polys:
        known = (f for f in problem.inequalities[1:] if f.poly == poly and f.strict)
        if (fact := next(known, None) or side_fact(problem, poly, sign)) is None:
            return []
        found.append(fact)
    return found


def _term(scale: int, factors: list[Fact], base: Polynomial = ONE) -> Term:
    numbers = product(fact.poly for fact in factors if not fact.poly.degree)
    return Term(numbers * scale, tuple(fact for fact in factors if fact.poly.degree), base)


def _square_part(poly: Polynomial) -> Polynomial:
    return product(factor ** (power // 2) for factor, power in poly.factor()[1])


def _engel(problem: Problem, atoms: Atoms) -> Iterator[Fact]:
    """`(∑ k s)² ≤ (∑ k d) (∑ k s² / d)`, by Lagrange's identity."""
    _, parts = _grouped(-problem.pivot.poly, set(atoms.reciprocals))
    inverses = _signs(problem, [part.atoms for part in parts])
    if not inverses:
        return
    images = {unknown: _divisor(atoms, unknown) for unknown in atoms.reciprocals}
    divisors = [part.atoms.substitute(images) for part in parts]
    tops = [_lifted(part.weight, d) for part, d in zip(parts, divisors, strict=True)]
    if not all(tops):
        return
    for bases in dict.fromkeys([tuple(map(_square_part, tops)), (ONE,) * len(tops)]):
        weights = _signs(problem, [top / base**2 for top, base in zip(tops, bases, strict=True)])
        if not weights:
            continue
        mass = sum((k.poly * d for k, d in zip(weights, divisors, strict=True)), ZERO)
        for scale in _signs(problem, [mass], Sign.POSITIVE):
            squares = [
                _term(1, [k, m, u, v], s * e - t * d)
                for (k, u, s, d), (m, v, t, e) in combinations(
                    zip(weights, inverses, bases, divisors, strict=True), 2
                )
            ]
            yield derive(problem.pivot.sign, [_term(1, [scale, problem.pivot]), *squares])


def _lifted(top: Polynomial, divisor: Polynomial) -> Polynomial:
    """Adds the least multiple of the divisor that leaves no negative coefficient it can mend."""
    below = divisor.terms
    ratios = [-c / below[m] for m, c in top.terms.items() if c < 0 and below.get(m, 0) > 0]
    return top + divisor * max(ratios, default=0)


def _root_mean_square(problem: Problem, atoms: Atoms) -> Iterator[Fact]:
    """`(∑ w t)² ≤ (∑ w) (∑ w t²)`, where each `t` is a product of square roots."""
    roots, inverses = _roots_and_their_inverses(atoms)
    free, parts = _grouped(problem.pivot.poly, roots | inverses)
    if not parts or (squared := raised(problem, -free, 2)) is None:
        return
    for polys in dict.fromkeys([(ONE,) * len(parts), tuple(part.weight for part in parts)]):
        if weights := _signs(problem, polys):
            values = [p.weight / w * p.atoms for p, w in zip(parts, polys, strict=True)]
            pairs = combinations(zip(weights, values, strict=True), 2)
            squares = [_term(1, [v, w], s - t) for (v, s), (w, t) in pairs]
            yield derive(squared.sign, [Term(ONE, (squared,)), *squares])


def _hoelder(problem: Problem, atoms: Atoms) -> Iterator[Fact]:
    """`(∑ k)³ ≤ (∑ k / r)² (∑ k r²)`, from the tangent at the bound that the goal gives."""
    free, parts = _grouped(-problem.pivot.poly, _roots_and_their_inverses(atoms)[1])
    if not parts or any(part.atoms.degree != 1 for part in parts):
        return
    mass = sum((part.weight for part in parts), ZERO)
    polys = [mass, -free, *(poly for part in parts for poly in part)]
    if not (signs := _signs(problem, polys, Sign.POSITIVE)):
        return
    total, bound, *rest = signs
    terms = [_term(2, [total, total, total, problem.pivot])]
    for weight, inverse in zip(rest[::2], rest[1::2], strict=True):
        base = mass - bound.poly * _divisor(atoms, min(inverse.poly.unknowns))
        terms += [_term(2, [weight, total, inverse], base), _term(1, [weight, bound], base)]
    yield derive(problem.pivot.sign, terms)


def _roots_and_their_inverses(atoms: Atoms) -> tuple[set[int], set[int]]:
    """Square roots that are not constants, and the reciprocals that have one in them."""
    roots = {i for i, (e, order) in atoms.roots.items() if order == 2 and e.poly.unknowns != {i}}
    return roots, {i for i in atoms.reciprocals if _divisor(atoms, i).unknowns & roots}


def _divisor(atoms: Atoms, reciprocal: int) -> Polynomial:
    return -atoms.reciprocals[reciprocal].equation.poly.derivative(reciprocal)
