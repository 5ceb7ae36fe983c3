"""Rational points on polynomial equations, built up as one would draw a figure.

Unknowns take small random values in turn. Whenever an equation has become linear, or has one
unknown left, it is solved exactly. A try that meets an irrational root is given up.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from assistant.algebra.polynomial import Polynomial

MAX_TRIES = 1500
_REACHES = (3, 1, 2, 1, 5)  # Small values make degenerate figures, and large ones general figures.


def solutions(
    equations: Sequence[Polynomial], blocks: Sequence[Sequence[int]], poll: Callable[[], object]
) -> Iterator[dict[int, Fraction]]:
    """`blocks` lists every unknown. Those of a block, such as a point's two, are drawn together."""
    unknowns = [unknown for block in blocks for unknown in block]
    ring = fmpq_mpoly_ctx.get(("x", len(unknowns)))
    system = [
        ring.from_dict(
            {
                tuple(map(monomial.count, unknowns)): fmpq(c.numerator, c.denominator)
                for monomial, c in equation.terms.items()
            }
        )
        for equation in equations
    ]
    rng = random.Random(0)
    for number, reach in enumerate(islice(cycle(_REACHES), MAX_TRIES)):
        poll()
        drawn = rng.sample(blocks, len(blocks)) if number % 2 else blocks
        order = [unknowns.index(unknown) for block in drawn for unknown in block]
        if (values := _draw(ring, system, order, reach, rng)) is not None:
            yield dict(zip(unknowns, map(_fraction, values), strict=True))


def _draw(
    ring: Any, system: list[Any], order: list[int], reach: int, rng: random.Random
) -> list[Any] | None:
    values, free = list(ring.gens()), list(order)
    while free:
        system = [equation for equation in system if not equation.is_zero()]
        simple = next((e for e in system if e.total_degree() <= 1 or len(_within(e)) == 1), None)
        if simple is None:
            unknown, value = free[0], ring.constant(rng.randint(-reach, reach))
        elif lines := [factor for factor, _ in simple.factor()[1] if factor.total_degree() == 1]:
            line = rng.choice(lines)
            unknown = max(_within(line), key=order.index)
            value = ring.gen(unknown) - line / line.derivative(unknown)
        else:
            return None
        images = [value if index == unknown else x for index, x in enumerate(ring.gens())]
        system, values = ([p.compose(*images) for p in group] for group in (system, values))
        free.remove(unknown)
    return values if all(equation.is_zero() for equation in system) else None


def _within(polynomial: Any) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def _fraction(constant: Any) -> Fraction:
    value = fmpq() if constant.is_zero() else constant.leading_coefficient()
    return Fraction(int(value.p), int(value.q))
