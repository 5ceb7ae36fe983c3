"""Gosper's algorithm, which decides whether a hypergeometric term has such an antidifference."""

from assistant.algebra.linear import solve
from assistant.algebra.polynomial import ONE, ZERO, Polynomial, fraction, product

MAX_DEGREE = 16
MAX_SHIFT = 30

Quotient = tuple[Polynomial, Polynomial]


def antidifference(ratio: Quotient, k: int) -> Quotient | None:
    """`R` such that `T = R t` has `T(k + 1) - T(k) = t(k)`, where `ratio` is `t(k + 1) / t(k)`.

    All polynomials are in the unknown `k` alone.
    """
    a, b, c = _normal_form(*lowest_terms(*ratio), k)
    b, x = shifted(b, k, -1), Polynomial.unknown(k)
    # Gosper's equation: a(k) y(k + 1) - b(k - 1) y(k) = c(k), for a polynomial y.
    powers = [x**degree for degree in range(min(_degree_bound(a, b, c, k), MAX_DEGREE) + 1)]
    weights = (
        solve([(a * shifted(y, k, 1) - b * y).terms for y in powers], c.terms) if powers else None
    )
    if weights is None:
        return None
    return lowest_terms(b * sum((powers[i] * fraction(w) for i, w in weights.items()), ZERO), c)


def shifted(poly: Polynomial, k: int, by: int) -> Polynomial:
    return poly.substitute({k: Polynomial.unknown(k) + by})


def lowest_terms(top: Polynomial, bottom: Polynomial) -> Quotient:
    """The denominator has coprime integer coefficients, of which the first is positive."""
    common = top.gcd(bottom)
    top, bottom = top / common, bottom / common
    scale = abs(bottom.primitive.leading) / bottom.leading
    return top * scale, bottom * scale


def _normal_form(a: Polynomial, b: Polynomial, k: int) -> tuple[Polynomial, Polynomial, Polynomial]:
    """The ratio as `a(k) / b(k) * c(k + 1) / c(k)`, with `a` coprime to later shifts of `b`."""
    c = ONE
    for shift in range(1, MAX_SHIFT + 1):
        if (common := a.gcd(shifted(b, k, shift))).degree:
            a, b = a / common, b / shifted(common, k, -shift)
            c *= product(shifted(common, k, -step) for step in range(1, shift + 1))
    return a, b, c


def _degree_bound(a: Polynomial, b: Polynomial, c: Polynomial, k: int) -> int:
    if a.degree != b.degree or a.leading != b.leading:
        return c.degree - max(a.degree, b.degree)
    critical = (b - a).terms.get((k,) * (a.degree - 1), 0) / a.leading if a.degree else 0
    return max(c.degree - a.degree + 1, int(critical) if critical == int(critical) else 0)
