import random
from fractions import Fraction

import pytest

from assistant.algebra.linear import null_space, solve
from assistant.algebra.polynomial import ONE, ZERO, Polynomial, TooLargeError, content

X, Y, FAR = map(Polynomial.unknown, (0, 1, 70))


def random_polynomial(rng):
    monomials = (tuple(rng.choices((0, 1, 20, 70), k=rng.randint(0, 3))) for _ in range(4))
    return Polynomial((m, Fraction(rng.randint(1, 9), rng.randint(1, 4))) for m in monomials)


@pytest.mark.parametrize("seed", range(10))
def test_operations_agree_with_values_however_many_unknowns_there_are(seed):
    rng = random.Random(seed)
    a, b = random_polynomial(rng), random_polynomial(rng)
    point = [Fraction(rng.randint(-5, 5)) for _ in range(71)]
    assert (a * b - 2 * a + X**3).at(point) == a.at(point) * (b.at(point) - 2) + point[0] ** 3
    assert a.substitute({0: b}).at(point) == a.at([b.at(point), *point[1:]])
    quotient, remainder = a.divide(FAR - X * Y, 70)
    assert quotient * (FAR - X * Y) + remainder == a and 70 not in remainder.unknowns
    assert sum(c * Polynomial([(m, 1)]) for m, c in a.collect({1, 20}).items()) == a


def test_equality_ignores_unknowns_that_cancel():
    assert len({X + FAR - FAR, X}) == 1
    assert (FAR - FAR + 2).value == 2 and not FAR - FAR


def test_content():
    assert content(X * Fraction(-2, 3), Y * 4) == Fraction(2, 3)
    assert (X / -2 + 1).primitive == ONE * 2 - X and ZERO.primitive == ZERO


def test_text():
    name = ["x", "(f y)"].__getitem__
    assert (Y**2 / 2 - X * Y - 1).text(name) == "1 / 2 * (f y) ^ 2 - x * (f y) - 1"
    assert ZERO.text(name) == "0"
    assert (2 * X * (X + 1) ** 2).factored_text(name) == "2 * x * (x + 1) ^ 2"


def test_a_huge_product_is_declined():
    with pytest.raises(TooLargeError):
        sum(map(Polynomial.unknown, range(12))) ** 40


def test_linear_systems():
    columns = [{"a": 1, "b": 1}, {"a": 2, "b": 2}, {"b": Fraction(1, 2)}]
    assert solve(columns, {"a": 3, "b": 4}) == {0: 3, 2: 2}
    assert solve(columns, {"c": 1}) is None
    assert null_space(columns) == [{0: -2, 1: 1}]
