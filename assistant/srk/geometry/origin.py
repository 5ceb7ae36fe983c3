"""Restates a figure by its points' offsets from one of them.

That point then cancels from every polynomial. The engines have two unknowns fewer, and `ring`,
which would multiply out each difference of coordinates, checks a certificate many times faster.
"""

from collections import defaultdict

from assistant.algebra.shifts import shift_groups, uses
from assistant.srk.engine import Query
from assistant.srk.geometry.theorem import Theorem
from assistant.srk.models.statement import Binder

_LEAST_COORDINATES = 10
_LEAST_DEGREE = 4


def steps_to_origin(query: Query, theorem: Theorem) -> list[str]:
    """None for a small figure, whose proof they would only lengthen."""
    polynomials = theorem.polynomials
    size = sum(map(len, theorem.variables.values()))
    if size < _LEAST_COORDINATES and all(p.degree < _LEAST_DEGREE for p in polynomials):
        return []
    axes = {unknown: group[0] for group in shift_groups(polynomials) for unknown in group}
    moving_together: dict[tuple[int, ...], list[Binder]] = defaultdict(list)
    for binder, unknowns in theorem.variables.items():
        if all(unknown in axes for unknown in unknowns):
            moving_together[tuple(axes[unknown] for unknown in unknowns)].append(binder)

    def name(binder: Binder) -> str:
        assert binder.variable is not None
        return query.graph[binder.variable].label

    offset = query.namer()("v")
    steps = []
    for binders in moving_together.values():
        origin = name(max(binders, key=lambda b: uses(theorem.variables[b][0], polynomials)))
        steps += [
            f"obtain ⟨{point}, rfl⟩ : ∃ {offset}, {origin} + {offset} = {point} :="
            " ⟨_, add_sub_cancel _ _⟩"
            for point in map(name, binders)
            if point != origin
        ]
    return steps
