"""The polynomials inside the paper's equations 7–11. A predicate holds where its own is zero.

Congruence and ratio, equations 10 and 11, are what `Figure` makes of an equation between lengths.
"""

from fractions import Fraction
from typing import NamedTuple

from assistant.algebra.polynomial import Polynomial


class Vector(NamedTuple):
    x: Polynomial
    y: Polynomial

    def plus(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y)

    def minus(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y)

    def times(self, scale: Polynomial | Fraction) -> "Vector":
        return Vector(self.x * scale, self.y * scale)


def parallel(u: Vector, v: Vector) -> Polynomial:
    return u.x * v.y - u.y * v.x


def collinear(a: Vector, b: Vector, c: Vector) -> Polynomial:
    return parallel(b.minus(a), c.minus(a))


def perpendicular(u: Vector, v: Vector) -> Polynomial:
    return u.x * v.x + u.y * v.y


def squared_distance(a: Vector, b: Vector) -> Polynomial:
    return perpendicular(a.minus(b), a.minus(b))
