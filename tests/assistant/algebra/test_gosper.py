from fractions import Fraction
from math import factorial

import pytest

from assistant.algebra.gosper import antidifference
from assistant.algebra.polynomial import ONE, Polynomial

K = Polynomial.unknown(0)


@pytest.mark.parametrize(
    ("term", "ratio"),
    [
        (lambda k: k**3, ((K + 1) ** 3, K**3)),
        (lambda k: k * 2**k, (2 * K + 2, K)),
        (lambda k: k * factorial(k), ((K + 1) ** 2, K)),
        (lambda k: Fraction(1, k * (k + 3)), (K * (K + 3), (K + 1) * (K + 4))),
    ],
)
def test_the_antidifference_has_the_term_as_its_difference(term, ratio):
    top, bottom = antidifference(ratio, 0)
    totals = {k: Fraction(top.at([k]), bottom.at([k])) * term(k) for k in range(1, 9)}
    assert all(totals[k + 1] - totals[k] == term(k) for k in range(1, 8))


@pytest.mark.parametrize("ratio", [(K, K + 1), (K + 1, ONE)], ids=["harmonic", "factorial"])
def test_a_sum_with_no_closed_form(ratio):
    assert antidifference(ratio, 0) is None
