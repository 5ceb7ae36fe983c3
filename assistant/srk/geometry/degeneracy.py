"""Names the condition whose absence makes a statement about a figure false."""

from collections.abc import Iterator
from itertools import combinations, islice

from assistant.algebra.membership import find_membership
from assistant.algebra.polynomial import Polynomial
from assistant.algebra.shifts import shifted
from assistant.srk.engine import Query
from assistant.srk.geometry import predicates
from assistant.srk.geometry.predicates import Vector
from assistant.srk.geometry.theorem import Theorem
from assistant.srk.models.statement import Statement

MODELS = 12
MAX_CONDITIONS = 6


def missing_condition(query: Query) -> str | None:
    """One that every countermodel found breaks, and with which the claim has a certificate."""
    theorem = Theorem(query, Statement(query, query.graph, query.graph.target))
    if not theorem.claims or not (points := theorem.points()):
        return None
    if not (countermodels := list(islice(theorem.models(conclusion=False), MODELS))):
        return None
    # A condition that the hypotheses rule out would make any claim follow.
    if not (models := list(islice(theorem.models(conclusion=True), MODELS))):
        return None
    suspects = (
        (words, polynomial)
        for words, polynomial in _conditions(points)
        if query.remaining() and not any(map(polynomial.at, countermodels))
        if any(map(polynomial.at, models))
    )
    for words, polynomial in islice(suspects, MAX_CONDITIONS):
        if _follows(query, theorem, polynomial):
            return words
    return None


def _conditions(points: dict[str, Vector]) -> Iterator[tuple[str, Polynomial]]:
    """Each with what it says is not zero. The weakest come first."""
    for a, b in combinations(points, 2):
        yield f"{a} ≠ {b}", predicates.squared_distance(points[a], points[b])
    for a, b, c in combinations(points, 3):
        area = predicates.collinear(points[a], points[b], points[c])
        yield f"{a}, {b} and {c} are not collinear", area
    for (a, b), (c, d) in combinations(combinations(points, 2), 2):
        if len({a, b, c, d}) == 4:
            cross = predicates.parallel(points[b].minus(points[a]), points[d].minus(points[c]))
            yield f"the line through {a} and {b} is not parallel to that through {c} and {d}", cross


def _follows(query: Query, theorem: Theorem, condition: Polynomial) -> bool:
    nonzero = [condition, *theorem.nonzero]
    _, (claims, zero, nonzero) = shifted(theorem.claims, theorem.zero, nonzero)
    return all(find_membership(c, zero, nonzero, 1, query.remaining).certificate for c in claims)
