"""Which polynomials a block may square: those that vanish in the equality cases."""

from collections import defaultdict
from itertools import combinations

import flint

from assistant.srk.cone.algebra import Poly, Rational
from assistant.srk.cone.space import Block, Vector
from assistant.srk.cone.zeros import Radical

_UNIT = flint.fmpq(1)


def _values(block: Block) -> list[dict[tuple[int, Radical], Rational]]:
    """For each monomial, its entries in the linear conditions that the zeros impose."""
    found = []
    for powers in map(tuple, block.exponents.tolist()):
        values = (zero.value(powers) for zero in block.zeros)
        found.append({(k, radical): c for k, (radical, c) in enumerate(values) if c})
    return found


def vanishing_basis(block: Block) -> list[Vector]:
    values = _values(block)
    conditions = sorted({key for entries in values for key in entries})
    if not conditions:
        return [{i: _UNIT} for i in range(len(values))]
    matrix = flint.fmpq_mat([[entries.get(key, 0) for entries in values] for key in conditions])
    reduced, rank = matrix.rref()
    rows = reduced.tolist()[:rank]
    pivots = [next(i for i, c in enumerate(row) if c) for row in rows]
    return [
        {free: _UNIT} | {p: -row[free] for p, row in zip(pivots, rows, strict=True) if row[free]}
        for free in range(len(values))
        if free not in pivots
    ]


def simple_squares(block: Block, hints: tuple[Poly, ...]) -> list[Vector]:
    """Monomials, binomials, the vanishing basis, and what the statement squares."""
    alike: dict[object, list[tuple[int, Rational]]] = defaultdict(list)
    for index, entries in enumerate(_values(block)):
        scale = next(iter(entries.values()), _UNIT)
        alike[tuple((key, c / scale) for key, c in entries.items())].append((index, scale))
    found = [{index: _UNIT} for index, _ in alike[()]]
    found += [{i: _UNIT, j: _UNIT} for (i, _), (j, _) in combinations(alike[()], 2)]
    for members in alike.values():
        found += [{i: _UNIT, j: -a / b} for (i, a), (j, b) in combinations(members, 2)]
    found += [vector for vector in vanishing_basis(block) if len(vector) > 2]
    places = {poly.monoms()[0]: index for index, poly in enumerate(block.monomials)}
    for hint in hints:
        if all(powers in places for powers in hint.monoms()):
            found.append({places[powers]: c for powers, c in hint.terms()})
    return found
