"""The numerical core, on polynomials alone."""

import random

import pytest

from assistant.algebra.cone.certificate import Fact, Problem, Sign, Term, is_refutation, total
from assistant.algebra.cone.solver import Method, Solver, fits
from assistant.algebra.cone.symmetry import rotations
from assistant.algebra.polynomial import ONE, ZERO, Polynomial
from assistant.errors import DeclinedError
from assistant.srk.cone.strategy import CHEAP, DEAR, MIDDLE

x, y, z = map(Polynomial.unknown, range(3))


def claim(nonnegative, positive=(), zero=(), remaining=lambda: 10.0):
    facts = [Fact(poly, Sign.POSITIVE) for poly in positive]
    facts += [Fact(poly, Sign.ZERO) for poly in zero]
    return Problem(Fact(-nonnegative, Sign.POSITIVE), tuple(facts), remaining)


def refute(problem, stages=CHEAP + MIDDLE + DEAR[:1]):
    solver = Solver(problem)
    return next(filter(None, (solver.attempt(*stage) for stage in stages)), None)


def assert_exact(certificate, problem):
    assert certificate
    assert total(certificate) == ZERO
    assert any(term.strict for term in certificate)
    for term in certificate:
        assert set(term.factors) <= {problem.pivot, *problem.others}
        assert term.is_ideal or term.weight.value > 0


def combination(rng, monomials):
    return sum((rng.randint(-3, 3) * monomial for monomial in monomials), ZERO)


def energy(problem):
    solver = Solver(problem)
    assert solver.attempt(Method.QUICK, 0) is None
    return solver.energy


@pytest.mark.parametrize("seed", range(8))
def test_planted_sums_of_squares_are_recovered(seed):
    rng = random.Random(seed)
    monomials = [ONE, x, y, x * x, x * y, y * y]
    problem = claim(sum(combination(rng, monomials) ** 2 for _ in range(7)))
    assert_exact(refute(problem), problem)


@pytest.mark.parametrize("seed", range(6))
def test_planted_squares_with_a_common_zero_are_recovered(seed):
    rng = random.Random(seed)
    vanishing = [x - 1, y - 2, x * x - 1, x * y - 2, y * y - 4]
    problem = claim(sum(combination(rng, vanishing) ** 2 for _ in range(6)))
    assert_exact(refute(problem), problem)


@pytest.mark.parametrize("seed", range(6))
def test_planted_products_with_an_ideal_part_are_recovered(seed):
    rng = random.Random(seed)
    signs, equation = [x, y, 3 * ONE - z], x * y + z * z - 2
    planted = sum(sign * combination(rng, [ONE, x, y, z]) ** 2 for sign in [ONE, *signs] * 2)
    problem = claim(planted + equation * combination(rng, [ONE, x, y]), signs, [equation])
    assert_exact(refute(problem), problem)


def test_a_singular_gram_matrix_is_rounded_exactly():
    problem = claim((x * x - 3 * x * y + 2 * z * z + y * z) ** 2 + (x * z - 5 * y * y + x * y) ** 2)
    assert refute(problem, CHEAP) is None
    assert_exact(refute(problem), problem)


def test_motzkin_needs_a_multiplier():
    problem = claim(x**4 * y**2 + x**2 * y**4 + 1 - 3 * x**2 * y**2)
    assert refute(problem, [(Method.SEMIDEFINITE, 0)]) is None
    assert_exact(refute(problem), problem)


def test_an_irrational_equality_case_guides_the_squares():
    problem = claim(z - x - y, [x, y, z], [x * x + y * y - 3, z * z - 6])
    assert_exact(refute(problem, CHEAP), problem)


def test_symmetry_must_respect_the_hypotheses():
    assert len(rotations(claim(x**3 + y**3 + z**3, [x, y, z]))) == 3
    assert len(rotations(claim(x**3 + y**3 + z**3, [x, y]))) == 2
    assert len(rotations(claim(x**3 + y**3 + z**3, [x, y - 1]))) == 1


def test_a_claim_that_barely_fails_has_no_certificate():
    assert refute(claim((x - y) ** 2 - x * y / 10**12, [x, y])) is None


def test_a_refutation_needs_positive_weights_and_a_strict_term():
    weak, opposite = Fact(x, Sign.NONNEGATIVE), Fact(-x, Sign.NONNEGATIVE)
    strict = Fact(x, Sign.POSITIVE)
    assert is_refutation((Term(ONE, (strict,)), Term(ONE, (opposite,))))
    assert not is_refutation((Term(ONE, (weak,)), Term(ONE, (opposite,))))
    assert not is_refutation((Term(ONE, (strict,)), Term(-ONE, (weak,))))


@pytest.mark.parametrize("seed", range(5))
def test_energy_is_positive_and_ignores_scale(seed):
    rng = random.Random(seed)
    false = x * x + y * y - rng.randint(3, 9) * x * y + rng.randint(0, 3) * x
    measured = energy(claim(false, [x]))
    assert 0 < measured <= 1
    assert energy(claim(false * 1000 / 7, [x / 3])) == pytest.approx(measured)


def test_energy_falls_as_a_claim_nears_the_truth():
    far, near = (energy(claim(x * x + y * y - k * x * y)) for k in (9, 3))
    assert near < far


def test_caps():
    assert fits(claim(x**20))
    assert not fits(claim(x**22))
    assert not fits(claim(sum(Polynomial.unknown(i) ** 2 for i in range(13))))


def test_the_solvers_poll_the_deadline():
    def expired():
        raise DeclinedError("out of time")

    for method in Method:
        with pytest.raises(DeclinedError):
            Solver(claim(x**4 + y**4 - x * y**3, remaining=expired)).attempt(method, 0)
