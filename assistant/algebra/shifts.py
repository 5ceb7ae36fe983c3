"""Groups of unknowns that can all move by one amount without changing any polynomial.

The x-coordinates of a figure are such a group, and so are its y-coordinates. Putting one of each
group at zero makes a linear system far smaller, and loses no certificate.
"""

from collections.abc import Sequence

from assistant.algebra.linear import null_space
from assistant.algebra.polynomial import ZERO, Polynomial, unknowns_of

LEAST_UNKNOWNS = 6


def shift_groups(polynomials: Sequence[Polynomial]) -> list[list[int]]:
    """Disjoint. They are the null vectors of the derivatives that have only zeros and ones."""
    unknowns = unknowns_of(polynomials)
    if len(unknowns) < LEAST_UNKNOWNS:
        return []
    derivatives = [
        {(k, m): c for k, p in enumerate(polynomials) for m, c in p.derivative(u).terms.items()}
        for u in unknowns
    ]
    groups: list[list[int]] = []
    for vector in null_space(derivatives):
        group = sorted(unknowns[place] for place in vector)
        is_new = all(set(group).isdisjoint(other) for other in groups)
        if len(group) > 1 and is_new and all(weight == 1 for weight in vector.values()):
            groups.append(group)
    return groups


def uses(unknown: int, polynomials: Sequence[Polynomial]) -> int:
    return sum(len(polynomial.derivative(unknown)) for polynomial in polynomials)


def shifted(*lists: Sequence[Polynomial]) -> tuple[dict[int, int], list[list[Polynomial]]]:
    """Each unknown's origin, which is the member of its group that is used most, and the lists.

    They have the same values as before, once each unknown is read as its offset from its origin.
    """
    everything = [polynomial for polynomials in lists for polynomial in polynomials]
    origins: dict[int, int] = {}
    for group in shift_groups(everything):
        origins |= dict.fromkeys(group, max(group, key=lambda unknown: uses(unknown, everything)))
    zeros = dict.fromkeys(origins.values(), ZERO)
    return origins, [[p.substitute(zeros) for p in polynomials] for polynomials in lists]
