"""Groups of unknowns that can all move by one amount without changing any polynomial.

The x-coordinates of a figure are such a group, and so are its y-coordinates. Putting one of each
group at zero makes a linear system far smaller, and loses no certificate.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from assistant.algebra.polynomial import Monomial, Polynomial

LEAST_UNKNOWNS = 6


def shift_groups(polynomials: Sequence[Polynomial]) -> list[list[int]]:
    """Disjoint. They are the null vectors of the derivatives that have only zeros and ones."""
    from flint import fmpq, fmpq_mat

    unknowns = sorted(set().union(*(polynomial.unknowns for polynomial in polynomials)))
    if len(unknowns) < LEAST_UNKNOWNS:
        return []
    rows: dict[tuple[int, Monomial], dict[int, Fraction]] = defaultdict(dict)
    for number, polynomial in enumerate(polynomials):
        for monomial, coefficient in polynomial.terms.items():
            for place, unknown in enumerate(monomial):
                rest = monomial[:place] + monomial[place + 1 :]
                rows[number, rest][unknown] = coefficient * monomial.count(unknown)
    matrix = fmpq_mat(len(rows), len(unknowns))
    for index, row in enumerate(rows.values()):
        for unknown, value in row.items():
            matrix[index, unknowns.index(unknown)] = fmpq(value.numerator, value.denominator)
    reduced, rank = matrix.rref()
    pivots = [next(c for c in range(len(unknowns)) if reduced[r, c] != 0) for r in range(rank)]
    groups: list[list[int]] = []
    for free in sorted(set(range(len(unknowns))) - set(pivots)):
        tied = [row for row in range(rank) if reduced[row, free] != 0]
        group = sorted(unknowns[column] for column in (free, *(pivots[row] for row in tied)))
        is_new = all(set(group).isdisjoint(other) for other in groups)
        if tied and is_new and all(reduced[row, free] == -1 for row in tied):
            groups.append(group)
    return groups


def origins(polynomials: Sequence[Polynomial]) -> dict[int, int]:
    """For each unknown of a group, the member that is put at zero: the one used most."""

    def uses(unknown: int) -> int:
        return sum(unknown in monomial for p in polynomials for monomial in p.terms)

    groups = shift_groups(polynomials)
    return {member: max(group, key=uses) for group in groups for member in group}


def from_origin(polynomial: Polynomial, origins: dict[int, int]) -> Polynomial:
    """The same value, once each unknown is read as its offset from its origin."""
    zeros = set(origins.values())
    return Polynomial((m, c) for m, c in polynomial.terms.items() if zeros.isdisjoint(m))


def shifted_together(*lists: Sequence[Polynomial]) -> list[list[Polynomial]]:
    """Each list, from the origins that all of them share."""
    shift = origins([polynomial for polynomials in lists for polynomial in polynomials])
    return [[from_origin(polynomial, shift) for polynomial in polynomials] for polynomials in lists]
