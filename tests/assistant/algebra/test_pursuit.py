import pytest

from assistant.algebra.cone.certificate import Fact, Sign, is_refutation, total
from assistant.algebra.cone.columns import Offer
from assistant.algebra.cone.pursuit import Pursuit
from assistant.algebra.cone.rewriting import Rewriter
from assistant.algebra.polynomial import Polynomial

X, Y, Z = map(Polynomial.unknown, range(3))


def pursuit(facts, equations=(), holds=lambda fact: True):
    rewriter = Rewriter(range(3), equations, lambda: 30.0)
    return Pursuit([Offer(fact) for fact in facts], rewriter, holds, lambda: 30.0)


def at_least(*polys):
    return [Fact(poly, Sign.NONNEGATIVE) for poly in polys]


def test_rewriting_gives_the_multiples_of_the_equations():
    equations = [Fact(X * Y - 1, Sign.ZERO), Fact(Y * Z - 1, Sign.ZERO)]
    rewriter = Rewriter(range(3), equations, lambda: 30.0)
    assert total(rewriter.combination(X - Z)) == X - Z
    assert rewriter.combination(X - Y) is None


@pytest.mark.parametrize("method", [Pursuit.guided, Pursuit.breadth_first])
def test_a_product_of_facts_is_found_modulo_equations(method):
    facts = [*at_least(X - 1, Y - 1), Fact(X + Y - 1 - Z, Sign.POSITIVE)]
    assert is_refutation(method(pursuit(facts, [Fact(Z - X * Y, Sign.ZERO)]), 3))


def test_a_fact_whose_conditions_fail_is_not_used():
    wanted, other = at_least(X - 2, X - 3)
    denial = Fact(-X + 2, Sign.POSITIVE)
    found = pursuit([denial, wanted, other], holds=lambda fact: fact is not wanted).guided(0)
    assert {fact for term in found for fact in term.factors} == {denial, other}


def test_facts_that_agree_keep_some_energy():
    search = pursuit([Fact(X - Y, Sign.POSITIVE), *at_least(Y, -X + 5)])
    assert search.guided(3) is None and 0.01 < search.energy <= 1
