"""Rational points on polynomial equations, built up as one would draw a figure.

Unknowns take small random values in turn. Whenever an equation has become linear, or has one
unknown left, it is solved exactly. A try that meets an irrational root is given up.
"""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import cycle, islice

from assistant.algebra.polynomial import Poll, Polynomial

MAX_TRIES = 1500
_REACHES = (3, 1, 2, 1, 5)  # Small values make degenerate figures, and large ones general figures.


def solutions(
    equations: Sequence[Polynomial], blocks: Sequence[Sequence[int]], poll: Poll
) -> Iterator[dict[int, Fraction]]:
    """`blocks` lists every unknown. Those of a block, such as a point's two, are drawn together."""
    rng = random.Random(0)
    for number, reach in enumerate(islice(cycle(_REACHES), MAX_TRIES)):
        poll()
        drawn = rng.sample(blocks, len(blocks)) if number % 2 else blocks
        order = [unknown for block in drawn for unknown in block]
        if (values := _draw(equations, order, reach, rng)) is not None:
            yield values


def _draw(
    system: Sequence[Polynomial], free: list[int], reach: int, rng: random.Random
) -> dict[int, Fraction] | None:
    if not free:
        return None if any(system) else {}
    simple = next((e for e in system if e and (e.degree <= 1 or len(e.unknowns) == 1)), None)
    if simple is None:
        unknown, value = free[0], Polynomial.constant(rng.randint(-reach, reach))
    elif lines := [factor for factor, _ in simple.factor()[1] if factor.degree == 1]:
        line = rng.choice(lines)
        unknown = max(line.unknowns, key=free.index)
        value = Polynomial.unknown(unknown) - line / line.derivative(unknown)
    else:
        return None
    rest = [equation.substitute({unknown: value}) for equation in system]
    values = _draw(rest, [other for other in free if other != unknown], reach, rng)
    return None if values is None else values | {unknown: Fraction(value.at(values))}
