import random
from fractions import Fraction
from functools import reduce

import pytest

from assistant.errors import DeclinedError
from assistant.srk.matrix.completion import express
from assistant.srk.matrix.words import add, collect, multiply, transpose, word


def random_word(rng, longest):
    return tuple(rng.choices(range(4), k=rng.randint(0, longest)))


def random_sum(rng):
    return collect((random_word(rng, 3), Fraction(rng.randint(-3, 3))) for _ in range(3))


def total(certificate, generators):
    products = (
        multiply(multiply({left: c}, generators[index]), word(*right))
        for (left, index, right), c in certificate.items()
    )
    return reduce(add, products, {})


@pytest.mark.parametrize("seed", range(20))
def test_a_planted_member_is_recovered_exactly(seed):
    rng = random.Random(seed)
    generators = [add(word(*rng.choices(range(4), k=3)), word(rng.randrange(4)), -1) for _ in "ab"]
    planted = {
        (random_word(rng, 2), rng.randrange(2), random_word(rng, 2)): Fraction(rng.randint(1, 5), 2)
        for _ in range(3)
    }
    target = total(planted, generators)
    ((rest, certificate),) = express([target], generators)
    assert not rest
    assert total(certificate, generators) == target


def test_an_overlap_gives_a_rule_that_no_generator_states():
    left, right = add(word(0, 2), word(), -1), add(word(2, 4), word(), -1)
    ((rest, certificate),) = express([add(word(0), word(4), -1)], [left, right])
    assert not rest and len(certificate) == 2


def test_letters_do_not_commute():
    commutator = add(word(0, 2), word(2, 0), -1)
    assert express([commutator], [add(word(0, 0), word(), -1)]) == [(commutator, {})]


@pytest.mark.parametrize("seed", range(5))
def test_transposing_reverses_products(seed):
    rng = random.Random(seed)
    a, b = random_sum(rng), random_sum(rng)
    assert transpose(multiply(a, b)) == multiply(transpose(b), transpose(a))


def test_an_endless_completion_stops_at_its_caps():
    braid = add(word(0, 2, 0), word(2, 0, 2), -1)
    assert express([word(0)], [braid])[0][0] == word(0)


def test_the_deadline_is_obeyed():
    def expired():
        raise DeclinedError

    with pytest.raises(DeclinedError):
        express([word(0)], [word(0)], expired)
