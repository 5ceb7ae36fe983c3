import random
from fractions import Fraction

import pytest

from assistant.algebra.completion import express
from assistant.algebra.words import Words, collect, word
from assistant.errors import DeclinedError


def random_word(rng, longest):
    return tuple(rng.choices(range(4), k=rng.randint(0, longest)))


def random_sum(rng):
    return Words(collect((random_word(rng, 3), Fraction(rng.randint(-3, 3))) for _ in range(3)))


def total(certificate, generators):
    products = (
        Words({left: c}) * generators[index] * word(*right)
        for (left, index, right), c in certificate.items()
    )
    return sum(products, Words())


@pytest.mark.parametrize("seed", range(20))
def test_a_planted_member_is_recovered_exactly(seed):
    rng = random.Random(seed)
    generators = [word(*rng.choices(range(4), k=3)) - word(rng.randrange(4)) for _ in "ab"]
    planted = {
        (random_word(rng, 2), rng.randrange(2), random_word(rng, 2)): Fraction(rng.randint(1, 5), 2)
        for _ in range(3)
    }
    target = total(planted, generators)
    ((rest, certificate),) = express([target], generators)
    assert not rest
    assert total(certificate, generators) == target


def test_an_overlap_gives_a_rule_that_no_generator_states():
    left, right = word(0, 2) - word(), word(2, 4) - word()
    ((rest, certificate),) = express([word(0) - word(4)], [left, right])
    assert not rest and len(certificate) == 2


def test_letters_do_not_commute():
    commutator = word(0, 2) - word(2, 0)
    assert express([commutator], [word(0, 0) - word()]) == [(commutator, {})]


@pytest.mark.parametrize("seed", range(5))
def test_transposing_reverses_products(seed):
    rng = random.Random(seed)
    a, b = random_sum(rng), random_sum(rng)
    assert (a * b).transpose() == b.transpose() * a.transpose()


def test_an_endless_completion_stops_at_its_caps():
    braid = word(0, 2, 0) - word(2, 0, 2)
    assert express([word(0)], [braid])[0][0] == word(0)


def test_the_deadline_is_obeyed():
    def expired():
        raise DeclinedError

    with pytest.raises(DeclinedError):
        express([word(0)], [word(0)], expired)
