"""The weighted inequality of arithmetic and geometric means, for a product in the goal."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from operator import add, mul

from assistant.algebra.linear import solve
from assistant.algebra.polynomial import fraction
from assistant.algebra.terms.calculus import factors, summands
from assistant.algebra.terms.term import Term
from assistant.srk.analysis.scene import Scene, law

MAX_TERMS = 6  # Mathlib states it for up to four. Beyond that it follows from the tangent of `log`.


def add_points(scene: Scene) -> None:
    goal = scene.goal
    if not (scene.is_outermost and goal.head in "≤<" and goal.args[0].sort == "Real"):
        return
    parts = [(c, term) for c, term in summands(goal.args[1] - goal.args[0]) if term.value != 0]
    for claim in scene.hypotheses:  # The mean may be in a hypothesis.
        parts += [
            (abs(c), t)
            for c, t in summands(claim.args[0] - claim.args[1])
            if claim.head == "=" and t.free and claim.args[0].sort == "Real"
        ]
    larger = [(c, term) for c, term in dict.fromkeys(parts) if c > 0]
    for c, term in parts:
        if c < 0 and term.free:
            _bound(scene, -c, term, larger)


def _exponents(term: Term, scale: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    for factor, power in factors(term):
        if factor.head == "^" and factor.args[1].value is not None:
            yield from _exponents(factor.args[0], scale * power * factor.args[1].value)
        elif factor.head == "√":
            yield from _exponents(factor.args[0], scale * power / 2)
        elif factor.value is None:
            yield factor, scale * power


def _vector(term: Term) -> dict[object, Fraction]:
    vector: dict[object, Fraction] = {"": Fraction(1)}
    for base, power in _exponents(term):
        vector[base] = vector.get(base, 0) + power
    return vector


def _bound(
    scene: Scene, scale: Fraction, product: Term, larger: list[tuple[Fraction, Term]]
) -> None:
    """The weights are those that make the product's exponents a mean of the other terms'."""
    found = solve([_vector(term) for _, term in larger], _vector(product)) or {}
    if not 2 <= len(found) <= MAX_TERMS or min(found.values()) < 0:
        return
    weights, terms = list(map(fraction, found.values())), [larger[place] for place in found]
    points = [(c / w / scale) * term for w, (c, term) in zip(weights, terms, strict=True)]
    if any(abs(c / w / scale - 1) for w, (c, _) in zip(weights, terms, strict=True)):
        ratios = {c / w for w, (c, _) in zip(weights, terms, strict=True)}
        points = [term for _, term in terms] if len(ratios) == 1 else points
    is_rooted = any(power.denominator > 1 for _, power in _exponents(product))
    if len(points) > 4 or not is_rooted:
        if len(points) > 3:
            for term in (product, *points):
                scene.meet(term.apply("Real.log"))
        return
    mean = reduce(mul, (p ** p.like(w) for p, w in zip(points, weights, strict=True)))
    claim = mean <= reduce(add, (w * p for p, w in zip(points, weights, strict=True)))
    proof = f"Real.geom_mean_le_arith_mean{len(points)}_weighted"
    is_plain = all(
        p.head == "var" and "(" not in scene.context.known.get(p > 0, "(") for p in points
    )
    scene.meet(mean)
    if is_plain:
        scene.extra.append(law(claim, f"by apply {proof} <;> linarith"))
    else:
        slots = " (by norm_num)" * len(points) + " {}" * len(points) + " (by norm_num)"
        scene.extra.append(law(claim, proof + slots, *(p >= 0 for p in points)))
