import random
from fractions import Fraction
from itertools import islice

import pytest

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.sampling import solutions
from assistant.algebra.shifts import shift_groups, shifted
from assistant.srk.geometry.predicates import Vector, collinear, perpendicular, squared_distance

A, B, C, D = (Vector(Polynomial.unknown(2 * i), Polynomial.unknown(2 * i + 1)) for i in range(4))
FOOT = [collinear(A, B, D), perpendicular(C.minus(D), A.minus(B))]
CIRCLE = [squared_distance(D, A) - squared_distance(D, other) for other in (B, C)]
BLOCKS = [[0, 1], [2, 3], [4, 5], [6, 7]]


@pytest.mark.parametrize("equations", [FOOT, CIRCLE])
def test_drawn_figures_satisfy_their_equations_exactly(equations):
    figures = list(islice(solutions(equations, BLOCKS, lambda: None), 30))
    assert len(figures) == 30
    assert not any(equation.at(figure) for figure in figures for equation in equations)
    assert any(collinear(A, B, C).at(figure) for figure in figures)


def test_equations_with_no_rational_point_give_no_figure():
    assert not list(solutions([A.x**2 - Polynomial.constant(2)], [[0]], lambda: None))


def test_the_axes_are_found_and_a_radius_is_left_out():
    on_circle = squared_distance(D, A) - Polynomial.unknown(8) ** 2
    assert shift_groups([*FOOT, on_circle]) == [[0, 2, 4, 6], [1, 3, 5, 7]]
    assert shift_groups([*FOOT, A.x * A.y]) == []


@pytest.mark.parametrize("seed", range(5))
def test_moving_a_point_to_the_origin_keeps_every_value(seed):
    rng = random.Random(seed)
    values = [Fraction(rng.randint(-9, 9)) for _ in range(8)]
    shift, (moved,) = shifted(FOOT)
    offsets = [value - values[shift[unknown]] for unknown, value in enumerate(values)]
    assert [p.at(offsets) for p in moved] == [p.at(values) for p in FOOT]
    assert len(set().union(*(p.unknowns for p in moved))) == 6
