import math
import random
from fractions import Fraction

import pytest

from assistant.algebra.membership import MAX_DEGREE, MAX_UNKNOWNS, combine, find_membership
from assistant.algebra.polynomial import Polynomial
from assistant.errors import DeclinedError

X, Y, Z = map(Polynomial.unknown, range(3))
ONE = Polynomial.constant(1)


def random_polynomial(rng, degree, constant=True):
    def monomial():
        return tuple(sorted(rng.choices(range(4), k=rng.randint(0 if constant else 1, degree))))

    return Polynomial(
        (monomial(), Fraction(rng.randint(1, 9), rng.randint(1, 4))) for _ in range(4)
    )


@pytest.mark.parametrize("seed", range(15))
def test_planted_members_are_recovered_exactly(seed):
    rng = random.Random(seed)
    generators = [random_polynomial(rng, 2) for _ in range(3)]
    target = combine([random_polynomial(rng, 2) for _ in generators], generators)
    found = find_membership(target, generators, max_power=1)
    assert found.energy == 0
    assert combine(found.certificate.cofactors, generators) == target


@pytest.mark.parametrize("seed", range(5))
def test_energy_of_a_non_member_is_positive_and_ignores_scale(seed):
    rng = random.Random(seed)
    # The generators vanish at the origin, and the target does not.
    generators = [random_polynomial(rng, 2, constant=False) for _ in range(2)]
    target = random_polynomial(rng, 2, constant=False) + ONE
    found = find_membership(target, generators, max_power=1)
    scaled = find_membership(target * Fraction(-(10**9), 7), generators, max_power=1)
    assert found.certificate is None
    assert 0 < found.energy <= 1
    assert scaled.energy == pytest.approx(found.energy)


def test_a_power_is_needed_for_the_radical():
    generators = [(X - Y) ** 2]
    assert find_membership(X - Y, generators, max_power=1).certificate is None
    assert find_membership(X - Y, generators).certificate.power == 2


def test_nonzero_factors_are_cancelled():
    generators, nonzero = [X * Y * (Z - ONE)], [X, Y]
    assert find_membership(Z - ONE, generators).certificate is None
    certificate = find_membership(Z - ONE, generators, nonzero).certificate
    side = math.prod((nonzero[place] for place in certificate.factors), start=Z - ONE)
    assert combine(certificate.cofactors, generators) == side


@pytest.mark.parametrize(
    "target", [X ** (MAX_DEGREE + 1), Polynomial(((i,), 1) for i in range(MAX_UNKNOWNS + 1))]
)
def test_caps_decline(target):
    with pytest.raises(DeclinedError):
        find_membership(target, [X - Y])
